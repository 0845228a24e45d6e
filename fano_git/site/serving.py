"""`fano site serve`: the site on loopback, rebuilt when a page is asked for after an edit."""

import tempfile
import threading
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from fano_git.core.errors import FanoError
from fano_git.site import building
from fano_git.store.repository import SETTINGS, Repository


class Preview(ThreadingHTTPServer):
    """It builds in a temporary folder, so that a private view can never be deployed by mistake."""

    def __init__(self, repository: Repository, port: int, *, everything: bool) -> None:
        self._repository, self._everything = repository, everything
        self._scratch = tempfile.TemporaryDirectory(prefix="fano-site-")
        self._built_from: object = None
        self._building = threading.Lock()
        self.refresh()
        try:
            super().__init__(
                ("127.0.0.1", port), partial(_Handler, directory=Path(self._scratch.name, "site"))
            )
        except OSError as error:
            raise FanoError(
                f"cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from None
        self.address = f"http://127.0.0.1:{self.server_port}/"

    def refresh(self) -> None:
        with self._building:
            settings = [self._repository.root / name for name in ("mkdocs.yml", SETTINGS)]
            sources = self._repository.chunks(), [path.exists() and path.read_bytes() for path in settings]
            if sources != self._built_from:
                scratch = Path(self._scratch.name)
                building.render(
                    self._repository, scratch / "pages", scratch / "site", everything=self._everything
                )
                self._built_from = sources

    def server_close(self) -> None:
        super().server_close()
        self._scratch.cleanup()


class _Handler(SimpleHTTPRequestHandler):
    server: Preview

    def send_head(self) -> BinaryIO | None:
        # A web page can point a name of its own at 127.0.0.1, and would then be allowed to read the answer.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return None
        if urlsplit(self.path).path.endswith("/"):
            try:
                self.server.refresh()
            except FanoError as error:
                self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, explain=str(error))
                return None
        return super().send_head()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass
