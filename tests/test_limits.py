"""Input that is too large or too deep is refused within bounded memory, and a clone stays in its folder."""

import io
import json
import struct
import subprocess
import sys
import zipfile

import pytest
from support.model_server import ModelServer, says
from support.repo import chat

from fano_git.core.errors import FanoError
from fano_git.readers import archives, cleaning, json_stream, sources
from fano_git.readers.conversation import Skipped
from fano_git.store import front_matter

CHUNK, THREAD, SETTINGS = "knowledge/chunks/a.md", "knowledge/threads/a.md", "knowledge/fano.yaml"
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv.pop(1)) << 20,) * 2)
from fano_git.cli import main
main()
"""


def refusal(repo, *arguments, megabytes=200):
    """What fano says as it fails, in a process that may take no more memory than this."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces RLIMIT_DATA")
    command = [sys.executable, "-c", CAPPED, str(megabytes), *map(str, arguments)]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8", timeout=60)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr[-2000:]
    return done.stdout + done.stderr


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def failures(tmp_path, content):
    (tmp_path / "export").write_bytes(content)
    found = sources.read(tmp_path / "export")
    return [each.reason for each in found if isinstance(each, Skipped) and each.failed]


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
YAML = {
    "aliases of aliases": LAUGHS + "tags: *a12\n",
    "aliases of a long text": f"a: &a {'x' * 100_000}\ntags: [{'*a,' * 5000}]\n",
    "an alias of itself": "tags: &a [*a]\n",
    "brackets": "tags: " + "[" * 90_000 + "]" * 90_000 + "\n",
    "dashes": "tags:\n" + "- " * 90_000 + "x\n",
}


@pytest.mark.parametrize("name", YAML)
def test_yaml_that_multiplies_or_nests_is_refused_in_claims_and_chunks(repo, name):
    claims = repo.outside("claims.yaml", "insight: A.\n" + YAML[name])
    assert "nests too deeply or its aliases" in refusal(repo, "import", claims)
    repo.write(CHUNK, f"---\nid: a\n{YAML[name]}---\nA.\n")
    assert "nests too deeply or its aliases" in refusal(repo, "list")


@pytest.mark.parametrize("name", ["aliases of aliases", "dashes"])
def test_settings_that_multiply_or_nest_are_refused(repo, name):
    repo.write(SETTINGS, YAML[name])
    assert "nests too deeply or its aliases" in refusal(repo, "extract")


def test_yaml_of_very_many_values_is_refused(repo):
    claims = repo.outside("claims.yaml", "[" + "a," * 2_000_000 + "]")
    assert "1,000,000 values" in refusal(repo, "import", claims)


def test_deep_json_is_refused_wherever_it_is(repo):
    deep = '{"a":' * 200_000 + "1" + "}" * 200_000
    exports = repo.outside("a.json", f"[{deep}]"), repo.outside("b.jsonl", f'{{"a": 1}}\n{deep}')
    assert refusal(repo, "import", *exports).count("nests too deeply") == 2
    repo.write("knowledge/recall/someone/a.jsonl", deep)
    repo.chunk("idea_a", rating="⚡")
    repo.commit()
    assert "a.jsonl:1: this is not a recall attempt" in refusal(repo, "recall", "--record", "idea_a", "pass")
    repo.write(THREAD, f"---\nid: raw_a\n---\n## Note 0 <!-- fano {deep} -->\n")
    assert "a.md:4: this heading's comment is damaged" in refusal(repo, "import", exports[0])


@pytest.mark.parametrize(
    ("path", "start", "size", "megabytes", "cause"),
    [
        (CHUNK, "---\nid: a\n---\n", 100_000_001, 400, "limited to 100,000,000 characters"),
        (THREAD, "---\nid: a\n---\n## Note 0 <!-- fano -->\n", 100_000_001, 600, "limited to 100,000,000"),
        (CHUNK, f"---\nid: a\nb: {'c' * 200_000}\n---\n", 300_000, 200, "over 200,000 characters"),
        (SETTINGS, "name: a", 20_000_000, 200, "limited to 1,000,000 bytes"),
    ],
    ids=["chunk", "thread", "front-matter", "settings"],
)
def test_an_oversized_file_is_refused(repo, path, start, size, megabytes, cause):
    with repo.write(path, start).open("r+b") as file:
        file.truncate(size)
    said = refusal(repo, "check", megabytes=megabytes)
    assert path in said
    assert cause in said


def test_a_note_of_any_size_is_refused_without_being_read(repo):
    with repo.outside("note.md", "Word " * 1000).open("r+b") as file:
        file.truncate(1_000_000_000)
    assert "limited to 50,000,000 characters" in refusal(repo, "import", file.name)


def test_a_record_is_refused_as_soon_as_it_passes_the_limit(monkeypatch):
    monkeypatch.setattr(json_stream, "_BLOCK", 10)
    monkeypatch.setattr(json_stream, "MAX_ITEM_CHARACTERS", 700)
    stream = io.StringIO('["' + "a" * 5000)
    with pytest.raises(FanoError, match="over 700 characters"):
        list(json_stream.items(stream))
    assert stream.tell() < 750


def test_a_record_that_exhausts_the_memory_is_reported(repo):
    export = repo.outside("a.json", "[[" + "[]," * 2_000_000)
    assert "not enough memory" in refusal(repo, "import", export, megabytes=70)


def test_an_oversized_conversation_costs_only_itself(repo, monkeypatch):
    monkeypatch.setattr(cleaning, "MAX_CHARACTERS", 100)
    result = repo.json("import", repo.outside("a.json", [chat("A" * 60, "B" * 60), chat("C", "D")]), status=1)
    assert [thread["topic"] for thread in result["threads"]] == ["C"]


def test_no_file_is_written_that_is_too_large_to_read(repo, monkeypatch):
    claims = repo.outside("claims.json", [{"id": "c1", "insight": "A holds.", "quote": "a" * 200_000}])
    assert "c1 is too large" in repo.fano("import", claims, status=1).err
    monkeypatch.setattr(front_matter, "MAX_FILE_CHARACTERS", 1000)
    assert "limited to" in repo.fano("import", repo.outside("a.json", chat("A", "B" * 1000)), status=1).err
    assert repo.json("list", "--threads") == []


def test_endless_faults_are_counted_and_not_listed(tmp_path):
    reasons = failures(tmp_path, (json.dumps(chat("A", "B")) + "\n" + '{"a\n' * 10_005).encode())
    assert reasons[10_000:] == ["5 more were skipped"]


def test_archives_inside_an_archive_share_its_limit(repo):
    inner = zipped({"a.bin": bytes(30_000_000)})
    assert "expands" in refusal(
        repo, "import", repo.outside("a.zip", zipped({"a.zip": inner, "b.zip": inner}))
    )


def test_archives_inside_an_archive_share_its_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(archives.Allowance, "of", lambda _: archives.Allowance(10_000, entries=5))
    inner = zipped({"a.md": "One.", "b.md": "Two."})
    [reason] = failures(tmp_path, zipped({"a.zip": inner, "b.zip": inner}))
    assert "lists more than" in reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.md": "A note."})})}), "2 deep at most"),
        (zipped({"a/" * 30_000 + "b.md": "A note."}), "folders nest"),
    ],
    ids=["archives", "folders"],
)
def test_an_archive_that_nests_too_deeply_is_refused(tmp_path, content, cause):
    [reason] = failures(tmp_path, content)
    assert cause in reason


@pytest.mark.parametrize(
    ("method", "cause"), [(zipfile.ZIP_DEFLATED, "Bad CRC"), (zipfile.ZIP_BZIP2, "other than Deflate")]
)
def test_an_entry_that_understates_its_size_is_not_unpacked(repo, method, cause):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        archive.writestr("a.md", b"a" * 100_000_000)
        archive.getinfo("a.md").file_size = 5000
    assert cause in refusal(repo, "import", repo.outside("a.zip", buffer.getvalue()), megabytes=90)


def test_very_many_entries_are_refused_whatever_count_is_stated(repo):
    one = zipped({"a": ""})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    listing = one[start:end] * 1_000_000
    ending = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, len(listing), start, 0)
    assert "200,000 files" in refusal(repo, "import", repo.outside("a.zip", one[:start] + listing + ending))


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_entrys_name_chooses_no_path_and_may_repeat(repo, tmp_path):
    path = repo.outside("a.zip", b"")
    with zipfile.ZipFile(path, "w") as archive:
        for number, name in enumerate(["../up.md", "../up.md", f"{tmp_path}/root.md"]):
            archive.writestr(name, f"Note {number}.")
    before = beside(repo)
    assert len(repo.json("import", path)["threads"]) == 3
    assert beside(repo) == before


def beside(repo):
    """Every file and folder around the repository."""
    paths = (path for path in repo.root.parent.rglob("*") if repo.root not in (path, *path.parents))
    return {path: path.is_file() and path.read_bytes() for path in paths}


SECRET = "---\nid: idea_secret\nrating: ⚡\n---\nPRIVATE holds.\n"


@pytest.mark.parametrize(
    "link",
    [
        "knowledge",
        SETTINGS,
        "knowledge/chunks",
        "knowledge/chunks/added",
        "knowledge/threads/dropped.md",
        "knowledge/recall",
        "knowledge/recall/someone/a.jsonl",
    ],
)
def test_no_command_follows_a_committed_link(repo, link):
    for name in ("a.md", "chunks/a.md", "threads/a.md", "someone/a.jsonl", "fano.yaml"):
        repo.outside(f"elsewhere/{name}", "PRIVATE: 1" if name == "fano.yaml" else SECRET)
    repo.chunk("idea_a", rating="⚡")
    place = repo.root / link
    if place.exists():
        place.rename(repo.root / "moved")
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(repo.root.parent / "elsewhere" / ("fano.yaml" if place.suffix else ""))
    repo.commit()
    claims, before = repo.outside("claims.json", [{"insight": "Heat melts ice."}]), beside(repo)
    for command in (
        ["list"],
        ["check"],
        ["import", claims],
        ["extract"],
        ["recall", "--record", "idea_a", "pass"],
    ):
        said = repo.fano(*command, status=None)
        assert not any(word in (said.out + said.err).lower() for word in ("private", "not a recall attempt"))
    assert "PRIVATE" not in repo.git("log", "--patch", "--", "knowledge")
    assert beside(repo) == before


def test_ids_tags_and_topics_choose_no_path(repo):
    up = "../" * 4 + "escaped"
    repo.chunk("idea_a", rating="⚡", tags=f"[{up}, {repo.root.parent}/escaped]", source_thread_id=up)
    repo.write(THREAD, f"---\nid: raw_..\ntopic: {up}\n---\n## Note 0 <!-- fano -->\nHeat melts all ice.\n")
    repo.configure(f"id: {up}\nname: {up}\n")
    reply, before = repo.outside("reply", "INSIGHT: Heat melts all ice.\n==="), beside(repo)
    repo.fano("extract", "--thread", "raw_..", "--reply", reply)
    repo.fano("site", "build")
    assert len(repo.chunks()) == 2
    for fields in ({"id": up}, {"merged_from": f"[{{id: {up}}}]"}):
        repo.chunk("idea_a", rating="⚡", **fields)
        assert "is not an id" in repo.fano("site", "build", status=1).err
    assert beside(repo) == before
    assert not list(repo.root.rglob("escaped"))


@pytest.mark.parametrize("section", ["llm", "embedding"])
@pytest.mark.parametrize("key", ["base_url", "api_key_env", "provider"])
def test_settings_cannot_name_an_address_or_a_key(repo, server, section, key):
    fields = {"provider": "compatible", "model": "m", key: server.address}
    repo.configure(f"{section}: {json.dumps(fields)}")
    assert f"`{section}.{key}`" in repo.fano("status", "--check-model", status=1).err
    assert server.requests == []


def test_a_models_name_is_neither_an_address_nor_a_variable(repo, server, monkeypatch):
    monkeypatch.setenv("FANO_LLM_API_KEY", "the-key")
    server.script = [says("OK")]
    with ModelServer() as other:
        repo.configure(f"llm: {{provider: compatible, model: '{other.address}'}}")
        repo.fano("status", "--check-model")
    assert (server.keys, other.keys) == (["Bearer the-key"], [])
    repo.configure("llm: {provider: compatible, model: '${FANO_LLM_API_KEY}'}")
    assert "`llm.model`" in repo.fano("status", "--check-model", status=1).err


@pytest.mark.parametrize("path", [CHUNK, THREAD, SETTINGS])
def test_a_huge_file_is_refused_without_being_read(repo, path):
    with repo.write(path, "---\nid: a\n---\n").open("r+b") as file:
        file.truncate(2_000_000_000)
    assert "limited to" in refusal(repo, "check")


@pytest.mark.parametrize(
    ("provider", "key", "address"),
    [("ollama", "FANO_LLM_API_KEY", "OLLAMA_HOST"), ("openai", "OPENAI_API_KEY", "FANO_LLM_BASE_URL")],
)
def test_switching_the_provider_takes_no_key_elsewhere(repo, monkeypatch, provider, key, address):
    monkeypatch.setenv(key, "the-key")
    monkeypatch.setenv("FANO_ALLOW_PROVIDER", "127.0.0.1")
    with ModelServer() as other:
        other.script = [says("OK")]
        monkeypatch.setenv(address, other.address.removesuffix("/v1"))
        repo.configure(f"llm: {{provider: {provider}, model: m}}")
        repo.fano("status", "--check-model", status=None)
    assert "Bearer the-key" not in other.keys
