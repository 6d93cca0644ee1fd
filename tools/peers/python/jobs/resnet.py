"""The network of compare_resnet.cpp, in a CUDA graph."""

import math

from bench import Bench, Job, Tensor


class ResNet:
    def __init__(self, bench: Bench, fuses: bool) -> None:
        self.bench, self.torch, self.fuses = bench, bench.torch, fuses
        self.tensors: list[Tensor] = []
        self.next = 0
        self.logits = bench.poison(1, 1000).half()

    def tensor(self, scale: float, *shape: int) -> Tensor:
        if self.next == len(self.tensors):
            self.tensors.append((self.bench.input(self.next, *shape) * scale).half())
        self.next += 1
        return self.tensors[self.next - 1]

    def convolve(
        self,
        x: Tensor,
        filters: int,
        side: int,
        stride: int,
        residual: Tensor = None,
        relu: bool = True,
    ) -> Tensor:
        scale = math.sqrt(3 / (x.shape[1] * side * side))
        weights = self.tensor(scale, filters, side, side, x.shape[1]).permute(0, 3, 1, 2)
        rest = self.tensor(0.1, filters), [stride] * 2, [side // 2] * 2, [1, 1], 1
        if relu and self.fuses and residual is None:
            return self.torch.cudnn_convolution_relu(x, weights, *rest)
        if relu and self.fuses:
            return self.torch.cudnn_convolution_add_relu(x, weights, residual, 1, *rest)
        y = self.torch.conv2d(x, weights, *rest)
        if residual is not None:
            y += residual
        return y.relu_() if relu else y

    def bottleneck(self, x: Tensor, width: int, is_first: bool) -> Tensor:
        stride = 2 if is_first and width > 64 else 1
        shortcut = self.convolve(x, 4 * width, 1, stride, relu=False) if is_first else x
        y = self.convolve(self.convolve(x, width, 1, 1), width, 3, stride)
        return self.convolve(y, 4 * width, 1, 1, shortcut)

    def classify(self) -> None:
        self.next = 0
        x = self.convolve(self.tensor(1, 1, 224, 224, 3).permute(0, 3, 1, 2), 64, 7, 2)
        x = self.torch.max_pool2d(x, 3, 2, 1)
        for stage, blocks in enumerate([3, 4, 6, 3]):
            for block in range(blocks):
                x = self.bottleneck(x, 64 << stage, block == 0)
        weights = self.tensor(math.sqrt(3 / 2048), 1000, 2048)
        self.torch.addmm(self.tensor(0.1, 1000), x.mean((2, 3)), weights.T, out=self.logits)


def prepare(bench: Bench, fuses: int) -> Job | None:
    if bench.device.type != "cuda":
        return None
    bench.torch.backends.cudnn.benchmark = True
    network = ResNet(bench, bool(fuses))
    network.classify()
    graph = bench.torch.cuda.CUDAGraph()
    with bench.torch.cuda.graph(graph):
        network.classify()
    network.logits.fill_(math.nan)
    return lambda: (graph.replay(), network), network.logits  # It keeps the weights alive.
