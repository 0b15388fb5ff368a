"""Training, settings, checkpoints and model files, on the CPU."""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from train import checkpoint, convert, export, pixels, surgery
from train.__main__ import main
from train.data import Batch, menus
from train.data.batch import Source
from train.plain import Plain
from train.recipe import MAIN, PRESETS, Recipe, parse
from train.shape import Shape
from train.trainer import Trainer, score, upscale, upscale_twice
from train.vectors import lively

_TINY = "m,token=2,outline=b,crop=16,batch=2,seconds=0.01"
_ROOT = Path(__file__).parent.parent
_SHAPE = Shape(2, "b")


def _embedded(name: str) -> export.Model:
    return export.read_model(_ROOT / "rr/weights" / f"{name}.safetensors")


def _save(path: Path, shape: Shape, weights: torch.Tensor, progress: float) -> None:
    checkpoint.save(path, shape, {MAIN: checkpoint.Trained(weights, progress)})


def _resume(folder: Path, text: str, seed: int) -> tuple[Recipe, torch.Tensor, float]:
    """Return the recipe, and the weights that it trains with their progress."""
    recipe, sets = checkpoint.resume(folder, text, seed)
    return recipe, *sets[recipe.specialist]


def _scene() -> Image.Image:
    with Image.open(_ROOT / "samples" / "scene.png") as scene:
        return scene.convert("RGB")


def test_training_learns_what_interpolation_cannot_do() -> None:
    torch.manual_seed(0)

    def blocks() -> Batch:
        low = torch.randint(100, 156, (4, 16, 16, 1)).byte().expand(-1, -1, -1, 3)
        high = low.repeat_interleave(2, 1).repeat_interleave(2, 2)
        return Batch(low, high, *torch.zeros(2, 4, dtype=torch.long))

    network, weights, unseen = Plain(_SHAPE), _SHAPE.initial(0), blocks()
    before = score(network, weights, unseen)
    recipe = parse("m,rate=0.1,batch=4")
    Trainer(network, weights, blocks, recipe).run(30, recipe.controls(0, 30))
    assert score(network, weights, unseen) > before + 2


def test_runs_add_up(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    pictures, out = tmp_path / "pictures", tmp_path / "out"
    pictures.mkdir()
    for seed in range(2):
        noise = np.random.default_rng(seed).integers(256, size=(32, 32), dtype=np.uint8)
        Image.fromarray(noise).save(pictures / f"{seed}.png")

    def run(settings: str, seed: int) -> torch.Tensor:
        flags = f"--device cpu --synthetic 0 --pairs 2 --reports 1 --seed {seed}"
        folders = ["--data", str(pictures), "--out", str(out)]
        main([f"{_TINY},{settings}", *flags.split(), *folders])
        return export.read_model(out / "m.safetensors")[1]

    first, second = run("until=0.5", 1), run("until=1", 2)
    assert 0 < (second - first).norm() < 0.1 * (second - _SHAPE.initial(2)).norm()
    report = capsys.readouterr().out
    assert "m  50%" in report
    assert "m 100%" in report
    with pytest.raises(ValueError, match="already at 1; set start="):
        run("until=1", 3)
    assert sorted(path.name for path in out.iterdir()) == ["m.pt", "m.safetensors"]


def test_a_restoring_model_trains_beside_a_taught_one(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    for number in range(2):
        _scene().crop((256 * number, 256, 256 * number + 256, 512)).save(
            tmp_path / f"{number}.png"
        )
    _save(tmp_path / "old", _SHAPE, _SHAPE.initial(0), 1)
    old = tmp_path / "old.safetensors"
    settings = f"parent={old},crop=16,batch=16,seconds=0.01"
    flags = (
        f"--device cpu --synthetic 0 --pairs 16 --reports 1 --seed 1 --teacher {old}"
    )
    folders = f"--data {tmp_path} --out {tmp_path} --lock {tmp_path}/lock"
    main(f"restore,{settings} fast,{settings} {flags} {folders}".split())
    restore, fast = (s for s in capsys.readouterr().out.splitlines() if "100%" in s)
    assert restore.startswith("restore 100%")
    assert " soft " in restore
    assert fast.startswith("fast 100%")
    assert " box " in fast
    assert export.read_model(tmp_path / "restore.safetensors")[0].strength == 50


def test_each_run_of_a_command_trains_one_set_and_keeps_the_others(
    tmp_path: Path,
) -> None:
    for number in range(2):
        _scene().crop((256 * number, 256, 256 * number + 256, 512)).save(
            tmp_path / f"{number}.png"
        )
    first = _SHAPE.quantise(_SHAPE.initial(0))

    def run(*settings: str) -> export.Model:
        flags = "--device cpu --synthetic 0 --pairs 2 --reports 1 --seed 1"
        folders = f"--data {tmp_path} --out {tmp_path}"
        runs = [f"{_TINY},rate=0.5,{own}" for own in settings]
        main([*runs, *flags.split(), *folders.split()])
        return export.read_model(tmp_path / "m.safetensors")

    with pytest.raises(ValueError, match="a specialist needs this model"):
        run("specialist=photo")
    _save(tmp_path / "m", _SHAPE, first, 0.5)
    _, weights, specialists = run("specialist=photo", "specialist=render")
    assert torch.equal(weights, first)
    assert list(specialists) == ["photo", "render"]
    assert not any(torch.equal(own, first) for own in specialists.values())

    _, weights, kept = run("until=1")
    assert not torch.equal(weights, first)
    assert all(torch.equal(kept[source], own) for source, own in specialists.items())
    with pytest.raises(ValueError, match="already at 1"):
        run("specialist=photo")


def test_a_restoring_child_drops_its_parents_specialists(tmp_path: Path) -> None:
    parent = _ROOT / "rr/weights/default.safetensors"
    assert list(checkpoint.resume(tmp_path, f"restore,parent={parent}", 0).sets) == [
        MAIN
    ]


def test_a_checkpoint_of_the_first_release_resumes(tmp_path: Path) -> None:
    weights = lively(_SHAPE)
    torch.save((2, "b", weights, 0.25), tmp_path / "m.pt")
    _, saved, progress = _resume(tmp_path, _TINY, 0)
    assert torch.equal(saved, weights)
    assert progress == 0.25


def test_two_views_of_a_picture_are_better_than_one() -> None:
    shape, weights, _ = _embedded("fast")
    truth = _scene().crop((512, 256, 768, 512))
    high, low = (torch.from_numpy(np.array(truth.reduce(n)))[None] for n in (1, 2))
    pairs = Batch(low, high, *torch.zeros(2, 1, dtype=torch.long))
    one, two = (way(Plain(shape), weights, pairs) for way in (upscale, upscale_twice))
    assert pixels.psnr(two, high) > pixels.psnr(one, high)


def test_a_model_file_alone_resumes(tmp_path: Path) -> None:
    weights = lively(_SHAPE)
    _save(tmp_path / "m", _SHAPE, weights, 0.25)
    _, saved, progress = _resume(tmp_path, _TINY, 0)
    assert torch.equal(saved, weights)
    assert progress == 0.25
    (tmp_path / "m.pt").unlink()
    _, saved, progress = _resume(tmp_path, f"{_TINY},start=0.5", 0)
    assert torch.equal(saved, _SHAPE.quantise(weights))
    assert progress == 0.5


@pytest.mark.parametrize("suffix", [".pt", ".safetensors"])
def test_a_file_that_cannot_resume_is_named(tmp_path: Path, suffix: str) -> None:
    _save(tmp_path / "m", _SHAPE, lively(_SHAPE), 0.5)
    if suffix != ".pt":
        (tmp_path / "m.pt").unlink()
    path = tmp_path / f"m{suffix}"
    with pytest.raises(ValueError, match=f"m{suffix}: .*token=2,outline=b"):
        checkpoint.resume(tmp_path, f"{_TINY},outline=bb", 0)
    whole = path.read_bytes()
    for length in (0, 5, 300, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=f"m{suffix}: not a whole"):
            checkpoint.resume(tmp_path, _TINY, 0)


@pytest.mark.parametrize("gone", [".pt", ".safetensors"])
def test_a_stored_model_outlives_its_preset(tmp_path: Path, gone: str) -> None:
    shape = Shape(1, "bvB^")
    _save(tmp_path / "default", shape, shape.quantise(lively(shape)), 0.5)
    (tmp_path / f"default{gone}").unlink()
    recipe, weights, _ = _resume(tmp_path, "default,start=0.5", 0)
    assert recipe == parse("default,start=0.5,outline=bvB^")
    assert torch.equal(weights, shape.quantise(lively(shape)))


def test_a_child_starts_as_its_parent_and_keeps_its_strength(tmp_path: Path) -> None:
    weights = _SHAPE.quantise(lively(_SHAPE))
    _save(tmp_path / "old", _SHAPE, weights, 1)
    text = f"restore,name=m,parent={tmp_path}/old.safetensors,strength=60"
    recipe, child, progress = _resume(tmp_path, text, 0)
    assert (recipe.token, recipe.outline, progress) == (2, "b", 0)
    shape = recipe.shape()
    low = torch.from_numpy(np.array(_scene().resize((16, 8))))[None]

    def gathered(shape: Shape, weights: torch.Tensor, strength: int) -> torch.Tensor:
        told = torch.tensor([[1], [strength]])
        return next(Plain(shape).trace(weights, low, told[0], told[1]))

    wanted = gathered(_SHAPE, weights, 0)
    assert (gathered(shape, child, 50) == wanted).float().mean() > 0.99
    assert (gathered(shape, child, 100) == wanted).float().mean() < 0.7

    _save(tmp_path / "m", shape, child, 0.5)
    assert export.read_model(tmp_path / "m.safetensors")[0].strength == 60
    recipe, resumed, progress = _resume(tmp_path, "m", 1)
    assert (recipe.strength, progress) == (60, 0.5)
    assert torch.equal(resumed, child)


def test_only_a_dead_colour_is_revived() -> None:
    weights = lively(_SHAPE)
    rows = _SHAPE.split(weights)[_SHAPE.stages[-1]]["weight"]
    rows[2::3] = 0
    before = rows.clone()
    low = torch.from_numpy(np.array(_scene().resize((32, 32))))[None]
    batch = Batch(low, low, torch.tensor([0]), torch.tensor([0]))
    surgery.revive_colours(_SHAPE, weights, batch, 0.3)
    assert torch.allclose(rows[2::3] @ rows[2::3].T, 0.09 * torch.eye(16), atol=1e-5)
    assert torch.equal(rows[::3], before[::3])
    assert torch.equal(rows[1::3], before[1::3])


def test_another_programs_file_does_not_resume(tmp_path: Path) -> None:
    save_file({"weight": torch.zeros(1)}, tmp_path / "m.safetensors")
    with pytest.raises(ValueError, match=r"m\.safetensors: not a model that"):
        checkpoint.resume(tmp_path, _TINY, 0)


def test_divergence_leaves_the_last_files(tmp_path: Path) -> None:
    _save(tmp_path / "m", _SHAPE, lively(_SHAPE), 0.5)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match="diverged"):
        _save(tmp_path / "m", _SHAPE, lively(_SHAPE) / 0, 0.6)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("text", "crop"),
    [("m", 96), ("m,outline=vvvb^^^", 64), ("fast,outline=vvvb^^^", 128)],
)
def test_a_crop_that_is_not_given_fits_the_outline(text: str, crop: int) -> None:
    assert parse(text).crop == crop


@pytest.mark.parametrize("name", ["fast", "default", "best"])
def test_the_embedded_models_fit_their_presets_and_are_alive(name: str) -> None:
    """A level that has died at its clamps gives the same tokens for any picture."""
    shape, weights, specialists = _embedded(name)
    assert set(specialists) == set(menus.SPECIALISTS)
    assert (shape.token, shape.outline) == (PRESETS[name].token, PRESETS[name].outline)
    low = torch.from_numpy(np.array(_scene().resize((64, 32))))[None]
    for source, own in ({"auto": weights} | specialists).items():
        told = torch.tensor([[Source[source.upper()]], [0]])
        for tokens in Plain(shape).trace(own, low, *told):
            assert (tokens.abs() >= 3.75).float().mean() < 0.01
            assert tokens.std((1, 2)).mean() > 0.05


@pytest.mark.parametrize("name", ["default", "best"])
def test_the_larger_models_correct_both_colour_differences(name: str) -> None:
    shape, _, specialists = _embedded(name)
    weights = specialists["render"]
    truth = _scene().crop((560, 200, 720, 296))  # Coloured flags.
    high, low = (torch.from_numpy(np.array(truth.reduce(n)))[None] for n in (1, 2))
    sums = Plain(shape).sums(
        weights, Batch(low, high, torch.tensor([2]), torch.tensor([50]))
    )
    ours, plain = (
        pixels.opponent(out - high)[..., 1:].square().mean((0, 1, 2))
        for out in (pixels.unrounded(sums, low, 1), pixels.interpolated(low))
    )
    assert (ours < 0.6 * plain).all()


def test_a_file_of_format_1_converts(tmp_path: Path) -> None:
    old = _ROOT / "internal/network/reference/testdata/token2.safetensors"
    convert.main([str(old), str(tmp_path / "new")])
    (_, before, _), (shape, after, _) = map(export.read_model, (old, tmp_path / "new"))
    assert b'"version":"2"' in (tmp_path / "new").read_bytes()
    assert torch.equal(shape.quantise(after), after)
    assert 0 < (after - before).norm() < 0.01 * before.norm()


def test_export_keeps_every_sum_exact() -> None:
    shape = Shape(2, "BvB^")
    for tensors in shape.split(export.bounded(shape, lively(shape, 40))).values():
        sums = {k: w.abs().sum(1) for k, w in tensors.items() if k.endswith("weight")}
        if "out.weight" in sums:
            sums["down.weight"] += sums["out.weight"]
        assert 400 < 4 * torch.cat(list(sums.values())).max() < 512 - 32


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m,speed=1", "'speed' is none of"),
        ("m,batch=many", "batch must be of type int"),
        ("../m", "a name is"),
        ("m,token=3", "must be 1 or 2"),
        ("m,outline=bxb", "b, B, v and"),
        ("m,outline=b^bv", "must pair up"),
        ("m,token=2,outline=vb^,crop=48", "multiple of 32"),
        ("m,strength=101", "from 0 to 100"),
        ("m,specialist=video", "must be one of photo, render, compressed"),
        ("restore,specialist=photo", "no room for specialists"),
        ("m,seconds=nan", "must be positive"),
        ("m,rms=2", "from 0 to 1"),
        ("m,steady=-1", "0 or more"),
        ("m,start=0.5,until=0.5", "must rise"),
    ],
)
def test_wrong_settings_are_explained(text: str, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        parse(text)
