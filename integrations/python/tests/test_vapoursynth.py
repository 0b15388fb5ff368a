import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
import vapoursynth as vs
from numpy.testing import assert_array_equal

import twofold
from twofold._library import Handle

REPOSITORY = Path(os.environ["REPOSITORY"])
QUICK = {"model": "fast", "device": "cpu"}


def clip_of(array, clip_format, length=1, **properties):
    """Returns a still clip with the channels of an array, cut to each plane's size."""
    height, width, _ = array.shape
    blank = vs.core.std.BlankClip(None, width, height, clip_format, length)

    def fill(n, f):
        frame = f.copy()
        for i, plane in enumerate(planes_of(frame)):
            plane[...] = array[: plane.shape[0], : plane.shape[1], i]
        frame.props.update(properties)
        return frame

    return blank.std.ModifyFrame(blank, fill)


def planes_of(frame):
    return [np.asarray(frame[i]) for i in range(frame.format.num_planes)]


def bytes_of(clip):
    return b"".join(plane.tobytes() for plane in planes_of(clip.get_frame(0)))


def upscaled(clip, **options):
    return twofold.vapoursynth.upscale(clip, **(QUICK | options))


@pytest.mark.parametrize(
    ("clip_format", "channels", "dtype"),
    [(vs.GRAY8, 1, np.uint8), (vs.RGB24, 3, np.uint8), (vs.RGB48, 3, np.uint16)],
)
def test_rgb_and_grey_give_the_bytes_of_the_command(
    picture, by_command, clip_format, channels, dtype
):
    array = picture(channels, dtype)
    frame = upscaled(clip_of(array, clip_format)).get_frame(0)
    assert_array_equal(np.dstack(planes_of(frame)), by_command(array, "--model=fast"))


@pytest.mark.parametrize(
    ("clip_format", "properties", "tags"),
    [
        (vs.YUV420P8, {}, "C420mpeg2"),
        (vs.YUV420P8, {"_ChromaLocation": 1}, "C420jpeg"),
        (vs.YUV420P8, {"_ChromaLocation": 2}, "C420paldv"),
        (vs.YUV422P10, {"_ColorRange": 1}, "C422p10"),
        (vs.YUV444P8, {"_ColorRange": 0}, "C444 XCOLORRANGE=FULL"),
        (vs.YUV444P16, {"_Range": 1}, "C444p16 XCOLORRANGE=FULL"),
    ],
)
def test_yuv_gives_the_bytes_of_the_command(
    run, picture, clip_format, properties, tags
):
    depth = vs.core.get_video_format(clip_format).bits_per_sample
    array = picture(3, np.uint16, 24, 38) >> (16 - depth)
    clip = clip_of(array, clip_format, **properties)
    stream = f"YUV4MPEG2 W38 H24 F25:1 Ip {tags}\nFRAME\n".encode() + bytes_of(clip)
    large = run("upscale", "--model=fast", "--device=cpu", "-", "-", stdin=stream)
    assert bytes_of(upscaled(clip)) == large.split(b"FRAME\n", 1)[1]


def test_the_matrix_is_stated_and_other_properties_are_kept(picture):
    def result(width=38, **properties):
        clip = clip_of(picture(3, height=8, width=width), vs.YUV420P8, **properties)
        return upscaled(clip).get_frame(0).props

    assert result()["_Matrix"] == 6
    assert result(width=1280, _Matrix=2)["_Matrix"] == 1
    assert result(_Matrix=9)["_Matrix"] == 9
    kept = {"_SARNum": 8, "_SARDen": 9, "_DurationNum": 7, "data": b"\0\xff"}
    assert kept.items() <= dict(result(**kept)).items()


@pytest.mark.parametrize("clip_format", [vs.RGB24, vs.YUV444P8])
def test_alpha_is_upscaled(picture, by_command, clip_format):
    array = picture(4)
    alpha = clip_of(array[..., 3:], vs.GRAY8)
    frame = upscaled(clip_of(array, clip_format).std.ClipToProp(alpha)).get_frame(0)
    large = np.dstack(planes_of(frame) + planes_of(frame.props["_Alpha"]))
    if clip_format == vs.RGB24:
        assert_array_equal(large, by_command(array, "--model=fast"))
    else:
        assert_array_equal(large[..., 3:], by_command(array[..., 3:], "--model=fast"))


def test_alpha_of_another_size_is_refused():
    clip = vs.core.std.BlankClip(None, 16, 16, vs.RGB24)
    alpha = vs.core.std.BlankClip(None, 8, 8, vs.GRAY8)
    with pytest.raises(vs.Error, match="_Alpha must be"):
        upscaled(clip.std.ClipToProp(alpha)).get_frame(0)


@pytest.mark.parametrize("clip_format", [vs.RGBS, vs.RGBH, vs.GRAY32, vs.YUV411P8])
def test_other_formats_are_refused_by_name(clip_format):
    clip = vs.core.std.BlankClip(format=clip_format)
    with pytest.raises(twofold.InputError, match=clip.format.name):
        upscaled(clip)


@pytest.mark.parametrize("varying", ["varsize", "varformat"])
def test_varying_clips_are_refused(varying):
    with pytest.raises(twofold.InputError, match="throughout"):
        upscaled(vs.core.std.BlankClip(**{varying: True}))


def test_interlaced_frames_are_refused():
    clip = vs.core.std.BlankClip(None, 16, 16).std.SetFieldBased(2)
    with pytest.raises(vs.Error, match="frame 3 is interlaced"):
        upscaled(clip).get_frame(3)


def test_frames_overlap(monkeypatch, picture):
    vs.core.num_threads = 4
    all_three = threading.Barrier(3, timeout=60)
    monkeypatch.setattr(Handle, "upscale", lambda *_: all_three.wait())
    clip = upscaled(clip_of(picture(3), vs.RGB24, length=3))
    for request in [clip.get_frame_async(n) for n in range(3)]:
        request.result()


def test_an_upscaler_is_kept_until_its_model_file_changes(tmp_path, picture):
    clip = clip_of(picture(3), vs.RGB24)
    model = tmp_path / "model"
    shutil.copy2(REPOSITORY / "rr/weights/fast.safetensors", model)
    first = bytes_of(upscaled(clip, model=model))
    opened = twofold.vapoursynth._open.cache_info().misses
    assert bytes_of(upscaled(clip, model=model)) == first
    assert twofold.vapoursynth._open.cache_info().misses == opened
    shutil.copyfile(REPOSITORY / "rr/weights/default.safetensors", model)
    assert bytes_of(upscaled(clip, model=model)) != first


def frames_of(run, name):
    raw = ["-fps_mode", "passthrough", "-f", "rawvideo", "-"]
    return run("ffmpeg", "-v", "error", "-i", name, *raw)


def test_vspipe(run, tmp_path):
    (tmp_path / "bars.vpy").write_text(
        "import twofold, vapoursynth as vs\n"
        "clip = vs.core.std.BlankClip(None, 160, 48, vs.YUV420P8, 7).text.FrameNum()\n"
        "clip = clip.std.SetFrameProps(_ChromaLocation=1)\n"  # as its Y4M says
        "clip.set_output(1)\n"
        "twofold.vapoursynth.upscale(clip, model='fast').set_output(0)\n"
    )
    run("vspipe", "-c", "y4m", "-o", "1", "bars.vpy", "small.y4m")
    run("vspipe", "-c", "y4m", "bars.vpy", "large.y4m")
    run("upscale", "--model=fast", "small.y4m", "wanted.y4m")
    assert frames_of(run, "large.y4m") == frames_of(run, "wanted.y4m")


@pytest.mark.parametrize("matrix", ["bt709", "smpte170m", "bt2020nc"])
def test_mpv_runs_the_script_of_the_manual(run, matrix):
    """mpv plays on when a filter fails, so only its pixels prove anything."""
    bars = ["-f", "lavfi", "-i", "testsrc2=64x48:rate=10:duration=1"]
    tags = ["-vf", f"setparams=colorspace={matrix}:range=tv"]
    run("ffmpeg", "-v", "error", *bars, *tags, "-c:v", "libx264", "-g", "5", "in.mkv")
    lossless = ["--encode", "-c:v ffv1"]
    run("upscale", "--model=fast", *lossless, "in.mkv", "wanted.mkv")
    script = Path(os.environ["FIXTURES"], "twofold.vpy")
    mpv = ["mpv", "--no-config", f"--vf=vapoursynth={script}", "--ovc=ffv1", "in.mkv"]
    wanted = frames_of(run, "wanted.mkv")

    run(*mpv, "--o=all.mkv")
    assert frames_of(run, "all.mkv") == wanted
    run(*mpv, "--start=0.5", "--o=end.mkv")
    assert frames_of(run, "end.mkv") == wanted[len(wanted) // 2 :]
