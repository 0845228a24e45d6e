import json
import os

import pytest
from support.github import NAME, Hub
from support.model_server import fails, says
from support.notes import BREAD, POINTS, STARS, TAXES, TREES, ingest, places, prose, stored
from support.pdf import pdf
from support.terminal import spawn

from fano_git.api import Knowledge
from fano_git.core.document import sha256

KEY = "sk-" + "aB3" * 12
PAPER = [
    ["1 Planes", POINTS, "The Hamming code of length seven corrects every"],
    [
        "single error in a word.",
        "$ make plane",
        "2 Codes",
        "The binary Golay code has 759 words of weight eight.",
    ],
]


def text_of(repo, name):
    return "".join(node["text"] or "" for node in repo.json("browse", name, "--resolution", "L2"))


def test_a_document_has_a_title_a_gist_a_hash_and_no_path_of_this_machine(repo):
    document = ingest(repo, bread=BREAD)["bread"]
    file = repo.read(stored(repo, document))
    assert stored(repo, document) == f"knowledge/trees/documents/inbox/sourdough-{document[4:12]}.md"
    for line in (
        "title: Sourdough",
        "gist: Sourdough bread",
        "source: bread.md",
        f"sha256: {sha256(BREAD.strip())}",
    ):
        assert f"\n{line}" in file
    assert file.endswith(BREAD) and repo.root.parent.name not in repo.git("log", "--patch")
    assert (repo.dirty(), repo.json("list"), repo.json("extract")["chunks"]) == ([], [], [])


@pytest.mark.parametrize(
    "saved",
    [
        BREAD.replace("\n", "\r\n").encode(),
        f"\n\n{BREAD}\n\n".encode("utf-8-sig"),
        BREAD.encode("utf-16"),
        f"\x1b[32m{BREAD}\x1b[0m",
    ],
)
def test_the_same_content_is_stored_once_however_it_was_saved(repo, saved):
    first, head = ingest(repo, bread=BREAD)["bread"], repo.head()
    assert (ingest(repo, copy=saved), repo.head()) == ({"copy": first}, head)


def test_a_changed_source_supersedes_the_old_version_where_it_lies(repo):
    document = ingest(repo, bread=BREAD)["bread"]
    repo.fano("move", document, "documents/kitchen", "--create")
    assert ingest(repo, bread=STARS) == {"bread": document}
    assert f"supersedes: {sha256(BREAD.strip())}" in repo.read(stored(repo, document))
    assert (places(repo), text_of(repo, document)) == ({"bread.md": "documents/kitchen"}, STARS.strip())
    assert BREAD.strip() in repo.git("show", f"HEAD^:{stored(repo, document)}")


def test_a_namesake_is_a_version_only_if_it_resembles_the_document(repo):
    repo.fano("ingest", repo.outside("a/notes.md", prose("plane")))
    repo.fano("ingest", repo.outside("b/notes.md", BREAD))
    (repo.root / ".git/fano/origins.json").unlink()  # as in another clone
    result = repo.json("ingest", repo.outside("c/notes.md", prose("plane", 32)))
    assert ([each["status"] for each in result["documents"]], repo.json("status")["documents"]) == (
        ["version"],
        2,
    )


def test_an_unrelated_file_at_the_same_path_supersedes_nothing(repo):
    for title in ("Cats", "Taxes"):
        ingest(repo, download=f"# {title}\n\n" + " ".join(f"{title}{n}" for n in range(200)))
    assert repo.json("status")["documents"] == 2


def words(prefix, number=200):
    return " ".join(f"{prefix}{n}" for n in range(number))


@pytest.mark.parametrize(
    ("first", "second", "documents"),
    [
        (words("cat"), words("tax"), 2),
        (f"# Cats\n\n{words('cat')} {words('the', 30)}", f"# Tax\n\n{words('tax')} {words('the', 30)}", 2),
        (f"# Draft\n\n{words('cat')}", f"# Cats\n\n{words('cat', 2000)}", 1),
    ],
    ids=["untitled", "one field", "grown and retitled"],
)
def test_a_file_at_the_same_path_is_a_version_only_if_it_keeps_the_wording(repo, first, second, documents):
    ingest(repo, download=first)
    ingest(repo, download=second)
    assert repo.json("status")["documents"] == documents


def test_a_namesake_from_another_folder_is_no_version(repo):
    for number, client in enumerate(["acme", "globex"]):
        repo.fano(
            "ingest", repo.outside(f"{number}/{client}/deal.md", f"{prose('deal')} {client}").parents[1]
        )
    assert sorted(places(repo)) == ["acme/deal.md", "globex/deal.md"]


def test_new_labels_of_a_source_are_taken_and_a_persons_own_are_kept(repo):
    document = ingest(repo, a=f"---\ntags: old\n---\n{BREAD}")["a"]
    assert ingest(repo, a=f"---\ntags: new\n---\n{BREAD}") == {"a": document}
    path = stored(repo, document)
    assert "tags: [new]" in repo.read(path) and "supersedes" not in repo.read(path)
    repo.write(
        path, repo.read(path).replace("title: Sour", "title: My sour").replace("gist: ", "gist: Mine. ")
    )
    repo.commit()
    repo.write(path, repo.read(path).replace("[new]", "[mine]"))
    repo.commit()
    ingest(repo, a=f"---\ntags: new\n---\n{BREAD}\nMore.")
    assert all(part in repo.read(path) for part in ("title: My sourdough", "gist: Mine. ", "[mine]", "More."))


def test_a_source_is_known_in_a_clone_after_its_document_was_edited(repo):
    path = stored(repo, ingest(repo, "--editable", bread=BREAD)["bread"])
    repo.write(path, repo.read(path) + "More.\n")
    repo.commit()
    (repo.root / ".git/fano/origins.json").unlink()
    ingest(repo, bread=BREAD)
    assert repo.json("status")["documents"] == 1


def test_extracting_a_changed_source_extracts_its_new_version(repo):
    document = ingest(repo, stars=STARS)["stars"]
    repo.fano("extract", document)
    [chunk] = repo.json("extract", repo.outside("notes/stars.md", f"{STARS}\n{POINTS}"))["chunks"]
    assert (chunk["insight"], chunk["source_thread_id"], repo.json("list", "--threads")) == (
        POINTS,
        document,
        [],
    )


def test_a_version_that_is_merged_with_an_extraction_of_the_last_still_waits(repo):
    text = f"{STARS}\n\n## One\n\n{prose('star', 40)}\n\n## Two\n\nSo."
    document = ingest(repo, "--editable", stars=text)["stars"]
    repo.git("switch", "--quiet", "--create", "extracted")
    repo.fano("extract", document)
    repo.git("switch", "--quiet", "-")
    ingest(repo, stars=f"{text}\n\n{POINTS}")
    repo.git("merge", "--quiet", "--no-edit", "extracted")
    assert Knowledge(repo.root).source(document).waiting


def test_a_web_page_keeps_its_tall_cells_questions_and_folded_text(repo):
    table = "<table><tr><th>Drug<th>Dose<tr><td rowspan=2>A<td>5<tr><td>10</table>"
    page = (
        f"<title>T</title><main>Hi</main><main>{table}<h3><button>Safe?</button></h3><p hidden=until-found>No"
    )
    repo.fano("ingest", repo.outside("page.html", page))
    assert text_of(repo, "T").endswith("| A | 5 |\n| A | 10 |\n\n### Safe?\n\nNo")


def test_a_pdf_keeps_exponents_real_hyphens_and_headings_that_count(repo):
    pages = [[f"Problem {n}", *(f"Line {m} of part {chr(65 + n)}." for m in "abcdef")] for n in range(1, 5)]
    pages[1][2:2] = [
        "It has 10^6 real-world cells, in a real-",
        "world and care-",
        "ful Monte-",
        "Carlo trial.",
    ]
    repo.fano("ingest", repo.outside("paper.pdf", pdf(pages)))
    text = text_of(repo, "paper.pdf")
    assert "10⁶ real-world cells, in a real-world and careful Monte-Carlo trial." in text.replace("\n", " ")
    assert text.count("Problem ") == 4


def test_a_stamped_scan_is_refused_and_scanned_pages_are_named(repo):
    stamp = ["Downloaded from the library"]
    scan = repo.outside("scan.pdf", pdf([stamp] * 3, pictures=[1, 2, 3]))
    assert "is scanned" in repo.fano("ingest", scan, status=1).err
    [paper] = repo.json("ingest", repo.outside("paper.pdf", pdf([*PAPER, []], pictures=[1, 3])))["documents"]
    assert paper["warnings"] == ["has pages that are pictures, whose words are not read: 3"]


def test_a_daily_note_is_titled_by_its_name_and_not_by_its_first_section(repo):
    note = repo.outside(
        "2024-01-02.md", "## Tasks\n\nRead about the [[fano|Fano plane]] today.\n\n## Ideas\n\nNone."
    )
    [top] = repo.json("browse", repo.json("ingest", note)["documents"][0]["id"])
    assert (top["title"], top["gist"]) == ("2024-01-02", "Read about the Fano plane today.")


def test_an_old_copy_does_not_undo_later_versions_but_an_edit_back_does(repo):
    for sentences in (30, 31, 32):
        document = ingest(repo, a=prose("plane", sentences))["a"]
    assert "a later version" in repo.fano("ingest", repo.outside("old/a.md", prose("plane", 30))).err
    assert text_of(repo, document) == prose("plane", 32)
    ingest(repo, a=prose("plane", 30))
    assert text_of(repo, document) == prose("plane", 30)


def test_a_folder_is_swept_if_it_is_ignored_but_not_for_its_ignored_files(repo):
    repo.write(".gitignore", "*.txt\npapers/\n")
    repo.fano("ingest", repo.write("docs/private.txt", TAXES).parent, status=1)
    repo.fano("ingest", repo.write("papers/bread.md", BREAD).parent)
    assert list(places(repo)) == ["bread.md"]


def test_a_web_pages_formulas_and_unclosed_tags_keep_their_meaning(repo):
    half = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
    katex = "<span class=katex><math><mi>x</mi>"
    katex += "<annotation encoding=application/x-tex>x^2</annotation></math>x2</span>"
    page = f"<html><head><title>T</title><body><p>10<sup>3</sup> {half} {katex}<ul>{'<li>item' * 400}</ul>"
    repo.fano("ingest", repo.outside("page.html", page))
    assert text_of(repo, "T") == f"10<sup>3</sup> {half} $x^2$\n\n" + "\n".join(["- item"] * 400)


def test_editing_one_of_two_copies_loses_neither(repo):
    ingest(repo, one=BREAD, two=BREAD)
    ingest(repo, one=STARS)
    assert repo.json("status")["documents"] == 2


def test_check_and_the_hook_catch_an_edit_to_a_read_only_document(repo):
    fixed, free = ingest(repo, bread=BREAD)["bread"], ingest(repo, "--editable", stars=STARS)["stars"]
    for path in (stored(repo, fixed), stored(repo, free)):
        repo.write(path, repo.read(path) + "More.\n")
    [finding] = repo.json("check", status=1)["findings"]
    assert (finding["rule"], finding["path"]) == ("readonly", stored(repo, fixed))
    assert "read-only" in repo.run("git", "commit", "--all", "--message", "Edit", status=1).err


def test_a_sweep_leaves_out_ignored_files_dot_files_links_and_data(repo):
    for name in ("kept.md", "sub/kept.py", "ignored.md", "build/a.md", ".hidden/a.md", ".env", "users.json"):
        repo.outside(f"project/{name}", f"The file {name} holds the key {KEY} here.\n")
    folder = repo.outside("project/.gitignore", "ignored.md\nbuild/\n").parent
    if os.name != "nt":
        (folder / "link.md").symlink_to(repo.outside("private.md", TAXES))
        (folder / "elsewhere").symlink_to(repo.outside("more/private.md", STARS).parent)
    repo.fano("ingest", folder)
    assert places(repo) == {"kept.md": "documents/inbox", "sub/kept.py": "documents/sub"}
    assert text_of(repo, "kept.py") == "```python\nThe file sub/kept.py holds the key [REDACTED] here.\n```"
    assert KEY not in repo.git("log", "--patch")


def test_a_web_page_loses_its_furniture_and_keeps_its_encoding(repo):
    page = (
        "<meta charset=latin-1><title>Café</title><nav>Home</nav><script>x()</script><h2>Crème</h2><p>It is "
    )
    page += "<a href='file:///home/me/a'>rich</a>."
    repo.fano("ingest", repo.outside("page.HTML", page.encode("latin-1")))
    assert text_of(repo, "Café") == "## Crème\n\nIt is rich."


def test_a_notes_own_front_matter_gives_its_title_and_tags_and_is_not_lost(repo):
    document = ingest(repo, a=f"---\nTitle: Loaves\ntags: food, yeast\nauthor: me\n---\n{BREAD}")["a"]
    assert "title: Loaves\n" in repo.read(stored(repo, document)) and "author: me" in text_of(repo, document)
    assert [hit["id"] for hit in repo.json("search", "bread", "--tag", "Yeast")["hits"]] == [document]


def test_a_pdf_keeps_its_pages_and_its_outline(repo):
    repo.configure("ingestion: {split_threshold: 100}")
    repo.fano("ingest", repo.outside("paper.pdf", pdf(PAPER, [("Planes", 1), ("Codes", 2)], "On sevens")))
    document, *parts = repo.json("browse", "paper.pdf", "--resolution", "L2")
    assert (document["title"], [(each["title"], each["page"]) for each in parts]) == (
        "On sevens",
        [("1 Planes", 1), ("2 Codes", 2)],
    )
    assert "```\n$ make plane\n```" in parts[0]["text"] and parts[0]["end"] == parts[1]["start"]


def test_running_heads_go_and_a_repeated_line_of_text_stays(repo):
    pages = [
        ["Journal of Planes", *(f"Line {m} of part {chr(65 + n)}." for m in "abcdef"), str(n + 1)]
        for n in range(4)
    ]
    pages[2][3] = "Journal of Planes"
    repo.fano("ingest", repo.outside("paper.pdf", pdf(pages)))
    text = text_of(repo, "paper.pdf")
    assert (text.count("Journal of Planes"), text.count("Line "), "\n3\n" in text) == (2, 23, False)


def test_each_bad_file_is_named_with_its_cause_and_the_rest_go_in(repo):
    files = {
        "scanned.pdf": pdf([[], []]),
        "encrypted.pdf": pdf(PAPER, encrypted=True),
        "broken.pdf": pdf(PAPER)[:60],
        "UTF-8.txt": "café".encode("latin-1"),
        "docx.docx": b"PK\x03\x04",
        "deeply.html": b"<div>" * 5000 + b"a",
    }
    paths = [repo.outside(name, content) for name, content in files.items()]
    result = repo.json("ingest", *paths, repo.outside("good.md", BREAD), status=1)
    assert all(path.stem in each["reason"] for path, each in zip(paths, result["skipped"], strict=True))
    assert list(places(repo)) == ["good.md"]


def test_a_papers_claims_quote_their_page_even_across_a_page_break(repo):
    repo.fano("extract", repo.outside("paper.pdf", pdf(PAPER, [("Planes", 1), ("Codes", 2)])))
    pages = {text: repo.json("show", each["id"])["source"][-6:] for text, each in repo.insights().items()}
    assert pages["The Hamming code of length seven corrects every single error in a word."] == "page 1"
    assert pages["The binary Golay code has 759 words of weight eight."] == "page 2"
    head = repo.head()
    repo.fano("extract", "paper.pdf")
    assert (repo.head(), repo.json("check")["findings"]) == (head, [])


def test_a_new_version_that_drops_a_quoted_sentence_is_noticed(repo):
    document = ingest(repo, stars=STARS)["stars"]
    [chunk] = repo.json("extract", document)["chunks"]
    ingest(repo, stars=TAXES)
    assert [(each["rule"], each["path"]) for each in repo.json("check")["findings"]] == [
        ("quote", chunk["path"])
    ]
    assert "earlier version" in repo.json("show", chunk["id"])["source"]


def test_placement_finds_the_folder_and_uses_the_inbox_when_unsure(repo):
    repo.configure(TREES)
    ingest(repo, bread=BREAD, stars=STARS, taxes=TAXES, monday="Our horoscope meeting had five attendees.")
    assert places(repo) == {
        "bread.md": "library/baking",
        "stars.md": "library/science/astronomy",
        "taxes.md": "library/inbox",
        "monday.md": "minutes/meetings",
    }
    assert (
        "holds folders"
        in repo.fano("ingest", repo.outside("a.md", "A."), "--folder", "science", status=1).err
    )


def test_a_model_names_splits_and_places_a_document(repo, server):
    repo.configure(f"llm: {{provider: compatible, model: smart, basic_model: basic}}{TREES}")
    placement = {
        "target_folder_id": 0,
        "confidence": 90,
        "reasoning": "New.",
        "new_folder_suggestion": "../Geometry",
    }
    sections = {"sections": [{"paragraph": 2, "title": "Lines"}, {"paragraph": 9, "title": "Invented"}]}
    server.script = [
        says('Title: "Finite planes"'),
        says("On planes."),
        says(json.dumps(sections)),
        says(json.dumps(placement)),
    ]
    text = f"{prose('point')}\n\n{prose('line')}"
    document = ingest(repo, "--split", "ai-assisted", a=text)["a"]
    top, *parts = repo.json("browse", document)
    assert (top["title"], top["gist"], [each["title"] for each in parts]) == (
        "Finite planes",
        "On planes.",
        ["Opening", "Lines"],
    )
    assert (places(repo), text_of(repo, document)) == ({"a.md": "library/geometry"}, text)
    assert [request["model"] for request in server.requests] == ["basic", "basic", "smart", "smart"]


def test_a_useless_reply_is_done_without_and_a_dead_server_stores_nothing(repo, server):
    repo.configure(f"llm: {{provider: compatible, model: m, retries: 0}}{TREES}")
    server.script, head = [fails(500)], repo.head()
    repo.fano("ingest", repo.outside("bread.md", BREAD), status=1)
    assert repo.head() == head
    server.script = [says("...")]
    assert "gist: Sourdough bread" in repo.read(stored(repo, ingest(repo, bread=BREAD)["bread"]))
    assert places(repo) == {"bread.md": "library/baking"}


@pytest.mark.parametrize(("answer", "documents"), [("n", 0), ("y", 1)])
def test_on_a_terminal_nothing_is_stored_until_the_plan_is_approved(repo, answer, documents):
    repo.outside("book.md", f"# One\n\n{prose('point')}\n\n# Two\n\n{prose('line')}")
    terminal = spawn(repo, "ingest ../book.md")
    terminal.expect(r"(?s)in documents/inbox.*One.*Two.*Store 1 document\?")
    assert not (repo.root / "knowledge" / "trees").exists()
    terminal.sendline(answer)
    terminal.read()
    assert repo.json("status")["documents"] == documents


def test_a_pull_request_carries_the_plan_and_is_opened_once(repo, monkeypatch):
    with Hub(repo) as hub:
        for name, value in {"API_URL": hub.address, "REPOSITORY": NAME, "TOKEN": "token"}.items():
            monkeypatch.setenv(f"GITHUB_{name}", value)
        hub.push()
        head, path = repo.head(), repo.outside("bread.md", BREAD.replace("# Sourdough", "# Bread @everyone"))
        for _ in range(2):
            assert repo.json("ingest", "--pr", path)["pull_request"]
        [pull] = hub.pulls
        assert "documents/inbox" in pull["body"] and "@everyone" not in pull["body"]
        assert (repo.head(), list(places(hub.clone(pull["head"]["ref"])))) == (head, ["bread.md"])


def test_a_document_past_the_limit_is_refused_without_being_read(repo):
    with repo.outside("huge.txt", "Text.").open("r+b") as file:
        file.truncate(2_000_000_000)
    assert "limited to 20 MB" in repo.fano("ingest", file.name, status=1).err


def test_a_folder_with_a_bare_title_does_not_attract_whatever_speaks_of_documents(repo):
    repo.configure("trees: [{id: library, seed_folders: [Codes, Meetings]}]")
    ingest(
        repo, faq="# R FAQ\n\nThis document contains answers to the most frequently asked questions about R."
    )
    assert places(repo) == {"faq.md": "library/inbox"}
