"""Where a provider is, and whether text may go there. Addresses and keys come from the environment only."""

import ipaddress
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from fano_git.core.errors import FanoError
from fano_git.core.settings import Llm, Service
from fano_git.store.repository import Repository

Ask = Callable[[str], bool]

_EVERYONE = ("1", "true", "yes")
_URL = re.compile(r"https?://(?:[^/@\s]*@)?(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/\S*)?")
_ADDRESSES = {
    "openai": "https://api.openai.com/v1",
    "ollama": "http://127.0.0.1:11434/v1",
    "llamacpp": "http://127.0.0.1:8080/v1",
    "mlx": "http://127.0.0.1:8080/v1",
}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    address: str
    key_variable: str
    key: str | None = field(repr=False)
    paired: bool  # the key was set beside this address

    @classmethod
    def of(cls, service: Service) -> Self:
        provider, model = service.provider or "", service.model or ""
        prefix = "FANO_LLM" if isinstance(service, Llm) else "FANO_EMBEDDING"
        address_variable, key_variable = f"{prefix}_BASE_URL", f"{prefix}_API_KEY"
        address = os.environ.get(address_variable) or _usual_address(provider)
        if not address:
            raise FanoError(f"the provider `{provider}` has no usual address. Set {address_variable}.")
        if not _URL.fullmatch(address):
            raise FanoError(f"the address of `{provider}` is not a URL like http://127.0.0.1:8080/v1.")
        own_address = bool(os.environ.get(address_variable))
        if provider == "openai" and not os.environ.get(key_variable):
            key_variable = "OPENAI_API_KEY"
        # A cloned settings file chooses the provider, and so where a key with no address would go.
        paired = own_address != (key_variable == "OPENAI_API_KEY")
        given = paired or provider == "openai" or _allowed().intersection([provider, *_EVERYONE])
        key = os.environ.get(key_variable, "").strip() if given else ""
        return cls(provider, model, address, key_variable, key or None, paired)

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def on_this_machine(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host == "localhost"
        return address.is_loopback or address.is_unspecified

    @property
    def hosted(self) -> bool:
        """A local Ollama passes requests for its cloud models on."""
        return self.provider == "openai" or not self.on_this_machine or self.model.lower().endswith("cloud")

    def require_consent(self, repository: Repository, ask: Ask | None) -> None:
        """An answer is kept under the git directory, where no clone can bring one."""
        names = [self.provider, *_EVERYONE, *([self.host] if self.paired or not self.key else [])]
        if not self.hosted or _allowed().intersection(names):
            return
        answers, answer = repository.private / "allowed-providers", f"{self.provider} {self.host}"
        given = answers.read_text().splitlines() if answers.exists() else []
        if answer in given:
            return
        question = f"Send text from {repository.name} to {self.provider} ({self.host}) from now on?"
        if not (ask and ask(question)):
            raise FanoError(
                f"the settings name {self.provider} ({self.host}), and you have not let the text of "
                f"{repository.name} go there. "
                f"Run this on a terminal and answer yes, or set FANO_ALLOW_PROVIDER={self.provider}."
            )
        answers.parent.mkdir(exist_ok=True)
        answers.write_text("".join(f"{line}\n" for line in [*given, answer]))


def _allowed() -> set[str]:
    return set(re.split(r"[,\s]+", os.environ.get("FANO_ALLOW_PROVIDER", "").lower()))


def _usual_address(provider: str) -> str | None:
    if provider == "openai" and (address := os.environ.get("OPENAI_BASE_URL")):
        return address
    if provider == "ollama" and (host := os.environ.get("OLLAMA_HOST", "").rstrip("/")):
        port = "" if "://" in host or re.search(r":\d+$", host) else ":11434"
        return f"{'' if '://' in host else 'http://'}{host}{port}/v1"
    return _ADDRESSES.get(provider)
