"""Reading a document of any kind as Markdown, and finding the documents in a folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from identify.identify import tags_from_filename

from fano_git.core.document import paged
from fano_git.core.errors import FanoError
from fano_git.core.gists import TITLE_CHARACTERS, stated_title
from fano_git.core.markdown import fenced
from fano_git.core.secrets import sanitised
from fano_git.core.text import COLOUR_CODE, shorten
from fano_git.readers import html
from fano_git.store import document_file, fields, files, front_matter
from fano_git.store.git import Git

MAX_PDF_BYTES = 1_000_000_000
MAX_TEXT_BYTES = 20_000_000

_MARKDOWN = {"markdown", "mdx", "myst"}
_PROSE = {"plain-text", "rst", "asciidoc", "tex", "org"}
# Data is taken only when it is named: a folder of notes may also hold an export, or a key.
_DATA = {"json", "jsonl", "csv", "tsv", "svg", "pem", "xml", "dotenv", "ini"}
_PACKED = {".docx", ".odt", ".pptx", ".xlsx", ".epub"}
_OTHER_SUFFIXES = {
    ".htm": "html",
    ".xhtml": "html",
    ".markdown": "markdown",
    ".rmd": "markdown",
    ".qmd": "markdown",
    ".text": "plain-text",
    ".org": "org",
}


class Content(NamedTuple):
    text: str
    title: str = ""  # if the source states one
    tags: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Empty(FanoError):
    pass


def require_readable(path: Path) -> None:
    if not path.is_file():
        raise FanoError("this is not a file." if path.exists() else "no such file or folder.")
    limit = MAX_PDF_BYTES if is_pdf(path) else MAX_TEXT_BYTES
    if path.stat().st_size > limit:
        raise FanoError(f"a file of this kind is limited to {limit // 10**6:,} MB. Split it.")


def read(path: Path) -> Content:
    """With secrets redacted."""
    kinds = _kinds(path)
    if is_pdf(path):
        from fano_git.readers import pdf

        title, pages, scanned = pdf.read(path)
        listed = shorten(", ".join(map(str, scanned)), 60)
        warnings = (f"has pages that are pictures, whose words are not read: {listed}",) if scanned else ()
        found = Content(paged(pages), title, warnings=warnings)
    elif "html" in kinds:
        found = Content(*html.page(path.read_bytes()))
    elif "binary" in kinds or path.suffix.lower() in _PACKED:
        raise FanoError(
            f"fano does not read {path.suffix} files. Unpack it, or save it as PDF, HTML or text."
        )
    else:
        found = _text(files.decode(path.read_bytes()), kinds)
    text = document_file.content(sanitised(COLOUR_CODE.sub("", found.text)))
    if not text:
        raise Empty("there is no text in this file.")
    if len(text) > MAX_TEXT_BYTES:
        raise FanoError(f"a document is limited to {MAX_TEXT_BYTES:,} characters. Split it.")
    title = shorten(sanitised(found.title), TITLE_CHARACTERS) or stated_title(text)
    return Content(text, title, tuple(sanitised(tag) for tag in found.tags[:50]), found.warnings)


def is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".pdf" or file.read(5) == b"%PDF-"


def is_document(path: Path) -> bool:
    """Whether a sweep of its folder takes the file."""
    kinds = _kinds(path)
    return bool(kinds & {"pdf", "text"}) and not kinds & _DATA and path.suffix != ".lock"


def sweep(folder: Path, git_dir: Path) -> Iterator[Path]:
    """The files that git would not ignore, without dot-files.

    Git runs on our own directory, since the settings of one that came with the folder could run a program.
    """
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    # A folder that is itself ignored was named on purpose, so the rules above it are dropped.
    relative = f"./{folder.relative_to(top)}"
    if top != folder and _git(top, top, git_dir).ask("check-ignore", "--no-index", relative):
        top = folder
    options = ["-z", "--others", "--exclude-standard"]
    if (excludes := top / ".git/info/exclude").is_file():
        options.append(f"--exclude-from={excludes}")
    for name in _git(folder, top, git_dir).records("ls-files", *options):
        if "/." in f"/{name}":
            continue
        if name.endswith("/"):  # a repository of its own, which git does not look into
            yield from sweep(folder / name, git_dir)
        else:
            yield folder / name


def _git(folder: Path, top: Path, git_dir: Path) -> Git:
    places = {"GIT_DIR": git_dir, "GIT_WORK_TREE": top, "GIT_INDEX_FILE": git_dir / "fano" / "no-index"}
    return Git(folder, {"GIT_LITERAL_PATHSPECS": "0"} | {name: str(place) for name, place in places.items()})


def _kinds(path: Path) -> set[str]:
    suffix = path.suffix.lower()
    return {"text", _OTHER_SUFFIXES[suffix]} if suffix in _OTHER_SUFFIXES else tags_from_filename(path.name)


def _text(text: str, kinds: set[str]) -> Content:
    if "\0" in text:
        raise FanoError(files.NOT_TEXT)
    if kinds & _MARKDOWN:
        return _markdown(text)
    language = min(kinds - {"text"}, default=None)
    if language and not kinds & _PROSE:
        return Content(fenced(text.strip("\n").replace("\f", ""), language) if text.strip() else "")
    # A form feed ends a page, in old manuals and in what pdftotext writes.
    return Content(paged([page.strip("\n") for page in text.rstrip().split("\f")]) if "\f" in text else text)


def _markdown(text: str) -> Content:
    """The source's own front-matter gives a title and tags. If it says more, it is kept as a code block."""
    parts = front_matter.split(text)
    if not parts or not re.match(r"\s*[\w-]+ *:", parts[1]):
        return Content(text)
    start, yaml_text, body = parts
    above = text[:start].rstrip().rstrip("-")
    as_code = f"{fenced(yaml_text.strip(), 'yaml')}\n"
    try:
        file = front_matter.parse(text)
        said = fields.read_fields({"title": fields.text, "tags": fields.CHUNK_FIELDS["tags"]}, file.value)
    except FanoError:
        return Content(above + as_code + body)
    nothing_else = file.nodes.keys() <= {"title", "tags"} or file.nodes.keys() >= {"id", "sha256"}
    kept = "" if nothing_else else as_code
    return Content(above + kept + body, **said)
