"""Chats with SmolLM2, or another Llama in ChatML, on any OpenCL device.

It needs weftcl, tokenizers and huggingface_hub, and downloads 270 MB the first time.
"""

import argparse
import json
import pathlib
import sys
from collections.abc import Iterator

import numpy as np
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

import weftcl as xp
from weftcl import Array, nn

FILES = ["config.json", "model.safetensors", "tokenizer.json"]
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
# A prompt goes through in batches of this size, so that one set of kernels serves any length.
BATCH = 16


def read_safetensors(path: pathlib.Path) -> dict[str, Array]:
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    header.pop("__metadata__", None)
    data = np.memmap(path, mode="r", offset=8 + size)
    tensors = {}
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {entry['dtype']}, and this example reads only BF16")
        # A bfloat16 is the upper half of a float32.
        halves = data[slice(*entry["data_offsets"])].view("<u2").reshape(entry["shape"])
        tensors[name] = xp.asarray((halves.astype("u4") << 16).view("f4"), dtype=xp.bfloat16)
    return tensors


@xp.fuse
def gated(gate: Array, up: Array) -> Array:
    return nn.silu(gate) * up


class Llama:
    """A decoder with a key-value cache. All that changes from step to step lies in arrays, so the
    steps are recorded once and then replayed."""

    def __init__(self, folder: pathlib.Path, capacity: int, quantization: nn.Format | None) -> None:
        config = json.loads((folder / "config.json").read_text())
        if config["model_type"] != "llama" or config.get("rope_scaling"):
            sys.exit(f"{folder}: this example runs only a Llama without RoPE scaling")
        self.heads, self.kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
        self.head_dim = config["hidden_size"] // self.heads
        self.eps, self.base = config["rms_norm_eps"], config["rope_theta"]
        self.capacity = capacity
        self.tensors = tensors = read_safetensors(folder / "model.safetensors")

        def matrix(*names: str) -> Array | nn.Quantized:
            rows = xp.concat([tensors.pop(f"{name}.weight") for name in names])
            return rows if quantization is None else nn.quantize(rows, quantization)  # type: ignore[arg-type]

        self.embedding = matrix("model.embed_tokens")
        self.head = matrix("lm_head") if "lm_head.weight" in tensors else self.embedding
        self.layers = {
            layer: (
                matrix(*(f"{layer}.self_attn.{name}_proj" for name in "qkv")),
                matrix(f"{layer}.self_attn.o_proj"),
                matrix(f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj"),
                matrix(f"{layer}.mlp.down_proj"),
                xp.zeros((2 * self.kv_heads, capacity, self.head_dim), dtype=xp.float32),
            )
            for layer in (f"model.layers.{i}" for i in range(config["num_hidden_layers"]))
        }

        self.count = 0
        self.length = xp.zeros(1, dtype=xp.int32)
        self.inputs = {size: xp.zeros(size, dtype=xp.int64) for size in (1, BATCH)}
        self.steps = {size: xp.record(self.forward, x) for size, x in self.inputs.items()}

    def normalized(self, x: Array, name: str) -> Array:
        return nn.rms_norm(x, self.tensors[f"{name}.weight"], eps=self.eps)

    def forward(self, tokens: Array) -> Array:
        """Appends tokens to the cache, and gives the logits of the next."""
        count, heads, kv_heads = tokens.size, self.heads, self.kv_heads
        positions = self.length + xp.arange(count, dtype=xp.int32)
        self.length += count
        x = nn.embedding(self.embedding, tokens, dtype=xp.float32)
        for layer, (qkv, output, gate_up, down, cache) in self.layers.items():
            projected = nn.linear(self.normalized(x, f"{layer}.input_layernorm"), qkv)
            by_head = xp.moveaxis(projected.reshape(count, -1, self.head_dim), 1, 0)
            turned = by_head[: heads + kv_heads]
            nn.rope(turned, positions, base=self.base, out=turned)
            cache[:, positions] = by_head[heads:]
            q, k, v = by_head[None, :heads], cache[None, :kv_heads], cache[None, kv_heads:]
            attended = nn.attention(q, k, v, causal=True, key_lengths=self.length)
            x += nn.linear(xp.moveaxis(attended[0], 0, 1).reshape(count, -1), output)

            both = nn.linear(self.normalized(x, f"{layer}.post_attention_layernorm"), gate_up)
            x += nn.linear(gated(*xp.unstack(both.reshape(count, 2, -1), axis=1)), down)
        return nn.linear(self.normalized(x[-1:], "model.norm"), self.head)[0]

    def feed(self, tokens: list[int]) -> Array:
        if self.count + len(tokens) > self.capacity:
            sys.exit(f"\nthe chat has filled its {self.capacity} tokens: raise --capacity")
        self.count += len(tokens)
        while tokens:
            size = BATCH if len(tokens) >= BATCH else 1
            self.inputs[size][...], tokens = tokens[:size], tokens[size:]
            logits = self.steps[size].replay()
        return logits


def reply(
    model: Llama, tokenizer: Tokenizer, prompt: str, options: argparse.Namespace
) -> Iterator[str]:
    """Piece by piece. A character may take several tokens."""
    end = list(tokenizer.encode("<|im_end|>").ids)
    tokens, pending = list(tokenizer.encode(prompt).ids), []
    for _ in range(options.most_tokens):
        logits = model.feed(tokens)
        drawn = nn.sample(
            logits, seed=options.seed, step=model.length, temperature=options.temperature, top_k=50
        )
        tokens = [int(drawn)]
        if tokens == end:
            return
        pending += tokens
        if not (text := tokenizer.decode(pending)).endswith("\N{REPLACEMENT CHARACTER}"):
            pending.clear()
            yield text
    model.feed(tokens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="or a folder"
    )
    parser.add_argument("--quantize", choices=["q8_0", "q4_0"])
    parser.add_argument("--temperature", type=float, default=0.3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most-tokens", type=int, default=256, help="in one reply")
    parser.add_argument("--capacity", type=int, default=2048, help="tokens in the whole chat")
    options = parser.parse_args()

    folder = pathlib.Path(options.model)
    if not folder.is_dir():
        folder = pathlib.Path(snapshot_download(options.model, allow_patterns=FILES))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    if hasattr(tokenizer, "compile"):  # From version 1.0 on, only a compiled one encodes.
        tokenizer = tokenizer.compile()
    model = Llama(folder, options.capacity, options.quantize)

    opening = f"<|im_start|>system\n{SYSTEM}"
    while True:
        try:
            question = input("> " if sys.stdin.isatty() else "")
        except (EOFError, KeyboardInterrupt):
            return
        prompt = (
            f"{opening}<|im_end|>\n<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
        )
        for piece in reply(model, tokenizer, prompt, options):
            print(piece, end="", flush=True)
        print()
        opening = ""


if __name__ == "__main__":
    main()
