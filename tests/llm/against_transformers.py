"""weft-llm against transformers in double precision. Usage: against_transformers.py PATH/weft-llm

The reference is given the tokens that weft-llm drew. If each is also its own likeliest, it would
have generated the same.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gguf
import torch
import transformers
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "Explain in a few sentences why the sky is blue."
COUNT = 48
# For each type of activations, as a share of the largest logit.
TOLERANCES = {"f32": 2.0**-16, "f16": 2.0**-7}

LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
# What the real model does not use.
FAMILIES: dict[str, dict[str, Any]] = {
    "llama": {"attention_bias": True, "mlp_bias": True, "rope_parameters": LLAMA3_ROPE},
    "mistral": {"sliding_window": 9, "head_dim": 32},
    "qwen2": {"tie_word_embeddings": True},
}


def generate(folder: Path, prompt: list[int], options: list[str]) -> tuple[list[int], Any]:
    with TemporaryDirectory() as scratch:
        file = f"{scratch}/logits.safetensors"
        command = [sys.argv[1], str(folder), *map(str, prompt), "-n", str(COUNT), "--ignore-eos"]
        printed = subprocess.check_output([*command, "--logits", file, *options], text=True)
        return [int(word) for word in printed.split()], load_file(file)["logits"].double()


def reference_logits(folder: Path, tokens: list[int], weights: str) -> Any:
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float64)
    for matrix in (each for each in model.parameters() if each.ndim == 2 and weights):
        kind = gguf.GGMLQuantizationType[weights.upper()]
        blocks = gguf.quantize(matrix.float().numpy(), kind)
        matrix.copy_(torch.from_numpy(gguf.dequantize(blocks, kind)))
    return model(torch.tensor([tokens])).logits[0, -COUNT:]


def agrees(
    name: str, folder: Path, prompt: list[int], weights: str = "", activations: str = "f32"
) -> bool:
    options = ["--activations", activations, *(["--weights", weights] if weights else [])]
    tokens, logits = generate(folder, prompt, options)
    expected = reference_logits(folder, prompt + tokens[:-1], weights)
    error, largest = float((logits - expected).abs().max()), float(expected.abs().max())
    same = int((expected.argmax(1) == torch.tensor(tokens)).sum())
    # In f16 a near tie may go either way.
    is_right = error <= TOLERANCES[activations] * largest and (
        same == COUNT or activations != "f32"
    )
    print(
        f"{name} {' '.join(options)}: {same} of {COUNT} tokens are the same, and logits of up to"
        f" {largest:.1f} differ by {error:.1e}{'' if is_right else ': FAILED'}",
        flush=True,
    )
    return is_right


def check_real_model() -> list[bool]:
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    prompt = transformers.AutoTokenizer.from_pretrained(folder).apply_chat_template(
        [{"role": "user", "content": QUESTION}], add_generation_prompt=True
    )["input_ids"]
    types = [("", "f32"), ("q8_0", "f32"), ("q4_0", "f32"), ("f16", "f16"), ("q4_0", "f16")]
    return [agrees(MODEL, folder, prompt, *each) for each in types]


def check_family(family: str) -> bool:
    """With random weights, which transformers itself saves in shards."""
    config = transformers.AutoConfig.for_model(
        family,
        num_hidden_layers=2,
        hidden_size=64,
        intermediate_size=96,
        num_attention_heads=4,
        num_key_value_heads=2,
        vocab_size=101,
        **FAMILIES[family],
    )
    model = transformers.AutoModelForCausalLM.from_config(config)
    for name, numbers in model.named_parameters():
        numbers.normal_(1 if "norm" in name else 0, 0.2)
    with TemporaryDirectory() as folder:
        model.save_pretrained(folder, max_shard_size="100KB")
        return agrees(family, Path(folder), list(range(3, 100, 7)))


def main() -> int:
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    return 0 if all([*check_real_model(), *map(check_family, FAMILIES)]) else 1


if __name__ == "__main__":
    sys.exit(main())
