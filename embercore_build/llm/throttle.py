"""One provider's pace, shared by every worker: a 429 pauses them all, and then fewer go at once."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from embercore_build.llm.exchange import CANCEL_CHECK_SECONDS, Cancelled


class Throttle:
    def __init__(self, cancelled: threading.Event) -> None:
        self._cancelled = cancelled
        self._changed = threading.Condition()
        self._paused_until = 0.0
        self._in_flight = 0
        self._at_once = math.inf

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._changed:
            while not self._cancelled.is_set():
                pause = self._paused_until - time.monotonic()
                if pause <= 0 and self._in_flight + 1 <= self._at_once:
                    break
                self._changed.wait(min(pause, CANCEL_CHECK_SECONDS) if pause > 0 else CANCEL_CHECK_SECONDS)
            else:
                raise Cancelled
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def slow_down(self, seconds: float) -> bool:
        """Called during a turn. False if the pool is already paused, so that one burst of 429s counts once."""
        with self._changed:
            now = time.monotonic()
            is_news = now >= self._paused_until
            if is_news:
                self._at_once = max(1, self._in_flight // 2)
            self._paused_until = max(self._paused_until, now + seconds)
            return is_news

    def speed_up(self) -> None:
        """After each round of replies, one more call may go at once."""
        with self._changed:
            self._at_once += 1 / self._at_once
