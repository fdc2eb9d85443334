"""What the agents know of a model: ask it something, get a checked answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from msgspec import Struct

T = TypeVar("T")


class Request(Struct, frozen=True, kw_only=True):
    """`system` is what a campaign's steps share, so providers can cache it; `prompt` is this step's own."""

    system: str
    prompt: str
    schema: Mapping[str, Any] | None = None
    # Room for the answer itself. Models that think first are given more.
    max_tokens: int = 2000


class Usage(Struct, frozen=True, kw_only=True):
    """`cost_usd` is None when any part of it is unknown."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    def __add__(self, other: Usage) -> Usage:
        known = self.cost_usd is not None and other.cost_usd is not None
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=round((self.cost_usd or 0.0) + (other.cost_usd or 0.0), 10) if known else None,
        )


class UnusableReply(ValueError):
    """Raised by a `read` function to say why a reply is no answer, so that it is not cached."""


class Model(Protocol):
    name: str
    # True for the embedded model, which needs short prompts and short answers.
    is_small: bool

    def ask(self, request: Request, read: Callable[[str], T]) -> T:
        """`read(reply)`, from the cache if this was asked before.

        The reply is cleaned of `<think>` blocks and an outer fence. With a schema it is bare JSON, but only `read`
        checks it against that schema. Raises ModelError if there is no usable reply.
        """
