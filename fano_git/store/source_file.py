"""The file that a chunk quotes: a thread, or a document that is read as one."""

from fano_git.core.document import TREES
from fano_git.core.thread import Thread
from fano_git.store import document_file, thread_file


def parse(path: str, text: str) -> Thread:
    source = document_file.parse(text).as_thread() if path.startswith(TREES) else thread_file.parse(text)
    return source._replace(path=path)


def mark_extracted(text: str, source: Thread) -> str:
    """A thread records how far it was extracted. A document is extracted whole, and records its wording."""
    if source.is_document:
        document = document_file.parse(text)
        return document_file.update(text, document._replace(extracted_as=document.stamp))
    return thread_file.update(text, source)
