"""Turn a SmolLM2 model, as its makers publish it, into the 8-bit GGUF file that llama.cpp runs."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_ROWS_AT_ONCE = 1024


def convert(sources: Mapping[str, Path], target: Path, progress: Callable[[int, int], None]) -> None:
    """Works a tensor at a time, so it needs little memory. Raises ValueError or KeyError for another kind of model."""
    import gguf
    import numpy

    config = _json(sources["config.json"])
    if config["model_type"] != "llama" or config.get("rope_scaling"):
        raise ValueError("it is not built like SmolLM2")
    with open(sources["model.safetensors"], "rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        tensors = json.loads(stream.read(header_size))
    tensors.pop("__metadata__", None)

    writer = gguf.GGUFWriter(target, "llama")
    try:
        _describe_model(writer, config)
        _describe_tokenizer(writer, _json(sources["tokenizer.json"]), _json(sources["tokenizer_config.json"]))
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
        for name, tensor in tensors.items():
            gguf_name = names.get_name(name, try_suffixes=(".weight",))
            if gguf_name is None or tensor["dtype"] != "BF16":
                raise ValueError(f"its tensor {name} is not like SmolLM2's")
            kind = gguf.GGMLQuantizationType.Q8_0 if len(tensor["shape"]) == 2 else gguf.GGMLQuantizationType.F32
            shape = gguf.quant_shape_to_byte_shape(tensor["shape"], kind)
            writer.add_tensor_info(gguf_name, shape, numpy.dtype("uint8"), int(numpy.prod(shape)), raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, tensor) in enumerate(tensors.items(), 1):
            start, end = tensor["data_offsets"]
            halves = numpy.fromfile(
                sources["model.safetensors"], dtype="<u2", count=(end - start) // 2, offset=8 + header_size + start
            )
            writer.write_tensor_data(_packed(name, halves.reshape(tensor["shape"]), config))
            progress(done, len(tensors))
    finally:
        writer.close()


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _packed(name: str, halves: Any, config: Mapping[str, Any]) -> Any:
    import gguf
    import numpy

    def floats(part: Any) -> Any:
        # A bfloat16 is the upper half of a float32.
        return (part.astype(numpy.uint32) << 16).view(numpy.float32)

    if halves.ndim == 1:
        return floats(halves)
    if name.endswith(("q_proj.weight", "k_proj.weight")):
        # llama.cpp rotates neighbouring rows of a head; the source pairs its first half with its second.
        heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
        halves = halves.reshape(heads, 2, -1, halves.shape[1]).swapaxes(1, 2).reshape(halves.shape)
    parts = (floats(halves[row : row + _ROWS_AT_ONCE]) for row in range(0, len(halves), _ROWS_AT_ONCE))
    return numpy.concatenate([gguf.quantize(part, gguf.GGMLQuantizationType.Q8_0) for part in parts])


def _describe_model(writer: Any, config: Mapping[str, Any]) -> None:
    import gguf

    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(writer: Any, tokenizer: Mapping[str, Any], config: Mapping[str, Any]) -> None:
    import gguf

    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.get)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(ids[config["bos_token"]])
    writer.add_eos_token_id(ids[config["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(config["chat_template"])
