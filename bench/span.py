"""Time a network of SPAN's shape in cuDNN, in f16, and print the benchmark's JSON.

SPAN (Wan et al. 2024) at 2x, once its branches are merged: 48 channels, six blocks of
three 3x3 convolutions, 410 thousand multiply-adds an input pixel. Time does not depend
on the weights, so they are random.
"""

import argparse
import json
import statistics
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

CHANNELS = 48
BLOCKS = 6


def conv(inputs: int = CHANNELS, outputs: int = CHANNELS, size: int = 3) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, padding=size // 2)


class Span(nn.Module):
    """The network's layers and the activations between them."""

    def __init__(self) -> None:
        super().__init__()
        self.first = conv(inputs=3)
        self.blocks = nn.ModuleList(
            nn.Sequential(conv(), nn.SiLU(), conv(), nn.SiLU(), conv())
            for _ in range(BLOCKS)
        )
        self.last = conv()
        self.join = conv(inputs=4 * CHANNELS, size=1)
        self.head = conv(outputs=3 * 4)

    def forward(self, picture: Tensor) -> Tensor:
        features = [self.first(picture)]
        for block in self.blocks:
            change = block(features[-1])
            features.append((change + features[-1]) * (torch.sigmoid(change) - 0.5))
        joined = torch.cat(
            [features[0], self.last(features[-1]), features[1], features[-2]], dim=1
        )
        return functional.pixel_shuffle(self.head(self.join(joined)), 2)


def milliseconds(work: Callable[[], object], runs: int) -> list[float]:
    """Return the GPU times of work as one CUDA graph, where launching costs nothing."""
    for _ in range(3):  # lets cuDNN choose its algorithms
        work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    times = []
    for _ in range(runs):
        start, end = (
            torch.Event("cuda", enable_timing=True),
            torch.Event("cuda", enable_timing=True),
        )
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--height", type=int, default=720, help="of the 16:9 input")
    height = parser.parse_args().height
    if not torch.cuda.is_available():
        parser.exit(1, "span.py: PyTorch finds no CUDA device\n")
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)

    def frame(channels: int) -> Tensor:
        values = torch.rand(
            1, channels, height, height * 16 // 9, device="cuda", dtype=torch.half
        )
        return values.contiguous(memory_format=torch.channels_last)

    network = Span().cuda().half()
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    for layer in layers:
        layer.weight.data = layer.weight.data.contiguous(
            memory_format=torch.channels_last
        )
    inputs = {layer.in_channels: frame(layer.in_channels) for layer in layers}

    def convolutions() -> None:
        """The least that any fusing of the other operations could leave."""
        for layer in layers:
            functional.conv2d(
                inputs[layer.in_channels], layer.weight, padding=layer.padding
            )

    def result(name: str, work: Callable[[], object]) -> dict[str, object]:
        times = milliseconds(work, runs=100)
        return {
            "method": name,
            "device": torch.cuda.get_device_name(),
            "kernel": "cuDNN f16",
            "height": height,
            "macs": sum(layer.weight.numel() for layer in layers)
            * inputs[3][0, 0].numel(),
            "frame": {
                "median_ms": statistics.median(times),
                "p99_ms": sorted(times)[98],
            },
        }

    results = [
        result("SPAN", lambda: network(inputs[3])),
        result("SPAN, convolutions alone", convolutions),
    ]
    print(json.dumps({"speed": results}, indent=1))


if __name__ == "__main__":
    main()
