"""The one quality gate, which every extractor's proposals pass through."""

from collections.abc import Iterable

from fano_git.core import atomicity
from fano_git.core.chunk import CONFIDENCES, RATING_NAMES, Chunk, new_id, quoted_passages
from fano_git.core.hedges import hedge_in
from fano_git.core.settings import Chunking
from fano_git.core.text import gist, normalise, shorten
from fano_git.core.wording import disagreement, wording
from fano_git.extract import english, evidence
from fano_git.extract.proposal import Dropped, Proposal
from fano_git.extract.restating import restated
from fano_git.extract.source import Source


class Gate:
    def __init__(self, settings: Chunking, existing: Iterable[Chunk]) -> None:
        self._settings = settings
        self._known: dict[str, Chunk] = {}
        self.remember(existing)

    def remember(self, chunks: Iterable[Chunk]) -> None:
        for chunk in chunks:
            self._known[chunk.id] = chunk
            for merged in chunk.merged_from:
                self._known[merged.id] = self._known[gist(merged.insight)] = chunk
            # A monolithic chunk is its insights, one to a paragraph.
            for text in {chunk.insight, *(chunk.insight.split("\n\n") if chunk.monolithic else ())}:
                self._known[gist(text)] = chunk

    def admit(self, proposals: list[Proposal], source: Source) -> tuple[list[Proposal], list[Dropped]]:
        """Of proposals given best first, those that may become chunks, and the rest with their reasons."""
        cap = self._settings.max_insights_per_thread
        kept: dict[str, Proposal] = {}
        dropped = []
        # What this text gave before counts towards the cap, or each `--redo` would dig a layer deeper.
        given_before: set[str] = set()
        for proposal in proposals:
            key = gist(proposal.insight)
            verdict: Proposal | str
            # A chunk that a reviewer has reworded is known by its id.
            if twin := self._known.get(key) or self._known.get(new_id(source.thread.id, proposal.insight)):
                verdict = f"repeats {twin.id} ({RATING_NAMES[twin.rating]})"
                if (
                    twin.source_thread_id == source.thread.id
                    and max(twin.source_exchange_indices, default=0) >= source.start
                ):
                    given_before.add(key)
            elif key in kept:
                verdict = "repeats another insight of this thread"
            elif self._settings.mode == "neutral":
                verdict = proposal
            elif len(kept) + len(given_before) >= cap:
                verdict = f"over the cap of {cap} (`max_insights_per_thread`)"
            else:
                verdict = self._fault(proposal) or _grounded(proposal, source)
            if isinstance(verdict, Proposal) and (cited := restated(verdict, source.thread)):
                verdict = f"restates {cited}, which the answer cites"
            if isinstance(verdict, str):
                dropped.append(Dropped(source.thread.id, proposal.insight, verdict))
            else:
                kept[key] = verdict
        return list(kept.values()), dropped

    def _fault(self, proposal: Proposal) -> str | None:
        least = self._settings.min_confidence_to_keep
        if not any(map(str.isalnum, proposal.insight)):
            return "empty"
        if self._settings.mode == "atomic" and (fault := atomicity.fault(proposal.insight)):
            return f"not atomic: {fault}"
        if hedge := hedge_in(proposal.insight):
            return f'hedged: "{hedge}"'
        if (pronoun := english.PRONOUN.match(proposal.insight)) and not proposal.dependencies:
            return f'"{pronoun[0]}" refers to something that it does not name'
        if CONFIDENCES.index(proposal.confidence) > CONFIDENCES.index(least):
            return f"{proposal.confidence} confidence, and `min_confidence_to_keep` is {least}"
        return None


def _grounded(proposal: Proposal, source: Source) -> Proposal | str:
    supported = evidence.supported(proposal, source)
    if supported is None:
        return "no passage of the source supports it"
    return attack_on(supported.insight, supported.quote, supported.exchanges, source) or supported


def attack_on(insight: str, quote: str, exchanges: tuple[int, ...], source: Source) -> str | None:
    """The objection that a claim has not heeded, if there is one."""
    quoted = quoted_passages(quote)
    for objection in source.objections:
        targets = [normalise(target.text) for target in objection.targets] + [
            normalise(target.quote) for target in objection.targets
        ]
        hits = [any(part in target or target in part for target in targets) for part in quoted]
        # A claim that also quotes the objection or its sequel, or that denies the target, has heeded it.
        heeded = not all(hits) and max(exchanges, default=0) >= objection.attack.exchange
        if any(hits) and not heeded and not disagreement(wording(insight), wording(targets[0]), order=False):
            return f'attacked in exchange {objection.attack.exchange}: "{shorten(objection.words, 200)}"'
    return None
