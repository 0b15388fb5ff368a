"""The training step as Triton kernels, for square crops of whole windows.

The forward pass gives the plain network's values, bit for bit. The backward pass
recomputes what is cheap, and carries gradients in half precision.
"""

from train.fused.network import Fused, Passes

__all__ = ["Fused", "Passes"]
