"""The job "llm" of compare_llm.cpp."""

from typing import NamedTuple

WEIGHT_TYPES = "f32", "f16", "bf16", "q8_0", "q4_0"


class Shape(NamedTuple):
    layers: int
    width: int
    mlp_width: int
    heads: int
    kv_heads: int
    head_dim: int
    vocabulary: int


class LlmJob(NamedTuple):
    shape: Shape
    weight_type: str
    prompt_length: int
    generated: int
    # Whether to use the peer's option: PyTorch's CUDA graphs, or llama.cpp's flash attention.
    has_option: bool

    @staticmethod
    def of(*sizes: int) -> "LlmJob":
        type_number, prompt_length, generated, option = sizes[7:]
        shape = Shape(*sizes[:7])
        return LlmJob(shape, WEIGHT_TYPES[type_number], prompt_length, generated, option != 0)


def operand_of(name: str) -> int:
    """Which inputs make the weights of a module, by its name in Hugging Face's Llama."""
    operand = 0
    for byte in f"{name}.weight".encode():
        operand = (operand * 31 + byte) % 1_000_003
    return operand
