"""The weights as the kernels want them: one gather from the flat vector.

Every matrix is turned to [inputs, outputs], and its bias is one more row.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad
from triton import next_power_of_2

from train.shape import CHANNELS, HEADS, Shape, Stage, Tensors, dense_position

_SLICE = 64  # Hidden units.


class Layout:
    """Turns, pads and repeats weights, and sums their gradients back."""

    def __init__(self, shape: Shape) -> None:
        # Places count from 1, so that padding with 0 reads a zero put in front.
        places = shape.split(torch.arange(1, shape.count + 1))
        self._arrays = {stage: _arrange(stage, w) for stage, w in places.items()}
        parts = [a.flatten() for w in self._arrays.values() for a in w.values()]
        self._counts = [len(part) for part in parts]
        self._index = torch.cat(parts).to(shape.device)
        self._count = shape.count

    def weights(self, flat: Tensor) -> dict[Stage, Tensors]:
        """Return quantised weights in half precision, which holds them exactly."""
        return self._views(pad(flat.half(), (1, 0)).take(self._index))

    def gradients(self) -> tuple[Tensor, dict[Stage, Tensors]]:
        """Return zeros for the kernels to add to: whole, and by stage and name."""
        whole = torch.zeros(len(self._index), device=self._index.device)
        return whole, self._views(whole)

    def collect(self, whole: Tensor) -> Tensor:
        """Return the gradient by the flat vector."""
        return whole.new_zeros(self._count + 1).index_add_(0, self._index, whole)[1:]

    def _views(self, whole: Tensor) -> dict[Stage, Tensors]:
        parts = iter(whole.split(self._counts))
        return {
            stage: {name: next(parts).view(a.shape) for name, a in arrays.items()}
            for stage, arrays in self._arrays.items()
        }


def _arrange(stage: Stage, w: Tensors) -> Tensors:
    match stage.kind:
        case "gather":
            return {"linear": _gather(w)}
        case "merge":
            return {"linear": _with_bias(w)}
        case "expand":
            return {"linear": torch.vstack([_with_bias(w), w["skip"].repeat(4)])}
        case "head":
            outputs = len(w["weight"])
            spare = next_power_of_2(outputs) - outputs
            return {"linear": pad(_with_bias(w), (0, spare))}
    *taps, bias = _with_bias(w, "conv.").split(CHANNELS)
    qkv = torch.stack([_with_bias(w, name) for name in ("query.", "key.", "value.")])
    return {
        "conv": torch.vstack([*taps[:4], *taps[5:], taps[4], bias]),  # Centre last.
        "qkv": qkv.unflatten(2, (HEADS, -1)).permute(2, 0, 1, 3),  # Head by head.
        "position": dense_position(w["position"]),
        "out": w["out.weight"].T,
        "up": torch.stack(_with_bias(w, "up.").split(_SLICE, 1)),
        "down": w["down.weight"].T,
    }


def _gather(w: Tensors) -> Tensor:
    """The hints and the strength are weights of inputs that follow the features."""
    told = [w[name] for name in ("hint", "strength") if name in w]
    rows = torch.vstack([w["weight"].T, *told])
    rows = pad(rows, (0, 0, 0, next_power_of_2(len(rows)) - len(rows)))
    return torch.vstack([rows, w.get("bias", torch.zeros_like(rows[0]))])


def _with_bias(w: Tensors, prefix: str = "") -> Tensor:
    turned = w[f"{prefix}weight"].T
    return torch.vstack([turned, w.get(f"{prefix}bias", torch.zeros_like(turned[0]))])
