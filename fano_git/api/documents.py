"""The API's documents and trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fano_git.api.base import Base
from fano_git.core.errors import NotFound

if TYPE_CHECKING:
    from fano_git.core.library import Library
    from fano_git.core.outline import Node, Resolution
    from fano_git.core.settings import NodeStrategy
    from fano_git.store.repository import Repository
    from fano_git.trees.arranging import Rearranged
    from fano_git.trees.auditing import Audit
    from fano_git.trees.ingesting import Ingest


class Documents(Base):
    def ingest(
        self,
        paths: Sequence[Path | str],
        *,
        tree: str | None = None,
        folder: str | None = None,
        split: NodeStrategy | None = None,
        editable: bool = False,
        new: bool = False,
        offline: bool = False,
        pull_request: bool = False,
        approve: Callable[[Ingest], bool] = lambda plan: True,
    ) -> Ingest:
        """Store files and folders as documents, in one commit. Nothing is stored unless `approve` agrees."""
        from fano_git.trees.ingesting import Destination

        def run(repository: Repository) -> Ingest:
            settings = repository.settings()
            if split:
                chunking = settings.chunking.model_copy(update={"node_strategy": split})
                settings = settings.model_copy(update={"chunking": chunking})
            ingester = self._ingester(repository, settings, offline)
            return ingester.run(map(Path, paths), Destination(tree, folder, editable, new), approve)

        if not pull_request:
            return run(self._repository)
        from fano_git.github import ingesting

        return ingesting.propose(self._repository, run)

    def library(self) -> Library:
        """Every folder and document, without the text, and the files that could not be read."""
        return self._repository.library()

    def browse(
        self, node: str | None = None, *, resolution: Resolution = "L1", depth: int | None = None
    ) -> list[Node]:
        """A folder, document or fragment, or every tree, and what is under it, in reading order."""
        from fano_git.core.outline import Outline

        library = self.library()
        outline = Outline(library, self._repository.document)
        try:
            tops = [outline.find(node)] if node else outline.trees()
        except NotFound as error:  # it may be in a file that cannot be read
            raise next((each.as_error() for each in library.findings), error) from None
        return [each for top in tops for each in outline.walk(top._replace(depth=0), depth, resolution)]

    def setup(self) -> Rearranged:
        """Make the trees and seed folders that the settings name."""
        from fano_git.trees import arranging

        return arranging.set_up(self._repository, self._repository.settings())

    def move(self, nodes: Sequence[str], folder: str, *, create: bool = False) -> Rearranged:
        from fano_git.trees import arranging

        return arranging.move(self._repository, self._repository.settings(), list(nodes), folder, create)

    def reset(self, tree: str | None = None, *, prune: bool = False) -> Rearranged:
        """Go back to the seed folders. Documents go to the inbox or, with `prune`, are deleted."""
        from fano_git.trees import arranging

        return arranging.reset(self._repository, self._repository.settings(), tree, prune)

    def audit(self, tree: str | None = None, *, offline: bool = False) -> Audit:
        """Find what is wrong with the trees, and keep a plan for `apply_audit`."""
        from fano_git.trees.auditing import Auditor

        settings = self._repository.settings()
        index, council = partial(self._index, settings), self._council(settings, offline)
        return Auditor(self._repository, settings, index, council, self._progress).run(tree)

    def apply_audit(
        self,
        tree: str | None = None,
        *,
        offline: bool = False,
        approve: Callable[[Audit], bool] = lambda audit: True,
    ) -> Audit:
        """Carry out, as one commit, the plan that the last audit made. If there is none, audit first."""
        from fano_git.trees import plan
        from fano_git.trees.auditing import Audit

        kept = plan.kept(self._repository, tree)
        audit = Audit(plan=kept) if kept else self.audit(tree, offline=offline)
        if approve(audit) and audit.plan:
            audit.commit = plan.carry_out(audit.plan, self._repository, self._repository.settings())
        return audit
