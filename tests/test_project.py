"""The project as it is shipped."""

import re
import runpy
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support.repo import PROJECT, Repo

from fano_git.core.settings import Settings
from fano_git.core.text import slug
from fano_git.scaffold import init


def test_the_demo_shows_chunks_a_link_and_the_commit(tmp_path):
    shown = (
        Repo(tmp_path)
        .run(sys.executable, PROJECT / "examples" / "demo.py", env={"TMPDIR": str(tmp_path)})
        .out
    )
    assert all(part in shown for part in ("rests on: idea_", "Extract ", "quote: "))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(tmp_path, source):
    copy, elsewhere = Repo(tmp_path / "copy"), Repo(tmp_path)
    shutil.copytree(PROJECT / "fano_git", copy.root / "fano_git")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, copy.root)
    if source == "wheel":
        copy.run(sys.executable, "-m", "build", "--wheel", "--no-isolation")
        [package] = (copy.root / "dist").iterdir()
    else:
        copy.git("init", "--quiet")
        copy.commit()
        package = f"git+{copy.root.as_uri()}"
    prefix = tmp_path / "environment"
    venv.create(prefix)
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    # It borrows the dependencies. A folder named in a .pth file does not bring the editable install along.
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    python, fano = (shutil.which("python", path=paths["scripts"]), Path(paths["scripts"], "fano"))
    elsewhere.run(
        python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed", package
    )
    assert str(prefix) in elsewhere.run(python, "-c", "import fano_git; print(fano_git.__file__)").out
    elsewhere.run(fano, "init", "kb")
    assert "Hamming" in elsewhere.run(fano, "-C", "kb", "extract", PROJECT / "examples" / "fano-plane.md").out
    assert Repo(tmp_path / "kb").json("status")["chunks"] >= 3
    recorded = elsewhere.read("kb/.github/fano-source.txt")
    assert (
        f"fano-git @ {package}@{copy.head()}" in recorded if source == "git" else "fano-git" not in recorded
    )


def test_the_project_uses_the_templates_that_it_ships():
    templates = init.templates()
    del templates["knowledge/fano.yaml"], templates[".github/fano-source.txt"]
    assert {path: (PROJECT / path).read_text(encoding="utf-8") for path in templates} == templates


def test_the_projects_and_the_generated_workflows_are_valid(program, repo):
    for root in (PROJECT, repo.root):
        workflows = list((root / ".github" / "workflows").iterdir())
        assert len(workflows) >= 3
        subprocess.run([program("actionlint"), *workflows], cwd=root, check=True)


def test_the_command_reference_is_current():
    reference = runpy.run_path(PROJECT / "docs" / "commands.py")["reference"]
    assert (PROJECT / "docs" / "commands.md").read_text(encoding="utf-8") == reference()


def test_the_api_example_runs(tmp_path):
    page = (PROJECT / "docs" / "api.md").read_text(encoding="utf-8")
    Repo(tmp_path).run(sys.executable, "-c", page.split("```python")[1].split("```")[0])
    assert Repo(tmp_path / "geometry").json("status")["foundations"]["weakened"] == 1


def test_the_example_knowledge_has_no_errors_and_every_quote_is_in_its_source(repo):
    shutil.copytree(PROJECT / "knowledge", repo.root / "knowledge", dirs_exist_ok=True)
    assert {finding["rule"] for finding in repo.json("check")["findings"]} == {"weakened", "pending"}
    assert all(repo.json("status")["ratings"].values())


def test_the_manual_names_every_setting_and_its_links_lead_somewhere():
    pages = {
        path: path.read_text(encoding="utf-8") for path in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]
    }
    described = pages[PROJECT / "docs/settings.md"] + pages[PROJECT / "docs/models.md"]
    sections = Settings.model_json_schema()
    for section in (sections, *sections["$defs"].values()):
        assert [key for key in section["properties"] if not re.search(rf"[`.]{key}[`.]", described)] == []
    for path, text in pages.items():
        for target, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", text):
            linked = (path.parent / target).resolve() if target else path
            headings = [slug(each) for each in re.findall(r"(?m)^#+ (.*)", pages.get(linked, ""))]
            assert linked.exists() and anchor in ["", *headings], f"{path.name}: {target}#{anchor}"
