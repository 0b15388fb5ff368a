from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from train.data.dice import Dice
from train.temporal import __main__ as trainer
from train.temporal import score, vectors
from train.temporal.clips import Clips, draw_clips, read_textures
from train.temporal.model import SequenceShape, model_file, read_model
from train.temporal.motion import FRAMES
from train.temporal.network import PlainPasses
from train.temporal.playlist import Playlist
from train.temporal.recipe import Recipe
from train.temporal.stages import Frames
from train.temporal.trainer import Trainer
from train.temporal.views import Pace

CPU = torch.device("cpu")
SMALL = (
    "--device cpu --clips 2 --held-out 1 --side 8 --samples 1 --loops 0 --reports 1"
    " --seed 1"
)


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for number in range(3):
        coarse = np.random.default_rng(number).integers(256, size=(48, 48, 3))
        picture = Image.fromarray(coarse.astype(np.uint8)).resize((256, 256))
        picture.save(folder / f"{number}.png")
    return folder


@pytest.fixture(scope="module")
def clips(pictures):
    textures = read_textures(sorted(pictures.iterdir()), CPU)
    paces = torch.tensor([Pace.STILL, Pace.TURN, Pace.WALK, Pace.WALK])
    return draw_clips(textures, Dice(3, CPU), paces, 24, 3, odd=False)


def untrained(outline=""):
    shape = SequenceShape(outline)
    return shape, shape.quantise(shape.initial(1))


def psnr(clips, frames, shape, weights):
    with torch.no_grad():
        states = score.play(PlainPasses(shape, weights), frames, range(FRAMES))
        shown = torch.stack([state.picture() for state in states], 1)
    return score.score(shown[:, 8:], clips.truth[:, 8:]).psnr


def test_the_drawn_motion_and_jitter_have_the_signs_that_the_stages_expect(clips):
    frames = clips.frames
    right = psnr(clips, frames, *untrained())
    assert psnr(clips, frames._replace(jitter=-frames.jitter), *untrained()) < right - 1
    assert psnr(clips, frames._replace(motion=-frames.motion), *untrained()) < right - 1


def test_training_beats_plain_accumulation(clips):
    torch.manual_seed(1)
    shape, weights = untrained()
    before = psnr(clips, clips.frames, shape, weights)
    recipe = Recipe("test", rate=0.02, settle=0)
    playlist = Playlist(clips, Dice(1, CPU), batch=4, length=4)
    learner = Trainer(shape, lambda w: PlainPasses(shape, w), weights, playlist, recipe)
    learner.run(100, recipe.controls(0.3, 1000))
    learner.run(30, recipe.controls(0.9, 1000))
    assert psnr(clips, clips.frames, shape, shape.quantise(weights)) > before + 1


def test_a_sequence_runs_on_from_step_to_step_until_it_is_cut(monkeypatch):
    torch.manual_seed(1)
    # A frame's truth says which it is.
    numbers = torch.cartesian_prod(
        torch.arange(5), torch.arange(FRAMES), torch.arange(1)
    )
    truth = numbers.byte().view(5, FRAMES, 1, 1, 3).repeat(1, 1, 2, 2, 1)
    zeros = torch.zeros(5, FRAMES, 1, 1, 2)
    frames = Frames(truth[:, :, :1, :1], zeros, zeros[..., 0], zeros[:, :, 0, 0])
    monkeypatch.setattr("train.temporal.playlist._STEADY_LIGHT", 1e9)
    playlist = Playlist(Clips(frames, truth, torch.ones(5)), Dice(1, CPU), 3, 6)
    runs = []
    for step in range(320):
        runs.append(playlist.deal())
        assert runs[-1].before.history.eq(step // 32).all()
        playlist.carry(runs[-1].before._replace(history=runs[-1].before.history + 1))
    clip, time, _ = (
        torch.cat([r.truths[1:, :, 0, 0] for r in runs[::32]]).int().unbind(-1)
    )
    follows = torch.cat([run.follows for run in runs[::32]])
    assert ((clip.diff(dim=0) == 0) & (time.diff(dim=0) % FRAMES == 1))[
        follows[1:]
    ].all()

    resets = torch.stack([run.frames.settings[..., -1] for run in runs]).bool()
    cuts = ~torch.stack([run.follows for run in runs])
    assert resets[:32, 0].all()
    assert not (resets & ~cuts).any()
    assert 0 < resets[32:].sum() < cuts[32:].sum()


def test_some_cuts_show_only_in_the_colours():
    torch.manual_seed(1)
    # Each clip has a depth of its own, and only the first two are still.
    depth = torch.arange(2.0, 6.0).view(4, 1, 1, 1).repeat(1, FRAMES, 1, 1)
    truth = depth.byte()[..., None].repeat(1, 1, 2, 2, 3)
    zeros = torch.zeros(4, FRAMES, 1, 1, 2)
    frames = Frames(truth[:, :, :1, :1], zeros, depth, zeros[:, :, 0, 0])
    paces = torch.tensor([Pace.STILL, Pace.STILL, Pace.WALK, Pace.TURN])
    playlist = Playlist(Clips(frames, truth, paces), Dice(1, CPU), 10, 6)
    runs = [playlist.deal() for _ in range(96)][32:]
    surfaces = torch.cat([run.frames.surfaces[:, -1] for run in runs])
    assert surfaces.eq(surfaces[0]).all()
    assert max(run.truths[:, -1].max() for run in runs) == 3
    assert not all(run.follows[:, -1].all() for run in runs)
    assert not any(run.frames.settings[:, -1, -1].any() for run in runs)


def test_a_model_file_reads_back_as_it_was(tmp_path):
    shape, weights = untrained("bvb^")
    (tmp_path / "m").write_bytes(model_file(shape, weights))
    stored, read = read_model(tmp_path / "m")
    assert stored.outline == "bvb^"
    assert read.equal(weights)


def test_the_commands_train_resume_and_score(pictures, clips, tmp_path, capsys):
    def train(settings=""):
        model = f"tiny,outline=b,seconds=0.01,batch=2,frames=2,rate=0.1{settings}"
        folders = ["--data", str(pictures), "--out", str(tmp_path)]
        trainer.main([model, *folders, *SMALL.split()])
        return (tmp_path / "tiny.safetensors").read_bytes()

    first = train()
    with pytest.raises(ValueError, match="set start="):
        train()
    assert train(",start=0.5") != first

    arrays = clips.frames.at(1, slice(6))._asdict() | {"truth": clips.truth[1, 2:6]}
    np.savez(tmp_path / "turn.npz", **{name: a.numpy() for name, a in arrays.items()})
    capsys.readouterr()
    score.main([str(tmp_path / "tiny.safetensors"), str(tmp_path)])
    assert float(capsys.readouterr().out.split()[1]) > 22


def test_the_vectors_for_go_are_current():
    folder = Path(__file__).parents[2] / "internal/network/reference/temporal/testdata"
    for name, content in vectors.files().items():
        assert (folder / name).read_bytes() == content, name
