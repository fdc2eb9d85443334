"""The model behind `claims: local`. It says how sure it is that one text follows from another."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from embercore_build.disk.extras import install_command
from embercore_build.errors import ModelUnavailable
from embercore_build.llm import settings
from embercore_build.llm.exchange import Cancelled, Hooks
from embercore_build.llm.local.weights import hub_file

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_WEIGHTS = "model.safetensors"
_SMALL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
_MOST_TOKENS = 512


class Entailment:
    """One for a build. It is loaded on first use, and weighs one batch at a time."""

    def __init__(self, hooks: Hooks, cancelled: threading.Event) -> None:
        self._hooks, self._cancelled = hooks, cancelled
        self._turn = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None
        self._unavailable: ModelUnavailable | None = None

    def weigh(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """From 0 to 1, for each premise and hypothesis."""
        with self._turn:
            if self._cancelled.is_set():
                raise Cancelled
            if self._unavailable:
                raise self._unavailable
            try:
                tokenizer, model = self._loaded = self._loaded or self._load()
            except ModelUnavailable as error:
                self._unavailable = error
                raise
            premises, hypotheses = map(list, zip(*pairs, strict=True))
            options = {"padding": True, "truncation": True, "max_length": _MOST_TOKENS, "return_tensors": "pt"}
            scores = model(**tokenizer(premises, hypotheses, **options)).logits.softmax(-1)
            return [float(score) for score in scores[:, model.config.label2id["entailment"]]]

    def _load(self) -> tuple[Any, Any]:
        try:
            import torch
            from transformers import AutoModelForSequenceClassification, AutoTokenizer
            from transformers.utils import logging
        except ImportError as error:
            message = f'"claims: local" needs PyTorch and Transformers: {install_command("claims")}'
            raise ModelUnavailable.at("model-unavailable", message) from error
        folder = hub_file(REPOSITORY, _WEIGHTS, self._hooks, self._cancelled).parent
        for name in _SMALL_FILES:
            hub_file(REPOSITORY, name, replace(self._hooks, confirm=lambda _: True), self._cancelled)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        torch.set_num_threads(int(settings.number("EMBERCORE_THREADS", 0)) or torch.get_num_threads())
        try:
            model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
            return AutoTokenizer.from_pretrained(folder), model.eval().requires_grad_(False)
        except Exception as error:  # each of its file formats has errors of its own
            message = f"Cannot load {REPOSITORY} ({type(error).__name__}). Delete {folder}, and build again."
            raise ModelUnavailable.at("model-unavailable", message) from error
