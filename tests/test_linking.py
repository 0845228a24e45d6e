import shutil

import pytest
from support.model_server import free_port, serving
from support.repo import path_of

SYLOW = "All Sylow p-subgroups of a finite group are conjugate."
WANTED = "Sylow p-subgroups are conjugate"


def waiting(repo, description=WANTED, **fields):
    repo.chunk("idea_w", "Something follows.", pending_dependencies=f"[{description}]", **fields)


def linked(repo):
    repo.fano("resolve")
    return repo.chunks()["idea_w"]["depends_on"]


def test_a_description_links_without_a_commit(repo):
    repo.chunk("idea_a", SYLOW, rating="⚡")
    repo.chunk("idea_b", "Bread rises in a warm kitchen.", rating="⚡")
    waiting(repo)
    repo.commit()
    assert linked(repo) == ["idea_a"]
    assert repo.dirty() == [f" M {path_of('idea_w')}"]


@pytest.mark.parametrize(
    ("claim", "description"),
    [
        (SYLOW, "Sylow p-subgroups are not conjugate"),
        ("A cube has twelve edges.", "A cube has ten edges"),
        ("A cube has twelve edges.", "A dodecahedron has twelve faces"),
        ("Inflammation causes insulin resistance.", "Insulin resistance causes inflammation"),
        ("Mitochondria produce most of a cell's ATP.", "Chloroplasts produce ATP"),
        (SYLOW, "Finite groups have composition series"),
    ],
)
def test_a_near_miss_stays_pending_and_is_offered(repo, claim, description):
    repo.chunk("idea_a", claim, rating="⚡")
    waiting(repo, description)
    assert linked(repo) == []
    assert repo.json("show", "idea_w")["candidates"][0]["candidate"] == "idea_a"


def test_the_threshold_is_a_setting(repo):
    repo.configure("dependencies:\n  semantic_match_threshold: 1\n")
    repo.chunk("idea_a", SYLOW, rating="⚡")
    waiting(repo)
    assert linked(repo) == []


def test_nothing_links_to_itself_or_to_what_rests_on_it(repo):
    repo.chunk("idea_w", SYLOW, rating="⚡", pending_dependencies=f"[{SYLOW}, 'idea_a: above']")
    repo.chunk("idea_a", SYLOW.lower(), rating="⚡", depends_on="idea_w")
    assert linked(repo) == []


def test_an_entry_with_an_id_waits_for_that_chunk_only(repo):
    repo.chunk("idea_a", SYLOW, rating="⚡")
    waiting(repo, f"'idea_other: {SYLOW}'")
    assert linked(repo) == []


def test_the_index_follows_the_files(repo):
    waiting(repo, "Bread rises")
    repo.chunk("idea_a", SYLOW, rating="⚡")
    assert linked(repo) == []
    waiting(repo)
    repo.chunk("idea_a", SYLOW, rating="?")
    repo.chunk("idea_b", "Bread is baked.", rating="⚡")
    assert linked(repo) == []
    repo.chunk("idea_b", SYLOW, rating="⚡")
    assert linked(repo) == ["idea_b"]


@pytest.mark.parametrize("lost", [True, False], ids=["lost", "damaged"])
def test_the_index_and_caches_are_rebuilt(repo, lost):
    repo.chunk("idea_a", SYLOW, rating="⚡")
    waiting(repo)
    repo.fano("show", "idea_w")
    private = repo.root / ".git" / "fano"
    assert (private / "index" / "chroma.sqlite3").exists()
    for path in filter(lambda path: path.is_file(), private.rglob("*")):
        path.write_bytes(b"damaged")
    if lost:
        shutil.rmtree(private)
    assert linked(repo) == ["idea_a"]


def test_a_dot_env_file_cannot_redirect_chroma(repo, monkeypatch):
    repo.write(".env", "CHROMA_API_IMPL=no.such.Class\n")
    monkeypatch.chdir(repo.root)
    repo.chunk("idea_a", SYLOW, rating="⚡")
    waiting(repo)
    assert linked(repo) == ["idea_a"]


def test_another_embedding_model_gets_its_own_vectors(repo, server):
    repo.chunk("idea_a", SYLOW, rating="⚡")
    waiting(repo)
    repo.fano("show", "idea_w")
    repo.configure("embedding: {provider: compatible, model: bag}\n")
    assert linked(repo) == ["idea_a"]
    assert [SYLOW] in [request["input"] for request in server.requests]


def test_a_chroma_server_takes_the_place_of_the_embedded_store(repo, program, tmp_path, monkeypatch):
    port = free_port()
    monkeypatch.setenv("FANO_CHROMA_URL", f"http://127.0.0.1:{port}")
    repo.chunk("idea_a", SYLOW, rating="⚡")
    waiting(repo)
    assert "Chroma server" in repo.fano("resolve", status=1).err
    command = [
        program("chroma"),
        "run",
        "--path",
        tmp_path / "chroma",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with serving(command, f"http://127.0.0.1:{port}/api/v2/heartbeat"):
        assert linked(repo) == ["idea_a"]
    assert not (repo.root / ".git" / "fano" / "index").exists()
