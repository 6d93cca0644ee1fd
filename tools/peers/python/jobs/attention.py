import math

from bench import OPERAND_A, OPERAND_B, OPERAND_C, Bench, Job

FLASH, CUDNN = 0, 1


def prepare(bench: Bench, *sizes: int) -> Job | None:
    """See compare_attention.cpp. The type is f16 on a GPU and f32 on a CPU."""
    batches, heads, queries, key_heads, keys, depth, causal, back_end = sizes
    torch = bench.torch
    dtype = torch.float16 if bench.device.type == "cuda" else torch.float32
    q = bench.input(OPERAND_A, batches, heads, queries, depth).to(dtype)
    k = bench.input(OPERAND_B, batches, key_heads, keys, depth).to(dtype)
    v = bench.input(OPERAND_C, batches, key_heads, keys, depth).to(dtype)
    out = bench.poison(*q.shape).to(dtype)
    attend = torch.nn.functional.scaled_dot_product_attention
    options = {
        "is_causal": bool(causal),
        "scale": 7.5 / math.sqrt(depth),
        "enable_gqa": heads != key_heads,
    }
    # These switches cost far less than the context manager that wraps them.
    switches = torch.backends.cuda
    switches.enable_math_sdp(False)
    switches.enable_mem_efficient_sdp(False)

    def call() -> None:
        switches.enable_flash_sdp(back_end == FLASH)
        switches.enable_cudnn_sdp(back_end == CUDNN)
        out.data = attend(q, k, v, **options)

    try:
        call()
    except RuntimeError:  # This build lacks the back end, or that declines the shape.
        return None
    return call, out
