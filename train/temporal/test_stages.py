import pytest
import torch

from train.temporal.loss import Loss, Run, learn
from train.temporal.model import PADDED_FEATURES, SUMS
from train.temporal.stages import Frames, State, Step, advance, prepare
from train.temporal.views import halton

# The features through which a gradient passes: see GatherBackward.
SMOOTH = [*range(15, 26), *range(30, 41)]
ACCUMULATE = [[0, 0, 0, 0, 1, 0, 0, 0]] + [[0] * 8] * 3


class Linear:
    """A stand-in for the network: a bias, plus a matrix times the features."""

    def __init__(self, bias, matrix=None):
        self.bias = torch.as_tensor(bias, dtype=torch.float).flatten(-2)
        self.matrix = torch.zeros(PADDED_FEATURES, SUMS) if matrix is None else matrix
        self.d_sums = []

    def forward(self, features, guard=0):
        def back(d_sums):
            self.d_sums.append(d_sums.float())
            return (d_sums.float() @ self.matrix.T).half()

        return features.float() @ self.matrix + self.bias, back


def frames_of(colour, jitter=(0.0, 0.0), motion=(0.0, 0.0)):
    size = colour.shape[:3]
    moved = torch.tensor(motion).expand(*size, 2).clone()
    return Frames(colour, moved, torch.ones(size), torch.tensor([jitter] * size[0]))


def noise(*size, low=0, high=256):
    return torch.randint(low, high, (*size, 3), dtype=torch.uint8)


def copies(parts, count):
    return type(parts)(*(part.repeat_interleave(count, 0) for part in parts))


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(1)


def test_a_still_picture_becomes_the_mean_of_its_samples():
    # Four phases visit each output pixel's centre, in all four mirrorings.
    truth, state = noise(1, 12, 10, low=100, high=140), None
    for frame in range(200):
        x, y = frame % 2, frame // 2 % 2
        frames = frames_of(truth[:, y::2, x::2], (x / 2 - 0.25, y / 2 - 0.25))
        state = advance(Linear(ACCUMULATE), frames, state)
    assert (state.picture().float() - truth).abs().mean() < 2


@pytest.mark.parametrize("jitter", [(0.3, 0.1), (-0.3, 0.1), (0.3, -0.5), (0.0, 0.0)])
def test_history_follows_the_motion(jitter):
    hold = Linear(torch.zeros(4, 8))
    first = advance(hold, frames_of(noise(1, 9, 11)), None)
    second = advance(hold, frames_of(noise(1, 9, 11), jitter, (-1.5, 1.0)), first)
    assert second.picture()[:, :-2, 4:].equal(first.picture()[:, 2:, 1:-3])


def test_every_flat_colour_stays_exact_whatever_the_network_says():
    colours = torch.cat(
        [
            noise(64, 1, 1),
            torch.arange(256).byte().expand(1, 1, 3, -1).permute(3, 0, 1, 2),
        ]
    )
    state = None
    for frame in range(1, 12):
        jitter = (halton(frame, 2) - 0.5, halton(frame, 3) - 0.5)
        frames = frames_of(colours.expand(-1, 3, 3, -1), jitter, (0.3, -0.1))
        state = advance(Linear(3 * torch.randn(4, 8)), frames, state)
    assert state.picture().equal(colours.expand(-1, 6, 6, -1))


@pytest.mark.parametrize("wild", [torch.nan, torch.inf, -torch.inf, 1e30, -5000.0])
def test_wild_motion_is_a_reset(wild):
    network = Linear(ACCUMULATE, torch.randn(PADDED_FEATURES, SUMS) * 0.1)
    old = advance(network, frames_of(noise(1, 5, 4)), None)
    frames = frames_of(noise(1, 5, 4), (0.2, -0.2), (0.0, wild))
    frames.depth[0, 2] = wild
    assert advance(network, frames, old).history.equal(
        advance(network, frames, None).history
    )


def test_an_outline_takes_its_objects_motion_and_a_slope_keeps_its_own():
    frames = frames_of(noise(1, 3, 8))
    frames.depth[0] = torch.tensor([2, 2.2, 2.4, 2.6, 2.8, 1, 3.2, 3.4])
    frames.motion[0, :, :, 0] = torch.arange(8) / 512
    followed = advance(Linear(ACCUMULATE), frames, None).surfaces[0, 1, 1]
    assert followed[:7].tolist() == [0, 1, 2, 3, 5, 5, 6]


def lively_step():
    """Return a network, a frame and a state, all well away from the clamps."""
    matrix = torch.zeros(PADDED_FEATURES, SUMS)
    matrix[SMOOTH] = torch.randn(len(SMOOTH), SUMS) * 0.05
    bias = torch.tensor([0.4, 0.5, 0, 0, 0.6, 0.3, -0.3, 0.2]).repeat(4, 1)
    frames = frames_of(noise(1, 4, 4, low=80, high=176), (0.3, -0.1), (0.2, -0.3))
    state = State.blank((1, 4, 4), torch.device("cpu"))
    middles = torch.tensor([16000, 0, 0, 6000, 0])[:, None, None]
    state.history.copy_(middles + 3000 * (2 * torch.rand(5, 8, 8) - 1))
    return Linear(bias, matrix), frames, state


def differences(network, frames, states, measure):
    """Return the measure of the first half of some states, less that of the second."""
    after = advance(network, copies(frames, len(states.history)), states)
    plus, minus = (after.history * measure).sum((1, 2, 3)).chunk(2)
    return plus - minus


def test_the_gradient_by_history_matches_differences():
    network, frames, state = lively_step()
    measure = torch.randn(state.history.shape) * 0.01
    got = torch.zeros_like(measure)
    Step(network, prepare(frames, torch.tensor([False])), state).backward(measure, got)

    nudges = 1500 * torch.eye(got.numel()).view(-1, 5, 8, 8).short()
    states = copies(state, 2 * len(nudges))
    states.history.add_(torch.cat([nudges, -nudges]))
    wanted = differences(network, frames, states, measure).view(5, -1) / 3000
    errors = (got.view(5, -1) - wanted).norm(dim=1) / wanted.norm(dim=1)
    assert errors.max() < 0.12, errors


def test_the_gradient_by_the_sums_matches_differences():
    network, frames, state = lively_step()
    measure = torch.randn(state.history.shape) * 0.01
    Step(network, prepare(frames, torch.tensor([False])), state).backward(measure, None)
    got = network.d_sums[0].sum((0, 1, 2))

    nudges = 0.05 * torch.eye(SUMS).view(-1, 1, 1, SUMS)
    network.bias = network.bias + torch.cat([nudges, -nudges])
    wanted = differences(network, frames, copies(state, 2 * SUMS), measure) / 0.1
    torch.testing.assert_close(got, wanted, rtol=0.03, atol=2)


def test_the_gradient_of_a_run_matches_differences():
    network, frames, state = lively_step()
    run = Frames(*(part[None].repeat_interleave(3, 0) for part in frames))
    run.colour.copy_(noise(3, 1, 4, 4, low=80, high=176))
    follows = torch.tensor([[True], [True], [False]])
    run = Run(prepare(run, follows & False), noise(4, 1, 8, 8), follows, state)
    loss, bias = Loss(chroma=0.5, steady=1.0), network.bias
    learn(network, run, loss)
    got = sum(network.d_sums).sum((0, 1, 2)) / (3 * 2 * 16)

    def at(change):
        return learn(Linear((bias + change).view(4, 8), network.matrix), run, loss)[0]

    wanted = torch.stack([at(step) - at(-step) for step in 0.1 * torch.eye(SUMS)]) / 0.2
    assert (got - wanted).norm() < 0.08 * wanted.norm()
