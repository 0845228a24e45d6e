"""Setting up, browsing, moving, auditing and resetting trees, and the list of knowledge bases."""

import json
import os
import shutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.model_server import says
from support.notes import BREAD, STARS, TAXES, TREES, ingest, places, prose, stored
from support.repo import Repo

from fano_git.core.document import Document, parent
from fano_git.core.errors import FanoError
from fano_git.core.layout import Layout
from fano_git.core.library import Library
from fano_git.core.settings import Tree


@pytest.fixture
def library(repo):
    repo.configure(TREES)
    repo.ids = ingest(repo, "--tree", "library", bread=BREAD, stars=STARS, taxes=TAXES)
    return repo


def folders(repo):
    return [node["id"] for node in repo.json("browse") if node["kind"] == "folder"]


def rules(audit):
    return sorted({issue["rule"] for issue in audit["issues"]})


@given(
    st.lists(
        st.tuples(st.sampled_from(["make", "put", "move", "rename"]), st.integers(0, 20), st.integers(0, 20))
    )
)
def test_no_sequence_of_changes_breaks_the_rules_or_loses_a_document(steps):
    layout, put = Layout(Library(), max_depth=3), set()
    layout.plant(Tree(id="t", seed_folders=["A", {"title": "B", "children": ["C"]}]))
    for kind, one, other in steps:
        first, second = (sorted(layout.folders)[n % len(layout.folders)] for n in (one, other))
        with suppress(FanoError):
            if kind == "make":
                layout.make(first, "ABCD"[other % 4])
            elif kind == "put":
                layout.put(Document(f"doc_{other % 5}", "Title"), first)
                put.add(f"doc_{other % 5}")
            else:
                layout.move_folder(
                    first, *([second] if kind == "move" else [parent(first), "ABCD"[other % 4]])
                )
    branches = set(map(parent, layout.folders))
    assert layout.places.keys() == put and set(layout.places.values()) <= layout.folders.keys() - branches
    assert branches - {""} <= layout.folders.keys() and max(path.count("/") for path in layout.folders) <= 3
    assert all(folder.title and folder.gist and folder.id for folder in layout.folders.values())


def test_setup_plants_the_seeds_once_even_after_one_is_moved(repo):
    repo.configure(TREES)
    assert "library/science/astronomy" in repo.json("setup")["new_folders"]
    repo.fano("move", "baking", "science")
    assert (repo.json("setup")["commit"], "library/baking" in folders(repo)) == (None, False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("trees:\n  - id: ../up", "fano.yaml:2: `trees.0`: an `id` is"),
        ("trees:\n  - id: a\n    seedFolders: [B]", "Did you mean `trees.seed_folders`"),
        ("trees: [{id: a}, {id: A}]", "the same `id`"),
        ("trees:\n  id: a", "is a list"),
        (
            "ingestion: {max_depth: 1}\ntrees: [{id: a, seed_folders: [{title: B, children: C}]}]",
            "1 deep at most",
        ),
    ],
)
def test_a_mistake_in_the_trees_settings_is_named(repo, settings, message):
    repo.configure(settings)
    assert message in repo.fano("setup", status=1).err


def test_any_title_makes_a_safe_folder_of_its_own(repo):
    repo.configure("trees: [{id: a, seed_folders: [C, C++, CON, Οδός, Δρόμος, ../../up]}]")
    made = repo.json("setup")["new_folders"]
    assert len(made) == 7 and "a/up" in made and "a/con" not in made and all(map(str.isascii, made))


def test_browse_shows_more_at_each_resolution(library):
    shown = [library.fano("browse", "baking", "--resolution", level).out for level in ("L0", "L1", "L2")]
    assert [("wild yeasts" in out, "Baking" in out, "# Sourdough" in out) for out in shown] == [
        (True, False, False),
        (True, True, False),
        (True, True, True),
    ]
    assert [node["id"] for node in library.json("browse", "--depth", 0)] == ["library"]


def test_a_move_keeps_the_ids_the_bytes_and_what_lies_beside(library):
    before = library.read(stored(library, library.ids["bread"]))
    library.write("knowledge/trees/library/baking/loaf.png", b"\x89PNG\xff")
    library.commit()
    library.fano("move", "library/baking", "library/science")
    assert library.read(stored(library, library.ids["bread"])) == before
    assert places(library)["bread.md"] == "library/science/baking"
    assert (library.root / "knowledge/trees/library/science/baking/loaf.png").exists()
    assert (library.dirty(), (library.root / "knowledge/trees/library/baking").exists()) == ([], False)


@pytest.mark.parametrize(
    ("node", "target", "message"),
    [
        ("bread.md", "science", "holds folders"),
        ("bread.md", "library", "holds folders"),
        ("chemistry", "baking", "holds documents"),
        ("science", "chemistry", "inside itself"),
        ("library", "minutes", "is a tree"),
        ("bread.md", "nowhere", "--create"),
        ("bread.md", "meetings", 'lacks the required context "attendees"'),
    ],
)
def test_a_move_that_would_break_a_rule_is_refused(library, node, target, message):
    library.fano("setup")
    head = library.head()
    assert message in library.fano("move", node, target, status=1).err
    assert (library.head(), library.dirty()) == (head, [])


def test_an_audit_mends_a_tree_that_was_edited_by_hand_in_one_commit(library):
    science = "knowledge/trees/library/science"
    library.git("mv", stored(library, library.ids["stars"]), science)
    library.write(f"{science}/salts/table-salt.md", "# Salt\n\nTable salt is sodium chloride.\n")
    library.write(f"{science}/chemistry/blank.md", "---\nid: doc_blank\ntitle: Blank\n---\n")
    library.commit()
    long = prose("plane", 40)
    ingest(
        library,
        "--tree",
        "library",
        whole=long,
        again=long.replace(". ", ".\n"),
        signs="A horoscope says little.",
    )
    shown, head = library.json("audit"), library.head()
    assert rules(shown) == ["dogma", "missing-content", "near-duplicate", "orphan", "tree-rule"]
    applied = library.json("audit", "--apply")
    assert (applied["plan"], library.git("rev-parse", "HEAD^"), library.dirty()) == (shown["plan"], head, [])
    assert rules(library.json("audit")) == ["dogma"]
    now = places(library)
    assert (now["stars.md"], now["table-salt.md"]) == ("library/science/astronomy", "library/science/salts")
    assert ("whole.md" in now) != ("again.md" in now)


def test_a_near_duplicate_that_differs_at_all_or_is_cited_is_not_pruned(repo):
    ingest(repo, a=f"{prose('plane')} Take 500 mg daily.", b=prose("plane"))
    for name in ingest(repo, c=f"{BREAD} {TAXES}", d=f"{BREAD}\n\n{TAXES}").values():
        repo.chunk(f"idea_{name}", source_thread_id=name)
    audit = repo.json("audit")
    assert (len(audit["issues"]), rules(audit), audit["plan"]) == (2, ["near-duplicate"], [])


def test_indentation_and_exponents_are_more_than_layout(repo):
    text = prose("plane")
    ingest(
        repo, a=f"{text}\n\nfor x in y:\n    go()\n    stop()", b=f"{text}\n\nfor x in y:\n    go()\nstop()"
    )
    ingest(repo, c=f"{STARS} 10⁶", d=f"{STARS} 106")
    audit = repo.json("audit")
    assert (len(audit["issues"]), audit["plan"]) == (2, [])


def test_of_two_copies_the_one_that_was_filed_stays_and_a_folder_is_found_by_its_titles(repo):
    ids = ingest(repo, a=f"{BREAD} {TAXES}".replace("\n ", "\n"), b=f"{BREAD}\n\n{TAXES}")
    for name, folder in (("a", "Old notes/Food"), ("b", "documents/inbox")):
        repo.fano("move", ids[name], folder, "--create")
    assert repo.json("browse", "old notes/food")[0]["title"] == "Food"
    repo.fano("audit", "--apply")
    assert list(places(repo)) == ["a.md"]


def test_an_audit_commits_no_ignored_file_or_edit_and_keeps_what_it_redacts(library):
    folder, key = "knowledge/trees/library/baking", "sk-" + "aB3" * 12
    library.write(".gitignore", "*.private.md\n")
    library.write(f"{folder}/tracked.md", "Buns rise.")
    library.commit()
    library.write(f"{folder}/diary.private.md", "My salary is modest.")
    library.write(f"{folder}/setup.md", f"The key is {key} here.")
    edited = library.write(f"{folder}/tracked.md", "Buns rise, unsure.")
    assert "not committed" in library.fano("audit", "--apply", status=1).err
    edited.write_text("Buns rise.")
    library.fano("audit", "--apply")
    history = library.git("log", "--patch")
    assert "The key is [REDACTED]" in history and "salary" not in history
    assert key in next(library.root.glob(".git/fano/adopted/**/setup.md")).read_text()
    assert "git ignores this" in library.fano("move", "baking", "Food", "--create", status=1).err


def test_notes_in_a_readme_and_pictures_survive_an_audit_and_a_reset(library):
    top = "knowledge/trees/library"
    files = {f"{top}/essay/README.md": "An essay.\n", f"{top}/baking/img/loaf.png": "picture"}
    for path, text in {**files, f"{top}/baking/n.md": STARS + "A.", f"{top}/Other/n.md": "Another."}.items():
        library.write(path, text)
    library.commit()
    library.fano("audit", "--apply")
    assert places(library)["bread.md"] == "library/baking"
    library.fano("reset", "--yes")
    assert all(library.read(path).endswith(text) for path, text in files.items())
    assert library.json("status")["documents"] == 5


def test_an_overfull_folder_is_divided_by_subject(repo):
    repo.configure("ingestion: {max_folder_size: 3}")
    foods, stars = ("Rye bread", "Wheat bread", "Flat bread"), ("Red stars", "Dwarf stars", "Binary stars")
    texts = {f"a{n}": f"{name} is baked from dough in an oven." for n, name in enumerate(foods)}
    texts |= {f"b{n}": f"{name} shine in a distant galaxy." for n, name in enumerate(stars)}
    ingest(repo, **texts)
    assert "overfull" in rules(repo.json("audit", "--apply"))
    groups = {(source[0], folder) for source, folder in places(repo).items()}
    assert len(groups) == 2 and "bread" in dict(groups)["a"] + repo.fano("browse", "--depth", 1).out
    assert repo.json("audit")["plan"] == []


def test_the_models_plan_is_applied_as_shown_and_not_asked_for_again(library, server):
    library.configure(f"llm: {{provider: compatible, model: m, expert_model: expert}}{TREES}")
    issues = [
        {"node": 4, "problem": "Misfiled.", "action": "move", "target": 1},
        {"node": 2, "problem": "Into a branch.", "action": "move", "target": 5},
        {"node": 1, "problem": "Too narrow.", "action": "rename", "title": "Home"},
    ]
    server.script = [says(json.dumps({"issues": issues}))]
    library.fano("audit")
    library.fano("audit", "--apply")
    assert (places(library)["taxes.md"], places(library)["bread.md"]) == ("library/home", "library/home")
    assert [request["model"] for request in server.requests] == ["expert"]


def test_a_plan_is_refused_once_the_trees_have_changed(library):
    library.write("knowledge/trees/library/baking/cake.md", "Cakes are sweet.")
    assert library.json("audit")["plan"]
    library.fano("move", "taxes.md", "chemistry")
    assert "changed since the plan" in library.fano("audit", "--apply", status=1).err


@pytest.mark.parametrize(("options", "left"), [((), 3), (("--prune",), 0)])
def test_reset_asks_first_and_is_one_commit_that_git_can_revert(library, options, left):
    library.fano("move", "taxes.md", "library/money", "--create")
    tree = library.git("rev-parse", "HEAD^{tree}")
    assert "--yes" in library.fano("reset", *options, status=2).err
    library.fano("reset", "library", "--yes", *options)
    assert list(places(library).values()) == ["library/inbox"] * left
    assert "library/baking" in folders(library) and "library/money" not in folders(library)
    library.git("revert", "--no-edit", "HEAD")
    assert library.git("rev-parse", "HEAD^{tree}") == tree


def test_a_copy_or_a_clone_is_a_knowledge_base_that_can_be_searched(library, tmp_path):
    library.git("clone", "--quiet", ".", tmp_path / "all/cloned")
    library.fano("index")
    shutil.copytree(library.root, tmp_path / "all/deep/copied")
    here = Repo(tmp_path / "here")
    here.fano("init")
    assert [each["name"] for each in here.json("kb", "discover", tmp_path / "all", "--add")] == [
        "cloned",
        "copied",
    ]
    assert here.json("search", "yeast")["hits"] == []
    hits = here.json("search", "yeast", "--kb", "all", "--limit", 2)["hits"]
    assert [(hit["kb"], hit["source"]) for hit in hits] == [("cloned", "bread.md"), ("copied", "bread.md")]
    shutil.rmtree(tmp_path / "all/deep")
    assert "no longer here" in here.fano("search", "yeast", "--kb", "copied", status=1).err
    here.fano("kb", "remove", "copied")
    assert ([each["name"] for each in here.json("kb", "list")], here.dirty()) == (["cloned"], [])


@pytest.mark.skipif(os.name == "nt", reason="symbolic links need privileges")
@pytest.mark.parametrize("link", ["", "/documents", "/documents/inbox", "/documents/README.md"])
def test_a_link_that_came_with_a_clone_is_neither_read_nor_written_through(repo, link):
    outside = repo.outside("private/diary.md", f"---\nid: doc_diary\ntitle: Diary\n---\n{TAXES}")
    path = repo.root / f"knowledge/trees{link}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(outside if link.endswith(".md") else outside.parent)
    repo.commit()
    before = outside.read_bytes()
    assert (repo.json("browse"), repo.json("search", "tax return")["hits"]) == ([], [])
    for command in (["ingest", repo.outside("bread.md", BREAD)], ["reset", "--prune", "--yes"]):
        repo.fano(*command, status=None)
    assert (list(outside.parent.iterdir()), outside.read_bytes()) == ([outside], before)
