"""What the built site holds, and what it must not."""

import json
import shutil
import threading
import urllib.error
import urllib.request
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from support.repo import chat

from fano_git.api import Knowledge
from fano_git.site import markup

POINTS = "The Fano plane has seven points and seven lines."


def everything_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return "".join(
        f"{path.relative_to(folder)}\n{path.read_text('utf-8', 'replace')}" for path in files
    ).lower()


def page(repo, address):
    return BeautifulSoup(repo.read(f"site/{address}index.html"), "html.parser").select_one(".fano")


def test_only_blessed_text_is_published_even_over_an_older_build(tower):
    tower.git("remote", "add", "origin", "https://private:private@github.com/owner/kb.git")
    tower.fano("extract", tower.outside("chat.json", chat("A private topic", POINTS)))
    tower.fano("rate", tower.insights()[POINTS]["id"], "blessed")
    tower.chunk("idea_a", "A private foundation.", rating="⚡", tags="private-tag")
    for name, rating in (("u", ""), ("i", "?"), ("d", "x")):
        tower.chunk(f"idea_{name}", "Private words.", rating=rating, tags="private")
    secrets = {
        "quote": "private quote",
        "reviews": "{private name: x}",
        "pending_dependencies": "[private premise]",
    }
    tower.chunk("idea_p", rating="⚡", similar_to="idea_u", **secrets)
    tower.commit()
    tower.fano("site", "build")
    assert "a private foundation" in everything_in(tower.root / "site")
    tower.fano("rate", "idea_a", "discard", "--reason", "private reason")
    tower.fano("site", "build")
    # The theme's own scripts have the word too.
    shutil.rmtree(tower.root / "site" / "assets" / "javascripts")
    published = everything_in(tower.root / "site") + everything_in(tower.root / ".fano")
    assert not any(leak in published for leak in ("private", "raw_"))
    assert "1 premise not yet matched" in page(tower, "c/idea_p/").text
    assert "disputed" in page(tower, "c/idea_p/").text
    assert (
        page(tower, "c/idea_p/").find("a", string="Edit")["href"]
        == "https://github.com/owner/kb/edit/main/knowledge/chunks/idea_p.md"
    )
    assert tower.dirty() == []


def test_an_edit_link_does_not_give_away_words_that_were_taken_out(repo):
    repo.git("remote", "add", "origin", "git@github.com:owner/kb.git")
    chunk = repo.json("add", "--assumed", "It has seven plants, with Acme.")
    repo.write(chunk["path"], repo.read(chunk["path"]).replace(", with Acme", ""))
    repo.fano("site", "build")
    assert "acme" not in everything_in(repo.root / "site" / "c")


def test_quotes_can_be_opted_in(repo):
    repo.configure("site: {publish_quotes: true}\n")
    repo.chunk("idea_a", rating="⚡", quote="the very words")
    repo.fano("site", "build")
    assert page(repo, "c/idea_a/").blockquote.text == "the very words"


def test_addresses_outlive_their_claims_and_no_link_is_broken(tower):
    tower.chunk("idea_twin", rating="⚡", tags="[C#, 平面]")
    tower.chunk("idea_never", rating="?")
    tower.commit()
    tower.fano("merge", "idea_c", "idea_twin")
    tower.fano("rate", "idea_a", "discard")
    tower.fano("site", "build")
    assert "withdrawn" in page(tower, "c/idea_a/").text
    assert page(tower, "c/idea_b/").text.split()[:5] == ["Weakened.", "Its", "foundation", "idea_a", "has"]
    assert page(tower, "c/idea_twin/").meta["content"].endswith("c/idea_c/")
    assert not (tower.root / "site/c/idea_never").exists()
    [node, _] = json.loads(tower.read("site/graph.json"))["nodes"]
    assert (node["id"], node["weakened_by"], node["blessed_at"][:2]) == ("idea_b", ["idea_a"], "20")
    assert "do not rely on these\n\n- [idea_b]" in tower.read("site/llms.txt")
    for path in (tower.root / "site").rglob("index.html"):
        for element in BeautifulSoup(path.read_bytes(), "html.parser").select("[href], [src]"):
            address = urlsplit(element.get("href") or element.get("src"))
            assert address.netloc or (path.parent / unquote(address.path)).exists(), (path, element)


def test_a_folder_of_the_users_own_is_not_replaced(tower):
    tower.write("site/thesis.txt", "Years of work.")
    assert "other than an earlier site" in tower.fano("site", "build", status=1).err
    assert tower.read("site/thesis.txt") == "Years of work."


def test_a_file_that_was_added_to_a_site_is_not_lost_to_the_next_build(tower):
    tower.fano("site", "build")
    tower.write("site/CNAME", "example.org")
    assert "CNAME" in tower.fano("site", "build", status=1).err
    tower.write("site-extras/CNAME", tower.read("site/CNAME"))
    tower.fano("site", "build")


def test_comments_stay_private_and_bold_type_and_formulas_stay_whole(repo):
    repo.chunk(
        "idea_a", "**In $\\mathbb{RP}$,** $7 % 3$ and `<!-- x -->` hold. <!-- ask Ann -->", rating="⚡"
    )
    repo.fano("site", "build")
    claim = page(repo, "c/idea_a/").select_one(".claim")
    assert (claim.text, claim.strong.text) == ("In ℝℙ, 7%3 and <!-- x --> hold.", "In ℝℙ,")
    assert not any("ask Ann" in repo.read(f"site/{name}") for name in ("graph.json", "llms.txt"))


def test_mkdocs_settings_are_the_users_to_edit(tower):
    tower.write("mkdocs.yml", tower.read("mkdocs.yml").replace("site_name: Knowledge", "site_name: Planes"))
    tower.fano("site", "build")
    assert page(tower, "").h1.text == "Planes"
    tower.write("mkdocs.yml", tower.read("mkdocs.yml").replace("graph/index.md", "absent.md"))
    assert "absent.md" in tower.fano("site", "build", status=1).err
    assert page(tower, "").h1.text == "Planes"


def test_zensical_builds_the_same_pages(tower, program):
    tower.fano("site", "build", "--out", tower.root.parent / "by-mkdocs")
    tower.run(program("zensical"), "build")
    assert page(tower, "c/idea_b/").h1.text == "Claim idea_b holds."
    assert (tower.root / "site/graph.json").exists()


def test_the_owners_preview_shows_everything_and_follows_edits(tower):
    with Knowledge(tower.root).site_server(0, everything=True) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tower.chunk("idea_new", "Unreviewed words.")
        with urllib.request.urlopen(f"{server.address}c/idea_new/") as answer:
            assert b"Unreviewed words." in answer.read()
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(
                urllib.request.Request(server.address, headers={"Host": "example.invalid"})
            )
        assert server.server_address[0] == "127.0.0.1"
        server.shutdown()
    assert not (tower.root / ".fano").exists()


def test_the_owner_can_add_pages(tower):
    tower.write("site-extras/about.md", "# About us\n")
    tower.fano("site", "build")
    assert "About us" in tower.read("site/about/index.html")


@pytest.mark.parametrize(
    ("text", "shown", "plain"),
    [
        (r"$a \not= b$", "<mo>≠</mo>", "a ≠ b"),
        (r"$2^{10} \not\le \frac{1}{n+1}$", "<mo>≰</mo>", "2¹⁰ ≰ (1)/(n+1)"),
        (r"$\cancel{x}$", r"<code>$\cancel&#123;x}$</code>", None),
        (r"$\ce{H2O}$", "<code>", r"\ce{H2O}"),
        ("$HOME/$USER and `$x$`", "$HOME/$USER and <code>$x$</code>", "$HOME/$USER and `$x$`"),
    ],
)
def test_a_formula_is_shown_faithfully_or_as_its_source(text, shown, plain):
    assert shown in markup.rich(text)
    assert plain in (None, markup.plain(text))
