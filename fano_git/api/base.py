"""What every part of the API shares."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fano_git.core.progress import Progress, quietly
from fano_git.store.repository import Repository

if TYPE_CHECKING:
    from fano_git.answer.search import Searcher
    from fano_git.core.settings import Settings
    from fano_git.index.sidecar import Index
    from fano_git.llm.council import Council
    from fano_git.trees.ingesting import Ingester


class Base:
    def __init__(
        self,
        folder: Path | str = ".",
        *,
        ask: Callable[[str], bool] | None = None,
        progress: Progress = quietly,
    ) -> None:
        self._repository = Repository(Path(folder))
        self._ask, self._progress = ask, progress
        self._searchers: dict[Path, Searcher] = {}
        self.root = self._repository.root

    def _check_settings(self) -> None:
        """For a change that needs no setting: a repository of a newer format must not be written to."""
        self._repository.settings()

    def _index(self, settings: Settings | None = None) -> Index:
        from fano_git.index.sidecar import Index

        return Index(self._repository, settings or self._repository.settings(), self._ask, self._progress)

    def _council(self, settings: Settings, offline: bool) -> Council | None:
        if offline or not settings.llm.provider:
            return None
        from fano_git.llm.council import Council

        return Council(self._repository, settings.llm, self._ask)

    def _ingester(self, repository: Repository, settings: Settings, offline: bool) -> Ingester:
        from fano_git.trees.ingesting import Ingester

        index, council = partial(self._index, settings), self._council(settings, offline)
        return Ingester(repository, settings, index, council, self._progress)
