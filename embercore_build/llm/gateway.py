"""The one way to a model."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from embercore_build.errors import ModelError
from embercore_build.llm.cleaning import clean
from embercore_build.llm.embedded import Embedded
from embercore_build.llm.exchange import Hooks
from embercore_build.llm.model import Request, UnusableReply, Usage

T = TypeVar("T")


class Gateway:
    def __init__(self, *, notify: Any = None, confirm: Any = None, progress: Any = None) -> None:
        hooks = Hooks(notify=notify or (lambda _: None), confirm=confirm, progress=progress or (lambda *_: None))
        self._cancelled = threading.Event()
        self.embedded = Embedded(hooks, self._cancelled)

    def session(self, name: str, *, attempt: int = 0, budgets: Any = (), prices: Any = None) -> Session:
        return Session(self, name, attempt)

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        self.embedded.close()


class Session:
    def __init__(self, gateway: Gateway, name: str, attempt: int) -> None:
        self._gateway, self.name, self._attempt = gateway, name, attempt
        self.is_small = True
        self.paid = self.worth = Usage()

    def ask(self, request: Request, read: Callable[[str], T]) -> T:
        for again in range(3):
            reply = self._gateway.embedded.send(self.name, request, self._attempt * 3 + again)
            self.paid += Usage(calls=1, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
            self.worth = self.paid
            try:
                if reply.ending != "complete":
                    raise UnusableReply("it was cut off")
                return read(clean(reply.text, as_json=request.schema is not None))
            except UnusableReply as error:
                reason = str(error)
        raise ModelError(f"{self.name} gave no usable reply: {reason}")
