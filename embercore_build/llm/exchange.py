"""What passes between the gateway and whatever runs a model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from embercore_build.errors import EmbercoreError, ModelError

Ending = Literal["complete", "cut-off", "broken-off", "refused"]
FailureKind = Literal["fault", "crowded", "timeout", "unreachable"]
# How often a thread that waits for another looks whether the build was cancelled.
CANCEL_CHECK_SECONDS = 0.1


class Glimpse(Struct, frozen=True, kw_only=True):
    """A slow model's reply so far. Each call begins with one that `is_waiting`."""

    is_waiting: bool = False
    text: str = ""
    seconds_left: float | None = None


class Hooks(Struct, frozen=True, kw_only=True):
    """How to reach the person who is waiting."""

    notify: Callable[[str], None]
    confirm: Callable[[str], bool] | None
    progress: Callable[[str, int, int], None]
    glimpse: Callable[[Glimpse], None] = lambda _: None


class Reply(Struct, frozen=True, kw_only=True):
    """What came back and was billed, usable or not. Cached tokens are part of `input_tokens`."""

    text: str
    ending: Ending = "complete"
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class TryAgain(Exception):
    """A failure that may pass. `reason` follows the model's name in a sentence; `after` is the wait it asked for."""

    def __init__(self, reason: str, kind: FailureKind = "fault", after: float | None = None) -> None:
        super().__init__(reason)
        self.kind = kind
        self.after = after


class Cancelled(ModelError):
    def __init__(self) -> None:
        super().__init__("Stopped before the model answered.")


def too_long(name: str, detail: str = "") -> EmbercoreError:
    message = (
        f"The brief and this step's context are too long for {name}{detail}. Nothing was cut. "
        "Shorten them, or choose a model that reads more."
    )
    return ModelError.at("too-long", message)
