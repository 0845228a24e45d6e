"""The one model client, for OpenAI and every server that speaks its protocol."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from fano_git.core.errors import FanoError
from fano_git.core.secrets import redact
from fano_git.core.settings import Service
from fano_git.core.text import shorten
from fano_git.llm.endpoint import Ask, Endpoint
from fano_git.llm.failures import CutOff, ModelError, NoSchemaSupport, PoorReply, WrongShape
from fano_git.llm.repair import Shape
from fano_git.readers.cleaning import without_thinking
from fano_git.store.repository import Repository

_EMBEDDING_BATCH = 128
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)|\A.*</think>", re.DOTALL)
_SMALLEST_CONTEXT = 500


def connect(repository: Repository, service: Service, ask: Ask | None) -> "Client":
    """The way to a client for the repository's text: it cannot be had without the user's consent."""
    endpoint = Endpoint.of(service)
    endpoint.require_consent(repository, ask)
    return Client(endpoint, service)


class Client:
    def __init__(self, endpoint: Endpoint, service: Service) -> None:
        if endpoint.provider == "openai" and not endpoint.key:
            raise FanoError(f"the settings name openai, and {endpoint.key_variable} is not set.")
        self.endpoint = endpoint
        self.name = f"{endpoint.provider}/{endpoint.model}"
        self._cap_parameter = "max_completion_tokens" if endpoint.provider == "openai" else "max_tokens"
        self._temperature: dict[str, float] = {"temperature": 0}
        self._hopeless: ModelError | None = None
        self.last_prompt = self.last_reply = ""  # for diagnostics
        self._api = openai.OpenAI(
            base_url=endpoint.address,
            api_key=endpoint.key or "none",
            timeout=service.timeout,
            max_retries=service.retries,
            # A proxy must not see what was meant to stay on this machine, nor a redirect take it elsewhere.
            http_client=openai.DefaultHttpxClient(
                trust_env=not endpoint.on_this_machine, follow_redirects=False
            ),
        )

    def ping(self) -> None:
        """Any completion will do, even one that a reasoning model cuts short."""
        with suppress(CutOff):
            self.text("Reply with the word OK.", max_tokens=16)

    def text(self, prompt: str, max_tokens: int) -> str:
        completion = self._complete([{"role": "user", "content": prompt}], max_tokens)
        return completion.choices[0].message.content or ""

    def stream(self, prompt: str, max_tokens: int) -> Iterator[str]:
        """All of the reply so far, each time there is more. It shrinks if part proves to be thinking."""
        messages = [{"role": "user", "content": prompt}]
        options = {"stream": True, "stream_options": {"include_usage": True}}
        whole = visible = ""
        ending, read, refused = None, 0, False
        with self._explained(), self._request(messages, max_tokens, options) as events:
            for event in events:
                read = (event.usage and event.usage.prompt_tokens) or read
                for choice in event.choices or []:
                    ending = choice.finish_reason or ending
                    refused = refused or bool(choice.delta and choice.delta.refusal)
                    whole += (choice.delta and choice.delta.content) or ""
                    self.last_reply = whole
                # The halves of an emoji can come in separate events.
                joined = whole.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
                visible = _THINKING.sub("", without_thinking(joined)).lstrip()
                # What may be the start of a tag waits for the rest of it.
                yield visible if ending else re.sub(r"</?\w*$", "", visible)
        if not ending:
            raise ModelError(f"{self.name} stopped before the end of its reply, or cannot stream one.")
        self._require_whole(messages, read, "content_filter" if refused else ending, max_tokens)
        if not visible:
            raise WrongShape(whole)

    def structured(self, prompt: str, shape: type[Shape], max_tokens: int) -> Shape:
        import instructor
        from instructor.core import InstructorRetryException

        logging.getLogger("instructor").setLevel(logging.CRITICAL)
        replies: list[ChatCompletion] = []

        def complete(messages: list[Any], **options: Any) -> ChatCompletion:
            replies.append(self._complete(messages, max_tokens, response_format=options["response_format"]))
            return replies[-1]

        create = instructor.patch(create=complete, mode=instructor.Mode.JSON_SCHEMA)
        try:
            return create(response_model=shape, messages=[{"role": "user", "content": prompt}], max_retries=0)
        except InstructorRetryException as error:
            if isinstance(error.__cause__, ModelError):
                raise error.__cause__ from None
            if not replies:
                raise
            raise WrongShape(replies[-1].choices[0].message.content or "") from None

    def embed(self, texts: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        for start in range(0, len(texts), _EMBEDDING_BATCH):
            batch = [text[:6000] or " " for text in texts[start : start + _EMBEDDING_BATCH]]
            with self._explained():
                reply = self._api.embeddings.create(
                    model=self.endpoint.model, input=batch, encoding_format="float"
                )
            rows = sorted(getattr(reply, "data", None) or [], key=lambda row: row.index or 0)
            if len(rows) != len(batch) or not all(any(row.embedding) for row in rows):
                raise ModelError(f"{self.name} did not return a vector for each text.")
            vectors += [row.embedding for row in rows]
        return vectors

    def _complete(self, messages: list[Any], max_tokens: int, **options: Any) -> ChatCompletion:
        with self._explained():
            completion: ChatCompletion = self._request(messages, max_tokens, options)
        if error := getattr(completion, "error", None):
            raise ModelError(f"{self.name} answered: {self._quoted(error)}.")
        if not _has_message(completion):
            raise ModelError(f"{self.name} sent something other than a chat completion. Check its address.")
        choice = completion.choices[0]
        self.last_reply = choice.message.content or ""
        ending = "content_filter" if choice.message.refusal else choice.finish_reason
        read = (completion.usage and completion.usage.prompt_tokens) or 0
        self._require_whole(messages, read, ending, max_tokens)
        choice.message.content = without_thinking(choice.message.content or "").strip()
        return completion

    def _require_whole(self, messages: list[Any], read: int, ending: str, max_tokens: int) -> None:
        if self._was_truncated(messages, read):
            raise ModelError(
                f"the server read only {read} tokens of the prompt. Lower "
                "`llm.context_tokens`, or enlarge the model's context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
        if ending == "length":
            raise CutOff(f"the reply was cut off at {max_tokens} tokens. Raise `llm.max_output_tokens`.")
        if ending == "content_filter":
            raise PoorReply(f"{self.name} refused to answer.")

    def _was_truncated(self, messages: list[Any], read: int) -> bool:
        """Ollama drops the start of an over-long prompt and reports no error, only how much it read."""
        words = sum(len(re.findall(r"[^\W\d_]+|[.,]", message["content"])) for message in messages)
        filled_its_context = self.endpoint.provider == "ollama" and read.bit_count() == 1 and read >= 2048
        return filled_its_context or _SMALLEST_CONTEXT <= read < words

    def _request(self, messages: list[Any], max_tokens: int, options: dict[str, Any]) -> Any:
        """Servers differ in what they accept, and their refusal says more than a model's name does."""
        refused: set[str] = set()
        self.last_prompt = messages[-1]["content"]
        while True:
            tuning: dict[str, Any] = {self._cap_parameter: max_tokens, **self._temperature}
            try:
                return self._api.chat.completions.create(
                    model=self.endpoint.model, messages=messages, **tuning, **options
                )
            except openai.APIStatusError as error:
                complaint = f"{error.param} {error.message}"
                if error.status_code not in (400, 422, 500, 501):
                    raise
                if "response_format" in options and re.search(
                    "response_format|schema|grammar|structured", complaint, re.IGNORECASE
                ):
                    raise NoSchemaSupport(error.message) from None
                parameter = error.param or next((name for name in tuning if name in complaint), None)
                if parameter not in tuning or parameter in refused:
                    raise
                refused.add(parameter)
                if parameter == "temperature":
                    self._temperature = {}
                else:
                    self._cap_parameter = ({"max_tokens", "max_completion_tokens"} - {parameter}).pop()

    def _quoted(self, error: object) -> str:
        """A server's complaint, which may repeat the key."""
        said = str((error.get("message") if isinstance(error, dict) else error) or "no reason given")
        return shorten(redact(said.replace(self.endpoint.key or "\0", "[key]")), 200).rstrip(".")

    def _key_advice(self) -> str:
        beside = "" if self.endpoint.paired or self.endpoint.key else ", and set its BASE_URL variable too"
        return f" Check {self.endpoint.key_variable}{beside}."

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Errors in the user's terms. One that would only recur fails later requests without sending them."""
        if self._hopeless:
            raise self._hopeless
        try:
            yield
        except openai.APITimeoutError:
            raise ModelError(
                f"{self.name} timed out. Raise `timeout` in its settings, or try again."
            ) from None
        except openai.APIConnectionError:
            self._hopeless = ModelError(f"cannot reach {self.name} at {self.endpoint.host}. Is it running?")
            raise self._hopeless from None
        except openai.APIStatusError as error:
            advice = self._key_advice() if error.status_code in (401, 403) else ""
            said = self._quoted(error.body)
            failure = ModelError(f"{self.name} answered {error.status_code}: {said}.{advice}")
            if error.status_code in (401, 403, 404) or error.code == "insufficient_quota":
                self._hopeless = failure
            raise failure from None
        except openai.APIError as error:
            raise ModelError(f"{self.name} answered: {self._quoted(error.body or error.message)}.") from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError) as error:
            raise ModelError(
                f"{self.name} sent a reply that cannot be read ({type(error).__name__})."
            ) from None


def _has_message(completion: object) -> bool:
    """The library does not validate a reply, so any part of it may be missing."""
    choice = next(iter(getattr(completion, "choices", None) or []), None)
    message: Any = getattr(choice, "message", None)
    return hasattr(message, "content") and isinstance(message.content, str | None)
