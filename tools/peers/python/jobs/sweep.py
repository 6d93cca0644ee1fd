"""PyTorch's side of the sweep: a function for each `Call::function` of sweep/call.hpp."""

import functools
import itertools
import math
import warnings
from collections.abc import Callable, Iterator

import torch
from bench import Bench, Job, Tensor
from torch.nn import functional

warnings.filterwarnings("ignore", "Sparse")

# By the numbers of weft::Scalar and of Fill.
TYPES = {
    1: torch.int8,
    2: torch.uint8,
    5: torch.int32,
    7: torch.int64,
    9: torch.float16,
    10: torch.float32,
    11: torch.float64,
    12: torch.bfloat16,
}
UNIFORM, POSITIVE, LOGITS, BELOW, DISTINCT, ZEROS, POISON = range(7)

Work = Callable[[], Tensor]
Prepare = Callable[..., Job]


def read_array(bench: Bench, place: int, numbers: Iterator[int]) -> Tensor:
    """As Array::make."""
    scalar, fill, bound, rank = itertools.islice(numbers, 4)
    shape, strides = (list(itertools.islice(numbers, rank)) for _ in range(2))
    count = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    dtype = TYPES[scalar]
    if fill == BELOW:
        memory = bench.bits(place + 1, count) % bound
    elif fill == DISTINCT:
        memory = torch.arange(count, device=bench.device) * 2_147_483_647 % bound
    else:
        scale = {POSITIVE: 0.5, LOGITS: 8}.get(fill, 1 if dtype.is_floating_point else 100)
        memory = bench.input(place + 1, count) * scale + (fill == POSITIVE)
    return memory.to(dtype).as_strided(shape, strides)


def widened(argument: Tensor | int) -> Tensor | int:
    is_short = isinstance(argument, torch.Tensor) and argument.dtype in (torch.half, torch.bfloat16)
    return torch.Tensor.float(argument) if is_short else argument


def staged(setup: Callable[..., Work], reference: Callable[..., Tensor] | None = None) -> Prepare:
    """Makes a job of a function that gives the work to time. Its answer is worked out in f32."""

    def prepare(bench: Bench, repeats: int, arrays: int, *sizes: int) -> Job:
        numbers = iter(sizes)
        arguments = [*(read_array(bench, place, numbers) for place in range(arrays)), *numbers]
        for back_end in ("math", "flash", "mem_efficient", "cudnn"):
            getattr(torch.backends.cuda, f"enable_{back_end}_sdp")(True)
        matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
        matmul.allow_tf32 = cudnn.allow_tf32 = False
        cudnn.benchmark = True
        work = setup(*arguments)
        work()  # cuDNN keeps its first choice for a shape, so the search must come first.
        allow_tf32, matmul.allow_tf32, cudnn.benchmark = matmul.allow_tf32, False, False
        wide = map(widened, arguments)
        answer = reference(*wide) if reference else setup(*wide)()
        matmul.allow_tf32, cudnn.benchmark = allow_tf32, True

        def burst() -> None:
            for _ in range(repeats):
                work()

        return burst, answer

    return prepare


def direct(function: Callable[..., Tensor]) -> Prepare:
    return staged(lambda *arguments: functools.partial(function, *arguments))


add = direct(torch.add)
multiply = direct(torch.mul)
gelu = direct(functional.gelu)
tanh = direct(torch.tanh)
cast = direct(lambda x, scalar: x.to(TYPES[scalar]))
contiguous = direct(lambda x: x.clone(memory_format=torch.contiguous_format))
transpose = direct(lambda x: x.mT.clone(memory_format=torch.contiguous_format))
gather = direct(lambda table, indices: table.index_select(0, indices))
total = direct(torch.sum)
maximum = direct(torch.amax)
argmax = direct(torch.argmax)
cumsum = direct(lambda x, axis: x.cumsum(axis, dtype=x.dtype))
sort = direct(lambda x, axis, down: x.sort(dim=axis, descending=bool(down), stable=True).values)
top_k = direct(lambda x, k: x.topk(k).values)
layer_norm = direct(lambda x, weight, bias: functional.layer_norm(x, weight.shape, weight, bias))
rms_norm = direct(lambda x, weight: functional.rms_norm(x, weight.shape, weight, 1e-5))


@direct
def argsort(x: Tensor, axis: int, descending: int) -> Tensor:
    return x.argsort(dim=axis, descending=bool(descending), stable=True)


@staged
def masked_fill(x: Tensor, mask: Tensor) -> Work:
    return functools.partial(torch.where, mask.bool(), 0, x)


def select_and_pad(x: Tensor, flags: Tensor) -> Tensor:
    kept = x[flags == 0]
    return functional.pad(kept, (0, len(x) - len(kept)))


masked_select = staged(
    lambda x, flags: functools.partial(x.masked_select, flags == 0), select_and_pad
)


@staged
def scatter(updates: Tensor, indices: Tensor, axis: int, size: int) -> Work:
    target = updates.new_zeros(*updates.shape[:axis], size, *updates.shape[axis + 1 :])
    return lambda: target.index_copy_(axis, indices, updates)


@staged
def scatter_add(updates: Tensor, indices: Tensor, rows: int) -> Work:
    target = updates.new_zeros(rows, updates.shape[1])
    return lambda: target.index_add_(0, indices, updates)


@staged
def rope(x: Tensor, positions: Tensor) -> Work:
    half = x.shape[-1] // 2
    rates = 10000 ** (-torch.arange(half, device=x.device).double() / half)
    angles = (positions[..., None] * rates).repeat(1, 1, 2)
    cosines, sines = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
    return lambda: x * cosines + torch.cat((-x[..., half:], x[..., :half]), -1) * sines


@direct
def random(out: Tensor, is_normal: int, bound: int) -> Tensor:
    return out.random_(bound) if bound else out.normal_() if is_normal else out.uniform_()


def candidates(logits: Tensor, k: int, percent: int) -> Tensor:
    """The logits that may be drawn, and -inf for some others."""
    if k:
        logits = logits.topk(k).values
    elif percent < 100:
        logits = logits.sort(descending=True).values
    if percent == 100:
        return logits
    shares = logits.softmax(-1)
    return logits.masked_fill(shares.cumsum(-1) - shares >= percent / 100, -math.inf)


sample = staged(
    lambda *arguments: lambda: candidates(*arguments).softmax(-1).multinomial(1),
    lambda *arguments: candidates(*arguments).nan_to_num(neginf=math.inf).amin(-1),
)


@direct
def histogram(x: Tensor, bins: int) -> Tensor:
    return x.histc(bins, -1, 1) if x.is_floating_point() else x.bincount(minlength=bins)


@direct
def softmax(x: Tensor) -> Tensor:
    return x.softmax(-1) if x.is_contiguous() else x.mT.softmax(-2).mT


@direct
def batch_norm(
    x: Tensor, mean: Tensor, variance: Tensor, weight: Tensor, bias: Tensor, of_batch: int
) -> Tensor:
    return functional.batch_norm(x, mean, variance, weight, bias, bool(of_batch))


def with_tf32_choice(function: Callable[..., Tensor]) -> Prepare:
    """The last option says whether the timed call may use TF32."""

    def setup(*arguments: Tensor) -> Work:
        torch.backends.cuda.matmul.allow_tf32 = bool(arguments[-1])
        return functools.partial(function, *arguments[:-1])

    return staged(setup, lambda *arguments: function(*arguments[:-1]))


gemm = with_tf32_choice(torch.matmul)
linear = with_tf32_choice(lambda a, b, bias: torch.addmm(bias, a, b))


def rounded(x: Tensor, bits: int) -> Tensor:
    """What is left of x after Q8_0 or Q4_0."""
    blocks = x.float().reshape(-1, 32)
    peaks = blocks.gather(1, blocks.abs().argmax(1, keepdim=True))
    if bits == 8:
        scales = peaks.abs() / peaks.new_full((), 127)
        scaled = blocks * scales.reciprocal()
        levels = (scaled + 0.5 * scaled.sign()).trunc()
    else:
        scales = peaks / -8
        levels = (blocks * scales.reciprocal() + 8.5).trunc().clamp(max=15) - 8
    return (levels * scales.half()).reshape(x.shape).to(x.dtype)


quantize_and_back = direct(rounded)


@staged
def quantized_linear(x: Tensor, weights: Tensor, bits: int) -> Work:
    return functools.partial(functional.linear, x, rounded(weights, bits).to(x.dtype))


@staged
def attention(q: Tensor, k: Tensor, v: Tensor, causal: int) -> Work:
    group = q.shape[1] // k.shape[1]
    if q.dtype == torch.float32:  # Its fused kernel for that type has no GQA.
        k, v, group = k.repeat_interleave(group, 1), v.repeat_interleave(group, 1), 1
    attend = functional.scaled_dot_product_attention
    return functools.partial(attend, q, k, v, is_causal=bool(causal), enable_gqa=group > 1)


@direct
def biased_attention(q: Tensor, k: Tensor, v: Tensor, bias: Tensor, causal: int) -> Tensor:
    return functional.scaled_dot_product_attention(q, k, v, bias, is_causal=bool(causal))


@direct
def conv2d(
    x: Tensor, weights: Tensor, stride: int, down: int, across: int, dilation: int, groups: int
) -> Tensor:
    return functional.conv2d(x, weights, None, stride, (down, across), dilation, groups)


@direct
def max_pool2d(x: Tensor, window: int, stride: int, padding: int) -> Tensor:
    return functional.max_pool2d(x, window, stride, padding) if window else x.amax((2, 3), True)


@direct
def avg_pool2d(x: Tensor, window: int, stride: int, padding: int) -> Tensor:
    return functional.avg_pool2d(x, window, stride, padding) if window else x.mean((2, 3), True)


@direct
def stencil(x: Tensor, taps: Tensor) -> Tensor:
    convolve = functional.conv1d if taps.dim() == 1 else functional.conv2d
    return convolve(x[:, None], taps[None, None], padding=len(taps) // 2)


def pattern(lengths: Tensor, distances: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """The offsets and columns of Pattern::make."""
    offsets = (lengths.cumsum(0) - lengths).int()
    entries = torch.arange(int(offsets[-1]), device=lengths.device)
    return offsets, ((entries // length + distances[: len(entries)]) % (len(lengths) - 1)).int()


@staged
def spmv(lengths: Tensor, distances: Tensor, values: Tensor, x: Tensor, length: int) -> Work:
    offsets, columns = pattern(lengths, distances, length)
    matrix = torch.sparse_csr_tensor(offsets, columns, values[: len(columns)], (len(x), len(x)))
    return lambda: matrix @ x


@staged
def bfs(lengths: Tensor, distances: Tensor, length: int) -> Work:
    targets = pattern(lengths, distances, length)[1].long()
    sources = torch.repeat_interleave(lengths[:-1].long())

    def search() -> Tensor:
        levels = torch.full_like(lengths[:-1], -1)
        level, reached = 0, targets.new_zeros(1)
        while len(reached := reached[levels[reached] < 0]):
            levels[reached] = level
            level, reached = level + 1, targets[levels[sources] == level]
        return levels

    return search


def fourier(transform: Callable[..., Tensor], takes_complex: bool = True) -> Prepare:
    """Along the `rank` dimensions after the first, of which the last has `length` points."""

    def setup(x: Tensor, rank: int, length: int) -> Work:
        signal = torch.view_as_complex(x) if takes_complex else x
        lengths = [*signal.shape[1:rank], length]
        return functools.partial(transform, signal, lengths, list(range(1, rank + 1)))

    def reference(x: Tensor, rank: int, length: int) -> Tensor:
        if transform is not torch.fft.irfftn:
            return torch.view_as_real(setup(x, rank, length)())
        # cuFFT's result is undefined if the spectrum is no real signal's, and NumPy's is not.
        spectrum = torch.view_as_complex(x)
        for axis in range(1, rank):
            spectrum = torch.fft.ifft(spectrum, dim=axis)
        mirrored = spectrum.narrow(rank, 1, (length - 1) // 2).flip(rank).conj()
        return torch.fft.ifft(torch.cat((spectrum, mirrored), rank), dim=rank).real

    return staged(setup, reference)


fft = fourier(torch.fft.fftn)
ifft = fourier(torch.fft.ifftn)
rfft = fourier(torch.fft.rfftn, takes_complex=False)
irfft = fourier(torch.fft.irfftn)
