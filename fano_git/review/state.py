"""The repository at one moment: on disk, staged, or in a commit."""

from contextlib import suppress
from functools import cached_property
from typing import Self

from fano_git.core.chunk import Chunk
from fano_git.core.errors import FanoError
from fano_git.store import files, front_matter, history, snapshot
from fano_git.store.repository import Contents, Repository


class State(Contents):
    @classmethod
    def on_disk(cls, repository: Repository) -> Self:
        return cls(repository, repository.now().files)

    @classmethod
    def staged(cls, repository: Repository) -> Self:
        return cls(repository, snapshot.staged(repository.git, snapshot.FOLDER))

    @classmethod
    def at(cls, repository: Repository, commit: str) -> Self:
        return cls(repository, snapshot.committed(repository.git, commit, snapshot.FOLDER))

    @classmethod
    def committed(cls, repository: Repository) -> list[Self]:
        """HEAD, and during a merge the other side."""
        return [cls.at(repository, commit) for commit in history.parents(repository)]

    @classmethod
    def at_fork(cls, repository: Repository, base: str) -> Self:
        """Where this branch left `base`."""
        commit = repository.git.commit_id(base)
        if not commit or not (fork := repository.git.ask("merge-base", commit, "HEAD")):
            raise FanoError(f"{base!r} is not a commit that shares history with this one. Fetch it, in full.")
        return cls.at(repository, fork)

    @cached_property
    def missing(self) -> set[str]:
        """The ids that chunks rest on and that no file has."""
        graph = self.chunks.graph
        return (
            graph.dependents.keys()
            - graph.chunks.keys()
            - graph.keepers.keys()
            - {*self.chunks.unreadable.values()}
        )

    def deleted(self, earlier: list["State"]) -> dict[str, str]:
        """The last text of each missing chunk that once existed."""
        recent = (state.chunks.graph.chunks.get(name) for name in self.missing for state in reversed(earlier))
        found = {chunk.id: chunk.insight for chunk in recent if chunk}
        return history.last_texts(self.repository, self.missing - found.keys()) | found

    def texts(self, paths: list[str]) -> dict[str, str]:
        return dict(zip(paths, map(files.decode_exactly, self.files.read(paths)), strict=True))

    def lines(self, places: list[tuple[str, str]]) -> list[int]:
        """The line of each key in each file. The key "" is the claim."""
        parsed = {}
        for path, text in self.texts(sorted({path for path, _ in places})).items():
            with suppress(FanoError):  # it changed on disk since it was listed
                parsed[path] = front_matter.parse(text)

        def line(path: str, key: str) -> int:
            if path not in parsed:
                return 1
            return parsed[path].line(key) if key else parsed[path].body_line

        return [line(path, key) for path, key in places]


def owed_stamp(chunk: Chunk, earlier: list[State]) -> str | None:
    """The stamp that an unstamped blessed chunk needs because it is being reworded."""
    if chunk.blessed_as or not chunk.blessed:
        return None
    was = [old for state in earlier if (old := state.chunks.graph.chunks.get(chunk.id)) and old.blessed]
    if not was or any(old.insight == chunk.insight or old.stamp == chunk.stamp for old in was):
        return None
    return was[0].blessed_as or was[0].stamp
