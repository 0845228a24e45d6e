"""`knowledge/fano.yaml`. It arrives with a clone, so it names no address, key or path."""

from difflib import get_close_matches
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

FORMAT = 1
Caseless = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Provider = Literal["openai", "ollama", "llamacpp", "mlx", "compatible"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Chunking(Section):
    mode: Annotated[Literal["atomic", "monolithic", "neutral"], Caseless] = "atomic"
    min_confidence_to_keep: Annotated[Literal["high", "medium", "low"], Caseless] = "low"
    max_insights_per_thread: int = Field(default=10, ge=1)


class Dependencies(Section):
    semantic_match_threshold: float = Field(default=0.7, ge=0, le=1)
    max_blessed_in_prompt: int = Field(default=20, ge=0)
    warn_on_unresolved: bool = True


class Service(Section):
    provider: Annotated[Provider | None, Caseless] = None
    model: str | None = Field(default=None, pattern=r"^[\w@][\w.:/@+-]*$", max_length=200)
    timeout: float = Field(default=300, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=10)

    @model_validator(mode="after")
    def _names_both_or_neither(self) -> Self:
        if (self.provider is None) != (self.model is None):
            raise ValueError("set both `provider` and `model`, or neither")
        return self


class Llm(Service):
    context_tokens: int = Field(default=4096, ge=2048, le=2_000_000)
    max_output_tokens: int | None = Field(default=None, ge=16, le=200_000)
    concurrency: int = Field(default=2, ge=1, le=32)


class Site(Section):
    publish_quotes: bool = False


class GitHub(Section):
    max_chunks_per_pull_request: int = Field(default=50, ge=1, le=200)
    max_open_pull_requests: int = Field(default=5, ge=1)


class Settings(Section):
    format: int = Field(default=FORMAT, ge=1)
    id: str | None = None
    name: str | None = None
    chunking: Chunking = Field(default_factory=Chunking)
    dependencies: Dependencies = Field(default_factory=Dependencies)
    llm: Llm = Field(default_factory=Llm)
    embedding: Service = Field(default_factory=Service)
    github: GitHub = Field(default_factory=GitHub)
    site: Site = Field(default_factory=Site)


def nearest_key(unknown: str) -> str:
    """The known setting, with its section, that is most like the unknown one."""
    known = list(Settings.model_fields)
    for name, field in Settings.model_fields.items():
        known += [f"{name}.{key}" for key in getattr(field.annotation, "model_fields", ())]
    misplaced = [key for key in known if key.rpartition(".")[2] == unknown.rpartition(".")[2]]
    return get_close_matches(unknown, misplaced or known, n=1, cutoff=0)[0]
