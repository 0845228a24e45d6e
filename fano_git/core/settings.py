"""`knowledge/fano.yaml`. It arrives with a clone, so it names no address, key or path."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

FORMAT = 1
Caseless = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Provider = Literal["openai", "ollama", "llamacpp", "mlx", "compatible"]
NodeStrategy = Literal["document-structure", "page", "toc", "ai-assisted"]
EmbeddingStrategy = Literal["recursive", "fixed-512", "fixed-1024", "semantic", "proposition"]
NuggetName = Literal[
    "global_map_scan",
    "assess_vector_candidates",
    "assess_neighborhood",
    "generate_gist",
    "generate_title",
    "propose_placement",
    "ai_split",
    "oracle_ask",
    "oracle_chat",
    "answer_gist",
    "turn_gist",
    "analyze_tree_structure",
    "extract_insights",
]
ModelName = Annotated[str, Field(pattern=r"^[\w@][\w.:/@+-]*$", max_length=200)]
Name = Annotated[str, Field(pattern=r"\w", max_length=200)]
# A list may also be typed as `a, b`, or as one bare item.
Listed = BeforeValidator(lambda value: re.split(r"\s*,\s*", value) if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Chunking(Section):
    mode: Annotated[Literal["atomic", "monolithic", "neutral"], Caseless] = "atomic"
    min_confidence_to_keep: Annotated[Literal["high", "medium", "low"], Caseless] = "low"
    max_insights_per_thread: int = Field(default=10, ge=1)
    node_strategy: Annotated[NodeStrategy, Caseless] = "document-structure"
    embedding_strategy: Annotated[EmbeddingStrategy, Caseless] = "recursive"
    multi_chunk_embeddings: bool = True
    embedding_chunk_tokens: int = Field(default=64, ge=16, le=8192)
    embedding_overlap_tokens: int = Field(default=50, ge=0)


class Dependencies(Section):
    semantic_match_threshold: float = Field(default=0.7, ge=0, le=1)
    max_blessed_in_prompt: int = Field(default=20, ge=0)
    warn_on_unresolved: bool = True


class Service(Section):
    provider: Annotated[Provider | None, Caseless] = None
    model: ModelName | None = None
    timeout: float = Field(default=300, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=10)

    @model_validator(mode="after")
    def _names_both_or_neither(self) -> Self:
        if (self.provider is None) != (self.model is None):
            raise ValueError("set both `provider` and `model`, or neither")
        return self


class Embedding(Service):
    context_tokens: int = Field(default=512, ge=64, le=100_000)


class Llm(Service):
    basic_model: ModelName | None = None
    expert_model: ModelName | None = None
    prompts: dict[NuggetName, str] = {}
    context_tokens: int = Field(default=4096, ge=2048, le=2_000_000)
    max_output_tokens: int | None = Field(default=None, ge=16, le=200_000)
    concurrency: int = Field(default=2, ge=1, le=32)

    @property
    def reserved_tokens(self) -> int:
        """The part of the context that is kept for the reply."""
        return min(self.max_output_tokens or 4096, self.context_tokens * 3 // 8)

    @property
    def reply_tokens(self) -> int:
        """OpenAI's reasoning models think out of this allowance too, and their context is never the limit."""
        return self.max_output_tokens or (16_000 if self.provider == "openai" else self.reserved_tokens)


class Ingestion(Section):
    split_threshold: int = Field(default=2000, ge=1)
    max_depth: int = Field(default=3, ge=1, le=8)
    chunk_overlap: int = Field(default=100, ge=0)
    max_folder_size: int = Field(default=50, ge=2, le=1000)


class Retrieval(Section):
    max_model_calls: int = Field(default=8, ge=0, le=100)


class SeedFolder(Section):
    title: Name
    gist: str = ""
    children: Annotated[tuple["SeedFolder", ...], Listed] = ()

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_bare_title(cls, value: object) -> object:
        return {"title": value} if isinstance(value, str) else value


class Dogma(Section):
    forbidden_concepts: Annotated[tuple[Name, ...], Listed] = ()
    required_context: Annotated[tuple[Name, ...], Listed] = ()


class Tree(Section):
    id: Annotated[str, Caseless]
    name: str | None = None
    organizing_principle: str = "Documents, by subject."
    seed_folders: Annotated[tuple[SeedFolder, ...], Listed] = ()
    dogma: Dogma = Field(default_factory=Dogma)

    @model_validator(mode="after")
    def _id_names_a_directory(self) -> Self:
        if not re.fullmatch(r"[a-z\d][a-z\d_-]{0,39}", self.id, re.ASCII):
            raise ValueError("an `id` is a directory's name: up to 40 letters, digits, `_` and `-`")
        return self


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
    embedding: Embedding = Field(default_factory=Embedding)
    trees: tuple[Tree, ...] = ()
    ingestion: Ingestion = Field(default_factory=Ingestion)
    retrieval: Retrieval = Field(default_factory=Retrieval)
    github: GitHub = Field(default_factory=GitHub)
    site: Site = Field(default_factory=Site)

    @field_validator("trees")
    @classmethod
    def _ids_differ(cls, trees: tuple[Tree, ...]) -> tuple[Tree, ...]:
        if len({tree.id for tree in trees}) < len(trees):
            raise ValueError("two trees have the same `id`")
        return trees

    def tree(self, name: str) -> Tree:
        """A directory that the settings do not name is a tree with no principle or dogma of its own."""
        return next((tree for tree in self.trees if tree.id == name), None) or Tree.model_construct(id=name)


def nearest_key(unknown: str) -> str:
    """The known setting, with its section, that is most like the unknown one."""
    known, unknown = list(_keys(Settings, "")), re.sub(r"\.\d+", "", unknown)
    misplaced = [key for key in known if key.rpartition(".")[2] == unknown.rpartition(".")[2]]
    return get_close_matches(unknown, misplaced or known, n=1, cutoff=0)[0]


def _keys(section: object, prefix: str) -> Iterator[str]:
    for name, field in getattr(section, "model_fields", {}).items():
        yield prefix + name
        for inner in (field.annotation, *get_args(field.annotation)):
            yield from _keys(inner, f"{prefix}{name}.") if inner is not section else ()
