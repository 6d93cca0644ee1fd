"""The decoder of examples/llm, with the weights and the job of compare_llm.cpp."""

import importlib
import math
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from bench import Bench, Job, Tensor
from llm_job import LlmJob, Shape, operand_of

TYPES = {"f32": "float32", "f16": "float16", "bf16": "bfloat16"}

Call = Callable[[], object]


class Model:
    def __init__(self, bench: Bench, shape: Shape, dtype: Any) -> None:
        self.bench, self.shape, self.dtype = bench, shape, dtype
        rows = self.inputs("lm_head", shape.vocabulary + 1, shape.width)
        self.table = (rows[1:] * math.sqrt(3)).to(dtype)
        self.head = (rows[:-1] * math.sqrt(3 / shape.width)).to(dtype)
        self.final_norm = self.norm("model.norm")
        self.layers = [self.layer(f"model.layers.{number}.") for number in range(shape.layers)]

    def inputs(self, name: str, *sizes: int) -> Tensor:
        return self.bench.input(operand_of(name), *sizes)

    def norm(self, name: str) -> Tensor:
        return (self.inputs(name, self.shape.width) * 0.25 + 1).to(self.dtype)

    def linear(self, prefix: str, inputs: int, divisor: int = 1, **outputs: int) -> Tensor:
        parts = [self.inputs(f"{prefix}{key}_proj", rows, inputs) for key, rows in outputs.items()]
        return (self.bench.torch.cat(parts) * math.sqrt(3 / inputs / divisor)).to(self.dtype).T

    def layer(self, name: str) -> tuple[Tensor, ...]:
        layers, width, mlp_width, heads, kv_heads, head_dim, _ = self.shape
        q_width, kv_width = heads * head_dim, kv_heads * head_dim
        return (
            self.norm(name + "input_layernorm"),
            self.linear(name + "self_attn.", width, q=q_width, k=kv_width, v=kv_width),
            self.linear(name + "self_attn.", q_width, 2 * layers, o=width),
            self.norm(name + "post_attention_layernorm"),
            self.linear(name + "mlp.", width, gate=mlp_width, up=mlp_width),
            self.linear(name + "mlp.", mlp_width, 2 * layers, down=width),
        )


class Decoder:
    def __init__(self, model: Model, capacity: int) -> None:
        torch, shape = model.bench.torch, model.shape
        self.model, self.torch = model, torch
        self.cache = model.table.new_empty(
            shape.layers, 1, 2 * shape.kv_heads, capacity, shape.head_dim
        )
        self.logits = model.bench.poison(1, shape.vocabulary).to(model.dtype)
        pairs = torch.arange(0, shape.head_dim, 2, dtype=torch.float64)
        angles = torch.arange(capacity)[:, None] * 10000 ** (-pairs / shape.head_dim)
        self.cos = torch.cat([angles.cos(), angles.cos()], 1).to(model.table)
        self.sin = torch.cat([-angles.sin(), angles.sin()], 1).to(model.table)

    def forward(self, tokens: Tensor, start: int) -> None:
        """Several tokens must start at 0, where PyTorch's causal mask does."""
        model, functional = self.model, self.torch.nn.functional
        _, width, _, heads, kv_heads, head_dim, _ = model.shape
        count, end = len(tokens), start + len(tokens)
        cos, sin = self.cos[start:end], self.sin[start:end]
        x = model.table[tokens]
        for layer, cache in zip(model.layers, self.cache, strict=True):
            attention_norm, qkv, output, mlp_norm, gate_up, down = layer
            projected = functional.rms_norm(x, [width], attention_norm, 1e-5) @ qkv
            split = projected.view(1, count, -1, head_dim).transpose(1, 2)
            qk = split[:, : heads + kv_heads]
            self.torch.addcmul(qk * cos, qk.roll(head_dim // 2, -1), sin, out=qk)
            cache[:, :, start:end] = split[:, heads:]
            keys, values = cache[:, :, :end].chunk(2, 1)
            attended = functional.scaled_dot_product_attention(
                split[:, :heads], keys, values, is_causal=count > 1, enable_gqa=True
            )
            x.addmm_(attended.transpose(1, 2).reshape(count, -1), output)
            gate, up = (functional.rms_norm(x, [width], mlp_norm, 1e-5) @ gate_up).chunk(2, 1)
            x.addmm_(functional.silu(gate) * up, down)
        last = functional.rms_norm(x[-1:], [width], model.final_norm, 1e-5)
        self.torch.mm(last, model.head.T, out=self.logits)


# Jobs that are alive together share their weights.
models: WeakValueDictionary[tuple[Shape, Any], Model] = WeakValueDictionary()


def as_graphs(torch: Any, calls: list[Call]) -> list[Call]:
    """A CUDA graph of each call. They share their temporaries, so must replay in this order."""
    for call in calls:
        call()
    pool = torch.cuda.graph_pool_handle()

    def capture(call: Call) -> Call:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=pool):
            call()
        return lambda: (graph.replay(), call)  # The call keeps alive what the graph reads.

    return [capture(call) for call in calls]


def prepare(bench: Bench, *sizes: int) -> Job | None:
    torch = bench.torch
    shape, weight_type, prompt_length, generated, is_graph = LlmJob.of(*sizes)
    if is_graph and bench.device.type != "cuda":
        return None
    key = shape, getattr(torch, TYPES[weight_type])
    model = models[key] = models.get(key) or Model(bench, *key)
    decoder = Decoder(model, prompt_length + generated)
    prompt = torch.arange(prompt_length, device=bench.device)
    # Not cuDNN, which makes a plan for each length.
    attention = importlib.import_module("torch.nn.attention")
    back_ends = [attention.SDPBackend.FLASH_ATTENTION, attention.SDPBackend.MATH]

    def feed() -> None:
        with attention.sdpa_kernel(back_ends):
            decoder.forward(prompt, 0)

    if not generated:
        return as_graphs(torch, [feed])[0] if is_graph else feed, decoder.logits

    feed()
    first_logits, token = decoder.logits.clone(), prompt.new_zeros(1)

    def step(position: int) -> None:
        torch.argmax(decoder.logits, 1, out=token)
        decoder.forward(token, position)

    # Each step has its own graph, so that attention sees its exact length and needs no mask.
    steps: list[Call] = [partial(step, prompt_length + number) for number in range(generated)]
    if is_graph:
        with attention.sdpa_kernel(back_ends):
            steps = as_graphs(torch, steps)

    def generate() -> None:
        decoder.logits.copy_(first_logits)
        with attention.sdpa_kernel(back_ends):
            for take_step in steps:
                take_step()
                token.item()

    return generate, decoder.logits
