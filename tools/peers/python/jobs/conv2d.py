from bench import OPERAND_A, OPERAND_B, Bench, Job


def prepare(bench: Bench, *sizes: int) -> Job:
    """Calls of a 3x3 layer in f16 with channels last, by the fastest algorithm that cuDNN finds."""
    batch, channels, size, stride, calls = sizes
    bench.torch.backends.cudnn.benchmark = True
    images = bench.input(OPERAND_A, batch, size, size, channels).half().permute(0, 3, 1, 2)
    weights = bench.input(OPERAND_B, channels, 3, 3, channels).half().permute(0, 3, 1, 2)

    def convolve() -> None:
        for _ in range(calls):
            bench.torch.conv2d(images, weights, None, stride, 1)

    # conv2d takes no output to write to, so a call of its own is checked.
    return convolve, bench.torch.conv2d(images, weights, None, stride, 1).permute(0, 2, 3, 1)
