"""The models that embercore converts itself, and what it knows of each."""

from __future__ import annotations

from msgspec import Struct

# SmolLM3's own template tells it today's date, which then turns up in copy, and takes "/think" in a brief as an order.
_WITHOUT_THINKING = (
    "{{ '<|im_start|>system\\n## Metadata\\n\\nReasoning Mode: /no_think\\n\\n## Custom Instructions\\n\\n' }}"
    "{% for message in messages %}"
    "{% if message.role == 'system' %}{{ message.content + '\\n\\n' }}"
    "{% else %}{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}{% endif %}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' }}{% endif %}"
)


class Family(Struct, frozen=True, kw_only=True):
    # How the names of its repositories start.
    prefix: str
    # The size to recommend, and what it takes to fetch.
    repository: str
    download: str
    # Those that its makers say it writes.
    languages: tuple[str, ...]
    tensor_files: tuple[str, ...]
    # llama.cpp's names for its layout, its way of splitting words, and the precision of its large tensors.
    architecture: str
    splitter: str
    precision: str
    chat_template: str | None = None

    @property
    def files(self) -> tuple[str, ...]:
        return ("config.json", "tokenizer.json", "tokenizer_config.json", *self.tensor_files)


SMOLLM2 = Family(
    prefix="HuggingFaceTB/SmolLM2-",
    repository="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    download="3.4 GB",
    languages=("en",),
    tensor_files=("model.safetensors",),
    architecture="llama",
    splitter="smollm",
    precision="Q8_0",
)
SMOLLM3 = Family(
    prefix="HuggingFaceTB/SmolLM3-3B",
    repository="HuggingFaceTB/SmolLM3-3B",
    download="6.2 GB",
    languages=("en", "fr", "es", "de", "it", "pt"),
    tensor_files=("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
    architecture="smollm3",
    splitter="llama-bpe",
    precision="Q4_0",
    chat_template=_WITHOUT_THINKING,
)
FAMILIES = (SMOLLM2, SMOLLM3)
# Recipes, records and the reply cache know it only as "local", so another default makes no call.
DEFAULT_REPOSITORY = SMOLLM2.repository


def source_of(name: str) -> str:
    """The repository or file behind a `local` name."""
    return name.partition("/")[2] or DEFAULT_REPOSITORY


def family_of(source: str) -> Family | None:
    return next((family for family in FAMILIES if source.startswith(family.prefix)), None)
