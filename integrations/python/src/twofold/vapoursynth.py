"""A VapourSynth filter, for mpv, vspipe and any other program that runs its scripts."""

import functools
import os
from pathlib import Path
from typing import Any

import vapoursynth as vs

from twofold._errors import InputError
from twofold._library import Format, Frame, Handle, Matrix, Plane, Siting, new_frame
from twofold._upscaler import Alpha, Edge, Source

__all__ = ["upscale"]

# By how many times chroma is halved across and down.
_YUV_FORMATS = {(0, 0): Format.YUV444, (1, 0): Format.YUV422, (1, 1): Format.YUV420}

# Frame properties number the matrices as ITU-T H.273 does.
_BT709 = 1
_SMPTE170M = 6
_UNSTATED = (None, 0, 2, 3)  # absent, RGB, unspecified or reserved
# Any other is taken for BT.709. That only tints what the network sees, and the way
# back undoes it.
_MATRICES = {
    4: Matrix.BT601,
    5: Matrix.BT601,
    6: Matrix.BT601,
    9: Matrix.BT2020,
    10: Matrix.BT2020,
}
_SITINGS = {1: Siting.CENTER, 2: Siting.TOP_LEFT}


def upscale(
    clip: vs.VideoNode,
    model: str | os.PathLike[str] = "default",
    source: Source = "auto",
    device: str | int = "auto",
    *,
    strength: int | None = None,
    edge: Edge = "mirror",
    alpha: Alpha = "opacity",
    kernel: str = "auto",
    tile: int = 0,
) -> vs.VideoNode:
    """Returns a clip at twice its width and height, in the same format.

    The clip is YUV 4:4:4, 4:2:2 or 4:2:0, RGB or grey, with 8 to 16 bits. The other
    arguments are those of `twofold.Upscaler`.
    """
    layout = _layout_of(clip)
    handle = _open(
        _modified(model),
        model=os.fspath(model),
        source=source,
        device=str(device),
        strength=strength,
        edge=edge,
        alpha=alpha,
        kernel=kernel,
        tile=tile,
    )

    def upscale_frame(n: int, f: vs.VideoFrame) -> vs.VideoFrame:
        if f.props.get("_FieldBased", 0) != 0:
            raise InputError(
                f"frame {n} is interlaced: deinterlace the clip first or, if it is "
                "only marked so, use std.SetFieldBased(clip, 0)"
            )
        return _upscale_frame(handle, layout, f)

    # One ModifyFrame works on one frame at a time, which would leave the GPU idle
    # during every transfer. So frames are dealt to one for each thread.
    outline = clip.std.BlankClip(width=2 * clip.width, height=2 * clip.height)
    workers = [
        outline.std.ModifyFrame(clip, upscale_frame) for _ in range(vs.core.num_threads)
    ]
    return outline.std.FrameEval(lambda n: workers[n % len(workers)])


def _layout_of(clip: vs.VideoNode) -> Format:
    if not isinstance(clip, vs.VideoNode):
        raise TypeError(f"clip must be a VideoNode, and not {type(clip).__name__}")
    given = clip.format
    if given.color_family == vs.UNDEFINED or clip.width == 0:
        raise InputError("the clip must have one format and one size throughout")
    layout: Format | None = Format.GREY
    if given.color_family == vs.RGB:
        layout = Format.PLANAR_RGB
    elif given.color_family == vs.YUV:
        layout = _YUV_FORMATS.get((given.subsampling_w, given.subsampling_h))
    if layout is None or given.sample_type != vs.INTEGER or given.bits_per_sample > 16:
        raise InputError(
            f"the clip is {given.name}: convert it to YUV 4:4:4, 4:2:2 or 4:2:0, RGB "
            "or grey, with 8 to 16 integer bits"
        )
    return layout


def _modified(model: str | os.PathLike[str]) -> int | None:
    return Path(model).stat().st_mtime_ns if Path(model).is_file() else None


@functools.lru_cache(maxsize=2)
def _open(_model_modified: int | None, **options: Any) -> Handle:  # noqa: ANN401
    """Keeps the latest upscalers open, since mpv runs its script again at each seek.

    The first argument makes a model file that has changed count as another model.
    """
    return Handle(**options)


def _upscale_frame(
    handle: Handle, layout: Format, source: vs.VideoFrame
) -> vs.VideoFrame:
    result = _twice_the_size(source)
    alpha = source.props.get("_Alpha")
    if alpha is not None:
        _check_alpha(alpha, source)
        large_alpha = _twice_the_size(alpha)

    if alpha is not None and layout == Format.PLANAR_RGB:
        handle.upscale(
            _describe(Format.PLANAR_RGBA, source, alpha),
            _describe(Format.PLANAR_RGBA, result, large_alpha),
        )
    else:
        description = _describe(layout, source)
        if source.format.color_family == vs.YUV:
            result.props["_Matrix"] = _describe_colour(source, description)
        handle.upscale(description, _describe(layout, result))
        if alpha is not None:
            handle.upscale(
                _describe(Format.GREY, alpha), _describe(Format.GREY, large_alpha)
            )

    if alpha is not None:
        result.props["_Alpha"] = large_alpha
    return result


def _check_alpha(alpha: vs.VideoFrame, source: vs.VideoFrame) -> None:
    wanted = source.format.replace(
        color_family=vs.GRAY, subsampling_w=0, subsampling_h=0
    )
    same_size = (alpha.width, alpha.height) == (source.width, source.height)
    if alpha.format.id != wanted.id or not same_size:
        raise InputError(f"_Alpha must be {wanted.name}, and of its frame's size")


def _twice_the_size(frame: vs.VideoFrame) -> vs.VideoFrame:
    """Returns a frame with the same properties, whose samples hold anything."""
    large = vs.core.create_video_frame(
        frame.format.id, 2 * frame.width, 2 * frame.height
    )
    large.props.update(frame.props)
    return large


def _describe(layout: Format, *frames: vs.VideoFrame) -> Frame:
    """Describes the planes of one frame, or of a frame and its alpha."""
    planes = []
    for frame in frames:
        pointer_to = frame.get_read_ptr if frame.readonly else frame.get_write_ptr
        for i in range(frame.format.num_planes):
            planes.append(Plane(pointer_to(i).value, frame.get_stride(i)))
    first = frames[0]
    depth = first.format.bits_per_sample
    return new_frame(layout, depth, first.width, first.height, planes)


def _describe_colour(frame: vs.VideoFrame, description: Frame) -> int:
    """Describes how a YUV frame is coded, and returns the number of its matrix.

    The result must state that, or a player would guess another from the new size.
    """
    properties = frame.props
    matrix = properties.get("_Matrix")
    if matrix in _UNSTATED:
        matrix = properties.get("_ColorSpace")  # mpv's name for it
    if matrix in _UNSTATED:
        is_high_definition = frame.width >= 1280 or frame.height > 576
        matrix = _BT709 if is_high_definition else _SMPTE170M
    description.matrix = _MATRICES.get(matrix, Matrix.BT709)
    description.siting = _SITINGS.get(properties.get("_ChromaLocation"), Siting.LEFT)
    # Later releases of VapourSynth have renamed this, and exchanged its values.
    if "_Range" in properties:
        description.range = properties["_Range"] == 1
    else:
        description.range = properties.get("_ColorRange") == 0
    return int(matrix)
