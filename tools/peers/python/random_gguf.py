"""Writes the random model of compare_llm.cpp as a GGUF file."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from llm_job import Shape, operand_of

Array = Any


def inputs(name: str, *sizes: int) -> Array:
    """The values of input_at in inputs.hpp."""
    bits: Array = np.arange(math.prod(sizes), dtype=np.uint32)
    bits += np.uint32(operand_of(name) * 0x9E3779B9 & 0xFFFFFFFF)
    for _ in range(2):
        bits ^= bits >> 16
        bits *= np.uint32(0x45D9F3B)
    bits ^= bits >> 16
    return ((bits >> 8).astype(np.float32) * 2.0**-23 - 1).reshape(sizes)


def tensors(shape: Shape) -> Iterator[tuple[str, Array]]:
    layers, width, mlp_width, heads, kv_heads, head_dim, vocabulary = shape

    def norm(name: str) -> Array:
        return inputs(name, width) * 0.25 + 1

    def linear(name: str, rows: int, columns: int, divisor: int = 1) -> Array:
        return inputs(f"{name}_proj", rows, columns) * math.sqrt(3 / columns / divisor)

    def interleaved(rows: Array) -> Array:
        """llama.cpp rotates neighbours, where Hugging Face pairs the halves of a head."""
        return rows.reshape(-1, 2, head_dim // 2, width).swapaxes(1, 2).reshape(-1, width)

    rows = inputs("lm_head", vocabulary + 1, width)
    yield "token_embd", rows[1:] * math.sqrt(3)
    yield "output", rows[:-1] * math.sqrt(3 / width)
    yield "output_norm", norm("model.norm")
    q_width, kv_width = heads * head_dim, kv_heads * head_dim
    for number in range(layers):
        layer, block = f"model.layers.{number}.", f"blk.{number}."
        yield block + "attn_norm", norm(layer + "input_layernorm")
        yield block + "attn_q", interleaved(linear(layer + "self_attn.q", q_width, width))
        yield block + "attn_k", interleaved(linear(layer + "self_attn.k", kv_width, width))
        yield block + "attn_v", linear(layer + "self_attn.v", kv_width, width)
        yield block + "attn_output", linear(layer + "self_attn.o", width, q_width, 2 * layers)
        yield block + "ffn_norm", norm(layer + "post_attention_layernorm")
        yield block + "ffn_gate", linear(layer + "mlp.gate", mlp_width, width)
        yield block + "ffn_up", linear(layer + "mlp.up", mlp_width, width)
        yield block + "ffn_down", linear(layer + "mlp.down", width, mlp_width, 2 * layers)


def write_model(path: Path, shape: Shape, weight_type: str, context_length: int) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(context_length)
    writer.add_block_count(shape.layers)
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(shape.mlp_width)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.kv_heads)
    writer.add_key_length(shape.head_dim)
    writer.add_value_length(shape.head_dim)
    writer.add_rope_dimension_count(shape.head_dim)
    writer.add_rope_freq_base(10000)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_vocab_size(shape.vocabulary)
    writer.add_tokenizer_model("none")
    for name, values in tensors(shape):
        stored = gguf.GGMLQuantizationType[weight_type.upper() if values.ndim == 2 else "F32"]
        writer.add_tensor(f"{name}.weight", gguf.quantize(values, stored), raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
