import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from hypothesis import Phase, settings
from support.model_server import ModelServer, free_port, serving
from support.repo import Repo

settings.register_profile(
    "quick",
    max_examples=150,
    derandomize=True,
    deadline=None,
    database=None,
    report_multiple_bugs=False,
    phases=[Phase.generate, Phase.shrink],
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FANO_TESTS_MAY_NOT_SKIP"):
        report.outcome, report.longrepr = "failed", f"skipped where no test may: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, tmp_path_factory):
    """No test sees the developer's git settings, keys or servers."""
    for name in list(os.environ):
        if name.startswith(("FANO_", "OPENAI_", "OLLAMA_", "GIT_", "GITHUB_", "GH_")) and name not in KEPT:
            monkeypatch.delenv(name)
    home = tmp_path_factory.getbasetemp()
    (home / "gitconfig").write_text("[user]\nname = Reviewer\nemail = reviewer@example.invalid\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))


CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)
KEPT = {"FANO_TESTS_MAY_NOT_SKIP", "FANO_EMBEDDING_DIR", "GIT_SSL_CAINFO"}


@pytest.fixture
def repo(tmp_path, tmp_path_factory):
    """A copy of what `fano init` makes, hooks included."""
    original = tmp_path_factory.getbasetemp() / "initialised"
    if not original.exists():
        Repo(original).fano("init")
    made = Repo(Path(shutil.copytree(original, tmp_path / "the répo")))
    made.git("update-index", "--refresh")
    return made


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        monkeypatch.setenv("FANO_LLM_BASE_URL", running.address)
        monkeypatch.setenv("FANO_EMBEDDING_BASE_URL", running.address)
        yield running


@pytest.fixture
def program():
    def find(name):
        beside_python = shutil.which(name, path=Path(sys.executable).parent)
        return beside_python or shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture
def tower(repo):
    """Three blessed chunks, committed: c rests on b, which rests on a."""
    repo.chunk("idea_a", rating="⚡")
    repo.chunk("idea_b", rating="⚡", depends_on="[idea_a]  # my reason", owner="me")
    repo.chunk("idea_c", rating="⚡", depends_on="[idea_b]")
    repo.commit()
    return repo


@pytest.fixture
def ollama(program, tmp_path, monkeypatch):
    command, host = program("ollama"), f"127.0.0.1:{free_port()}"
    weights = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]
    )
    shutil.copytree(weights, tmp_path / "weights")
    (tmp_path / "Modelfile").write_text(
        f'FROM ./weights\nTEMPLATE """{CHATML}"""\nPARAMETER stop <|im_end|>\n'
    )
    monkeypatch.setenv("OLLAMA_HOST", host)
    environment = os.environ | {"HOME": str(tmp_path), "OLLAMA_NO_CLOUD": "1"}
    with serving([command, "serve"], f"http://{host}", env=environment):
        subprocess.run(
            [command, "create", "small"], cwd=tmp_path, env=environment, check=True, capture_output=True
        )
        yield "small"
