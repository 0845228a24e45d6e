import pytest
from support.repo import FANO, Repo, path_of


def test_init_adds_to_a_repository_and_overwrites_nothing(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "--quiet")
    repo.write("knowledge/README.md", "Mine.")
    assert "knowledge/fano.yaml" in repo.json("init")["created"]
    assert (repo.read("knowledge/README.md"), repo.dirty()) == ("Mine.", ["?? knowledge/README.md"])
    assert repo.json("init")["commit"] is None


def test_a_folder_that_is_no_repository_points_to_init(tmp_path):
    assert "Run `fano init`" in Repo(tmp_path).fano("list", status=1).err


def test_add_takes_type_tags_and_dependencies(repo):
    axiom = repo.json("add", "Space is flat.", "--assumed")
    unrated = repo.json("add", "Light travels in straight lines.")["id"]
    options = [
        "--type",
        "Cause",
        "--tags",
        "Euclid, angle sum",
        "--depends-on",
        f"{axiom['id'][:9]},{unrated}",
    ]
    chunk = repo.json("add", "Triangles have 180 degrees.", *options, "--depends-on", "Cats purr, mostly")
    assert (axiom["rating"], axiom["assumed"]) == ("⚡", True)
    assert (chunk["type"], chunk["tags"], chunk["depends_on"]) == (
        "cause",
        ["euclid", "angle-sum"],
        [axiom["id"]],
    )
    assert chunk["pending_dependencies"] == [
        "Cats purr, mostly",
        f"{unrated}: Light travels in straight lines.",
    ]
    assert repo.dirty() == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["One. Two holds. Three holds. Four holds."], "Split it"),
        ([" "], "empty"),
        (["claim idea_a holds"], "idea_a (unrated) says this already"),
        (["New.", "--depends-on", "idea_typo"], "no chunk has the id"),
    ],
)
def test_add_refuses(repo, arguments, cause):
    repo.chunk("idea_a")
    assert cause in repo.fano("add", *arguments, status=1).err


def test_list_filters_and_fills_in_defaults(repo):
    repo.chunk("idea_a", rating="⚡", tags="Planes")
    repo.chunk("idea_b", depends_on="idea_gone")
    [chunk] = repo.json("list", "--rating", "unrated", "--foundation", "weakened")
    assert (chunk["id"], chunk["confidence"], chunk["tags"], chunk["path"]) == (
        "idea_b",
        "unknown",
        [],
        path_of("idea_b"),
    )
    assert [each["id"] for each in repo.json("list", "--tag", "planes")] == ["idea_a"]
    assert repo.json("status")["foundations"] == {"solid": 1, "pending": 0, "weakened": 1}


def test_an_unreadable_file_is_named_and_the_rest_are_listed(repo):
    repo.chunk("idea_a")
    repo.chunk("idea_b", rating="great")
    result = repo.fano("list", status=1)
    assert "idea_a" in result.out
    assert f"{path_of('idea_b')}:3: `rating`" in result.err
    assert f"{path_of('idea_b')}:3" in repo.fano("show", "idea_b", status=1).err


def test_an_edit_is_seen_even_where_git_was_told_not_to_look(repo):
    repo.chunk("idea_a", rating="⚡")
    repo.commit()
    assert repo.chunks()["idea_a"]["rating"] == "⚡"
    repo.git("update-index", "--assume-unchanged", path_of("idea_a"))
    repo.chunk("idea_a", rating="✗")
    assert repo.chunks()["idea_a"]["rating"] == "✗"


def test_a_console_that_cannot_print_a_character_still_gets_the_rest(repo):
    repo.chunk("idea_a", "The bolt ⚡ is \x1b[31m a mark.", rating="⚡")
    shown = repo.run(*FANO, "show", "a", env={"PYTHONIOENCODING": "cp437"}).out
    assert "blessed" in shown
    assert "\x1b" not in shown


def test_wrong_usage_exits_with_2(repo):
    assert (
        "--reply needs --thread" in repo.fano("extract", "--reply", repo.outside("r.txt", "x"), status=2).err
    )


@pytest.fixture
def reviewed(repo):
    repo.chunk("idea_solid", "A projective plane has as many points as lines.", rating="⚡")
    repo.chunk("idea_bread", "Bread rises in a warm kitchen.", rating="⚡")
    repo.chunk("idea_open", "Every finite projective plane has prime power order.", rating="?")
    repo.chunk(
        "idea_dead",
        "A projective plane of order six exists.",
        rating="x",
        reviews="{me: {rating: x, reason: Tarry}}",
    )
    repo.chunk(
        "idea_weak", "The projective plane of order six has 43 points.", rating="⚡", depends_on="idea_dead"
    )
    repo.chunk("idea_unrated", "Projective planes have lines.")
    return repo


def test_context_gives_what_bears_on_the_topic(reviewed):
    result = reviewed.json("context", "projective planes")
    assert (result["established"], result["open"], result["dead_ends"]) == (
        ["idea_solid"],
        ["idea_open"],
        ["idea_dead"],
    )
    assert "(Why: Tarry)" in result["text"]


@pytest.mark.parametrize("budget", [200, 300, 400])
def test_context_keeps_to_its_budget(reviewed, budget):
    result = reviewed.json("context", "--budget", budget)
    assert 0 < len(result["text"]) <= budget
    assert result["left_out"] == 4 - sum(len(result[part]) for part in ("established", "open", "dead_ends"))
