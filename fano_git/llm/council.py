"""The basic, smart and expert models, and the one way in which a task is put to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from fano_git.core.errors import FanoError
from fano_git.core.secrets import redact
from fano_git.core.settings import Llm, NuggetName
from fano_git.llm import budget, repair
from fano_git.llm.endpoint import Ask, Endpoint
from fano_git.llm.failures import NoSchemaSupport, WrongShape
from fano_git.llm.repair import Shape
from fano_git.store.repository import SETTINGS, Repository

if TYPE_CHECKING:
    from fano_git.llm.client import Client

Tier = Literal["basic", "smart", "expert"]

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|\{(\w+)\}")
LONGEST_PROMPT = 16_000  # past this, models overlook the middle of a text


@dataclass(frozen=True)
class Nugget:
    """One task. Its prompt has a `{placeholder}` for each input, and `needs` names those it must keep."""

    name: NuggetName
    tier: Tier
    needs: str
    prompt: str


class Council:
    def __init__(self, repository: Repository, settings: Llm, ask: Ask | None) -> None:
        self._repository, self.settings, self._ask = repository, settings, ask
        self._clients: dict[str | None, Client] = {}
        self.takes_schemas = settings.provider != "mlx"  # its server ignores them

    def client(self, tier: Tier) -> "Client":
        from fano_git.llm.client import connect

        model = self._model(tier)
        if model.model not in self._clients:
            self._clients[model.model] = connect(self._repository, model, self._ask)
        return self._clients[model.model]

    def connect(self) -> None:
        """Ask for any consent now, before threads that could each ask."""
        for tier in ("basic", "smart"):
            self.client(tier)

    def reconnect(self) -> None:
        """Forget failures, which a client otherwise repeats without trying."""
        self._clients.clear()

    def require_consent(self, other: Repository) -> None:
        """Leave to send one repository's text is no leave to send another's."""
        for tier in ("basic", "smart"):
            Endpoint.of(self._model(tier)).require_consent(other, self._ask)

    def room(self, nugget: Nugget, *fixed: str) -> int:
        """The tokens left for the rest of a task's input."""
        context = min(LONGEST_PROMPT, self.settings.context_tokens - self.settings.reserved_tokens)
        return context - budget.tokens(" ".join([template(nugget, self.settings), *fixed]))

    def text(self, nugget: Nugget, **inputs: str) -> str:
        client = self.client(nugget.tier)
        return client.text(prompt(nugget, self.settings, **inputs), self.settings.reply_tokens)

    def stream(self, nugget: Nugget, **inputs: str) -> Iterator[str]:
        client = self.client(nugget.tier)
        return client.stream(prompt(nugget, self.settings, **inputs), self.settings.reply_tokens)

    def with_schema(self, nugget: Nugget, shape: type[Shape], **inputs: str) -> Shape | None:
        """None if the server takes no schemas."""
        if self.takes_schemas:
            try:
                asked = prompt(nugget, self.settings, **inputs)
                return self.client(nugget.tier).structured(asked, shape, self.settings.reply_tokens)
            except NoSchemaSupport:
                self.takes_schemas = False
        return None

    def json(self, nugget: Nugget, shape: type[Shape], **inputs: str) -> Shape:
        try:
            if answer := self.with_schema(nugget, shape, **inputs):
                return answer
            reply = self.text(nugget, **inputs)
        except WrongShape as error:
            reply = error.reply
        try:
            return repair.read_json(reply, shape)
        except (ValueError, RecursionError):
            raise WrongShape(reply) from None

    def _model(self, tier: Tier) -> Llm:
        named = {"basic": self.settings.basic_model, "expert": self.settings.expert_model}.get(tier)
        return self.settings.model_copy(update={"model": named}) if named else self.settings


def template(nugget: Nugget, settings: Llm) -> str:
    chosen = settings.prompts.get(nugget.name, nugget.prompt)
    present = {double or single for double, single in _PLACEHOLDER.findall(chosen)}
    if missing := [name for name in nugget.needs.split() if name not in present]:
        raise FanoError(
            f"`llm.prompts.{nugget.name}` has no {{{missing[0]}}}. Add it to the prompt.", SETTINGS
        )
    return chosen


def prompt(nugget: Nugget, settings: Llm, **inputs: str) -> str:
    """Filled in one pass, so braces in an input stay as they are. A file may have gained a secret by hand."""
    return _PLACEHOLDER.sub(
        lambda match: redact(inputs.get(match[1] or match[2], match[0])), template(nugget, settings)
    )
