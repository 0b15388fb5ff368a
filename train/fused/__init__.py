"""The training step as Triton kernels, for square crops of whole windows.

The forward pass gives the plain network's values. The backward pass recomputes what
is cheap, and carries gradients in half precision.
"""

from train.fused.network import Fused

__all__ = ["Fused"]
