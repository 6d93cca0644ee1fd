from bench import OPERAND_A, OPERAND_B, Bench, Job, Tensor

TYPES = ("float16", "bfloat16", "float32")


def prepare(bench: Bench, *sizes: int) -> Job:
    """Calls of a layer by the fastest algorithm that cuDNN finds, which may not use TF32."""
    type_number, is_channels_last, calls, batch = sizes[:4]
    channels, side, filters, window, stride, groups, padding = sizes[4:]
    torch = bench.torch
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False

    def stored(operand: int, count: int, depth: int, size: int) -> Tensor:
        if is_channels_last:
            values = bench.input(operand, count, size, size, depth).permute(0, 3, 1, 2)
        else:
            values = bench.input(operand, count, depth, size, size)
        return values.to(getattr(torch, TYPES[type_number]))

    images = stored(OPERAND_A, batch, channels, side)
    weights = stored(OPERAND_B, filters, channels // groups, window)

    def convolve() -> None:
        for _ in range(calls):
            torch.conv2d(images, weights, None, stride, padding, 1, groups)

    # conv2d takes no output to write to, so a call of its own is checked.
    output = torch.conv2d(images, weights, None, stride, padding, 1, groups)
    return convolve, output.permute(0, 2, 3, 1) if is_channels_last else output
