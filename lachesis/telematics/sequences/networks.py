"""A stacked LSTM over windows, after Zhang (2019). Importing this imports PyTorch."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lachesis.errors import InputError
from lachesis.learning import training
from lachesis.learning.files import DAMAGED
from lachesis.telematics.sequences.examples import Windowed
from lachesis.telematics.sequences.task import UNLABELLED, Method, Prediction, Task

WIDTH = 48
MAX_CHANNELS = 10_000
BATCH = 24
EPOCHS = 4


def _standardise(inputs: int) -> nn.Module:
    """By the mean and spread over all of training. An input that never varied stays small."""
    return nn.BatchNorm1d(inputs, eps=1e-2, momentum=None)


class _Convolutions(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _standardise(channels),
            nn.Conv1d(channels, WIDTH // 2, 7, stride=3, padding=3),
            nn.ReLU(),
            nn.Conv1d(WIDTH // 2, WIDTH // 2, 5, stride=2, padding=2),
            nn.ReLU(),
        )

    def forward(self, windows: Tensor) -> Tensor:
        # Compressed, since a train's tremor and a runner's stride differ a hundredfold.
        filtered = self.layers(torch.asinh(3 * windows))
        return torch.cat([filtered.mean(dim=2), filtered.amax(dim=2)], dim=1)


class Network(nn.Module):
    """Gives sequences by steps by the odds of each class and then the vehicle's signals."""

    def __init__(self, task: Task, method: Method, inputs: int, signals: int) -> None:
        super().__init__()
        self.task = task
        self.encode = (
            _Convolutions(inputs)
            if method == "cnn"
            else nn.Sequential(
                _standardise(inputs), nn.Dropout(0.1), nn.Linear(inputs, WIDTH), nn.ReLU()
            )
        )
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, 2, batch_first=True, bidirectional=True)
        self.answer = nn.Linear(WIDTH, len(task.classes) + signals)

    def forward(self, windows: Tensor) -> Tensor:
        encoded = self.encode(windows.flatten(0, 1)).unflatten(0, windows.shape[:2])
        answers = self.answer(self.lstm(encoded)[0] + encoded)
        return answers if self.task.per_step else answers.mean(1, keepdim=True).expand_as(answers)


class _Sequences:
    def __init__(self, steps: Windowed, sequences: np.ndarray, method: Method, turn: bool) -> None:
        self.steps, self.sequences, self.method, self.turn = steps, sequences, method, turn

    def __len__(self) -> int:
        return len(self.sequences)

    def __getitem__(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        # Seeded by the batch itself, so that training resumes exactly.
        rng, sequences = np.random.default_rng(rows) if self.turn else None, self.sequences[rows]
        return {
            "windows": self.steps.gather(sequences, self.method != "cnn", rng),
            "labels": self.steps.labels[sequences].astype(np.int64),
            "vehicle": self.steps.vehicle[sequences],
        }


def _loss(network: Network, batch: training.Batch) -> Tensor:
    answers, classes = network(batch["windows"]), len(network.task.classes)
    labels, recorded = batch["labels"].flatten(), batch["vehicle"].isfinite()
    wrong = functional.cross_entropy(
        answers[..., :classes].flatten(0, 1),
        labels,
        ignore_index=UNLABELLED,
        reduction="sum",
        label_smoothing=0.02,
    )
    off = functional.smooth_l1_loss(
        answers[..., classes:][recorded], batch["vehicle"][recorded], reduction="sum", beta=0.3
    )
    return wrong / (labels != UNLABELLED).sum().clamp(min=1) + off / recorded.sum().clamp(min=1)


def fit(name: str, steps: Windowed, method: Method, seed: int) -> dict[str, np.ndarray]:
    task, rng = steps.task, np.random.default_rng(seed)
    drawn = steps.draw(BATCH * -(-task.updates // EPOCHS), rng, with_vehicle=True)
    sequences = steps.around(drawn, rng.integers(task.steps, size=len(drawn)))
    examples = _Sequences(steps, sequences, method, turn=True)
    shape = (examples[np.arange(1)]["windows"].shape[2], steps.vehicle.shape[1])
    schedule = training.Schedule(EPOCHS, BATCH, learning_rate=6e-3, seed=seed)
    network = training.train(name, lambda: Network(task, method, *shape), _loss, examples, schedule)
    return training.weights_of(network) | {"shape": np.array(shape)}


def predict(weights: Mapping[str, np.ndarray], steps: Windowed, method: Method) -> Prediction:
    """Sequences overlap by half, and each counts most for the steps at its middle."""
    task = steps.task
    if weights["shape"].max() > MAX_CHANNELS:  # It sizes the layers, and files can be uploaded.
        raise InputError(DAMAGED)
    network = training.with_weights(Network(task, method, *weights["shape"].tolist()), weights)
    middles = np.append(np.arange(0, len(steps), max(task.steps // 2, 1)), len(steps) - 1)
    sequences = steps.around(middles, task.steps // 2)
    examples = _Sequences(steps, sequences, method, turn=False)
    answers = training.outputs(network, lambda net, batch: net(batch["windows"]), examples, 128)
    say = np.bartlett(task.steps + 2)[1:-1, None]
    totals, says = np.zeros((len(steps), answers.shape[2])), np.zeros((len(steps), 1))
    np.add.at(totals, sequences, answers * say)
    np.add.at(says, sequences, say)
    odds, vehicle = np.split(totals / says, [len(task.classes)], axis=1)
    chances = torch.from_numpy(odds).softmax(dim=1).numpy()
    return Prediction(chances, vehicle if vehicle.size else None)
