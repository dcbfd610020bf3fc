"""The fingerprint network: it learns to tell subjects apart, and its last hidden layer is kept."""

from collections.abc import Mapping

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from lachesis.learning import training
from lachesis.learning.supervision import report
from lachesis.learning.training import Arrays, Batch, Schedule
from lachesis.telematics.drivers.signals import CHANNELS, windows_in

WIDTH = 50
# These bound the memory and the time, however many drives there are.
MAX_TRAINING_WINDOWS = 40_000
MAX_WINDOWS_SEEN = 200_000
MAX_WATCHED_WINDOWS = 1_000
MAX_EPOCHS = 15
_DRIVES_AT_ONCE = 128
# Brings yaw rate to about the size of the accelerations.
_GAINS = (1.0, 1.0, 10.0)


class Network(nn.Module):
    """No unit sees more than 29 s. Over longer stretches the road and the traffic show most."""

    def __init__(self, subjects: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            *_convolution(len(CHANNELS), 24), *_convolution(24, 32), *_convolution(32, 48)
        )
        self.dense = nn.Sequential(nn.Linear(2 * 48, WIDTH), nn.BatchNorm1d(WIDTH))
        self.classes = nn.Linear(WIDTH, subjects)

    def forward(self, windows: Tensor) -> Tensor:
        found = self.convolutions(windows * windows.new_tensor(_GAINS)[:, None])
        return self.dense(torch.cat([found.mean(dim=2), found.amax(dim=2)], dim=1))


def train(styles: pl.DataFrame, held_out: pl.DataFrame | None) -> dict[str, np.ndarray]:
    """The network's weights. Both tables number their drives' subjects in `owner`."""
    examples = _examples(styles, MAX_TRAINING_WINDOWS)
    subjects = styles["owner"].to_numpy().max() + 1
    epochs = min(MAX_EPOCHS, MAX_WINDOWS_SEEN / len(examples))
    schedule = Schedule(epochs, batch_size=128, learning_rate=8e-3)
    watched = None if held_out is None else _examples(held_out, MAX_WATCHED_WINDOWS)
    network = training.train(
        "the fingerprint", lambda: Network(subjects), _loss, examples, schedule, watched
    )
    return training.weights_of(network)


def embed(weights: Mapping[str, np.ndarray], windows: pl.Series) -> np.ndarray:
    """Each drive's fingerprint: the mean over its windows."""
    network = training.with_weights(Network(len(weights["classes.bias"])), weights)
    fingerprints = []
    for first in range(0, len(windows), _DRIVES_AT_ONCE):
        report(first / len(windows), "Taking fingerprints")
        drives = [windows_in(each) for each in windows.slice(first, _DRIVES_AT_ONCE)]
        found = training.outputs(network, _forward, Arrays(windows=np.concatenate(drives)))
        ends = np.cumsum([len(each) for each in drives])
        fingerprints += [each.mean(axis=0) for each in np.split(found, ends[:-1])]
    return np.array(fingerprints, float)


def _convolution(taken: int, given: int) -> list[nn.Module]:
    return [nn.Conv1d(taken, given, 5, stride=2, bias=False), nn.BatchNorm1d(given), nn.ReLU()]


def _examples(styles: pl.DataFrame, most: int) -> Arrays:
    windows = sum(len(windows_in(each)) for each in styles["windows"])
    styles = styles.gather_every(windows // most + 1)
    drives = [windows_in(each) for each in styles["windows"]]
    owners = np.repeat(styles["owner"].to_numpy().astype(np.int64), [len(each) for each in drives])
    return Arrays(windows=np.concatenate(drives), owners=owners)


def _forward(network: Network, batch: Batch) -> Tensor:
    return network(batch["windows"].float())


def _loss(network: Network, batch: Batch) -> Tensor:
    windows = batch["windows"].float()
    if network.training:
        windows = _augmented(windows)
    return nn.functional.cross_entropy(network.classes(network(windows)), batch["owners"])


def _augmented(windows: Tensor) -> Tensor:
    """Mirror left and right, but not brake and throttle, and add a little noise."""
    count = len(windows)
    gains = 1 + 0.03 * torch.randn(count, len(CHANNELS), 1)
    gains[:, 1:] *= torch.randint(2, (count, 1, 1)) * 2 - 1
    noise = 0.03 * torch.randn(windows.shape) / torch.tensor(_GAINS)[:, None]
    return windows * gains.to(windows.device) + noise.to(windows.device)
