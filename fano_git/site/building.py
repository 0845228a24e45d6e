"""`fano site build`: generate the pages, have MkDocs build them, and replace the old site whole."""

import logging.handlers
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2

from fano_git.core.errors import FanoError
from fano_git.site import generate, markup, public
from fano_git.store.repository import Repository
from fano_git.store.transaction import require_direct

if TYPE_CHECKING:
    from mkdocs.config.defaults import MkDocsConfig

PAGES = ".fano/pages"
_TEMPLATE = Path(__file__).parent.parent / "templates" / "mkdocs.yml"
_OWN_FILES = "site-extras"
_DISPOSABLE = re.compile(r"(?:c|tags)/.*\.html|(?:assets|search)/.*|(?:.*/)?(?:\.DS_Store|Thumbs\.db)")
_UNNAMED = "Knowledge"


class Built(NamedTuple):
    folder: Path
    claims: int
    withdrawn: int


def build(repository: Repository, out: Path | None, url: str | None) -> Built:
    require_direct(repository.root, PAGES)
    require_direct(repository.root, "site")
    out = (out or repository.root / "site").resolve()
    # Everything in the folder goes, so that nothing withdrawn outlives a rebuild.
    ours = (out / "assets" / "fano").is_dir() and (out / "graph.json").is_file()
    if out.exists() and (not out.is_dir() or (any(out.iterdir()) and not ours) or (out / ".git").exists()):
        raise FanoError(
            "this holds something other than an earlier site. Name an empty folder with --out.", str(out)
        )
    _keep_out_of_git(repository, "/.fano/", *(["/site/"] if out == repository.root / "site" else []))
    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        repository.lock("site.lock"),
        tempfile.TemporaryDirectory(prefix=".fano-", dir=out.parent) as scratch,
    ):
        built = render(repository, repository.root / PAGES, Path(scratch, "new"), url=url)
        if out.exists():
            _require_nothing_added(out, built.folder)
            out.rename(Path(scratch, "old"))
        built.folder.rename(out)
    return built._replace(folder=out)


def _require_nothing_added(old: Path, new: Path) -> None:
    """A file that the new site lacks is a page that has gone, or else the user's own."""
    for path in old.rglob("*"):
        name = path.relative_to(old).as_posix()
        if not (_DISPOSABLE.fullmatch(name) or path.is_dir() or (new / name).exists()):
            raise FanoError(
                f"this is no part of the site, and would be lost. Move it to {_OWN_FILES}/, or delete it.",
                str(path),
            )


def render(
    repository: Repository, pages: Path, out: Path, *, url: str | None = None, everything: bool = False
) -> Built:
    settings, chunks = repository.settings(), repository.chunks()
    if chunks.findings:
        # An unreadable chunk would be published as withdrawn.
        raise chunks.findings[0].as_error()
    publication = public.publication(
        repository, chunks.graph, quotes=settings.site.publish_quotes, everything=everything
    )
    if pages.exists():
        shutil.rmtree(pages)
    pages.mkdir(parents=True)
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build as mkdocs_build
    from mkdocs.exceptions import MkDocsException

    warnings = logging.handlers.BufferingHandler(capacity=10_000)
    logger = logging.getLogger("mkdocs")
    logger.setLevel(logging.WARNING)
    logger.addHandler(warnings)
    try:
        config = _config(repository, docs_dir=str(pages), site_dir=str(out), site_url=url)
        name = config.site_name
        if name == _UNNAMED and settings.name:
            name, config.site_name = settings.name, str(markup.escape(settings.name))
        for path, text in generate.files(publication, name):
            (pages / path).parent.mkdir(parents=True, exist_ok=True)
            (pages / path).write_bytes(text.encode())
        if (repository.root / _OWN_FILES).is_dir():
            shutil.copytree(repository.root / _OWN_FILES, pages, dirs_exist_ok=True)
        config.plugins.on_startup(command="build", dirty=False)
        mkdocs_build(config)
        config.plugins.on_shutdown()
    except MkDocsException as error:
        cause = warnings.buffer[0].getMessage() if warnings.buffer else error
        raise FanoError(f"MkDocs stopped: {cause}", "mkdocs.yml") from None
    except jinja2.TemplateSyntaxError as error:
        raise FanoError(error.message or "", error.filename or "", error.lineno) from None
    finally:
        logger.removeHandler(warnings)
    return Built(out, len(publication.claims), len(publication.withdrawn))


def _config(repository: Repository, **overrides: Any) -> "MkDocsConfig":
    """A `mkdocs.yml` that builds some other site of the user's is left to that."""
    from mkdocs.config import load_config

    own = repository.root / "mkdocs.yml"
    return load_config(
        str(own if own.is_file() and PAGES.encode() in own.read_bytes() else _TEMPLATE),
        strict=True,
        **overrides,
    )


def _keep_out_of_git(repository: Repository, *patterns: str) -> None:
    exclude = repository.root / repository.git("rev-parse", "--git-path", "info/exclude")
    listed = exclude.read_bytes() if exclude.exists() else b""
    if missing := [pattern for pattern in patterns if pattern.encode() not in listed.splitlines()]:
        exclude.parent.mkdir(exist_ok=True)
        exclude.write_bytes(listed + "\n".join(["", *missing, ""]).encode())
