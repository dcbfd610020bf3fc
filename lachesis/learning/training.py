"""The one training loop of every PyTorch model."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from lachesis.learning.files import ModelFile
from lachesis.learning.optimisers import Muon, RowAdagrad
from lachesis.learning.supervision import Loss, supervisor
from lachesis.learning.team import Team

CHECKPOINT_EVERY_S = 20
LOSS_POINTS = 100
WARM_UP_SHARE = 0.05

Batch = Mapping[str, Tensor]
N = TypeVar("N", bound=nn.Module)

# PyTorch has one random generator, and batches of subjects are analysed on several threads.
_one_at_a_time = threading.RLock()


class Examples(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, rows: np.ndarray, /) -> Mapping[str, np.ndarray]:
        """These examples as arrays, which may be gathered or computed only now."""


class Arrays:
    """Examples that are simply the rows of some arrays."""

    def __init__(self, **arrays: np.ndarray) -> None:
        self.arrays = arrays

    def __len__(self) -> int:
        return len(next(iter(self.arrays.values())))

    def __getitem__(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {name: array[rows] for name, array in self.arrays.items()}


@dataclass(frozen=True)
class Schedule:
    epochs: float
    batch_size: int = 256
    learning_rate: float = 3e-3
    # For `nn.Embedding(sparse=True)`, of which a step updates only the rows that it used.
    sparse_learning_rate: float = 0.4
    # The parameters whose names this matches are trained by Muon. It pays only with large batches.
    muon_pattern: str | None = None
    muon_learning_rate: float = 0.02
    weight_decay: float = 1e-2
    max_gradient_norm: float = 1.0
    seed: int = 0


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def train(
    name: str,
    build: Callable[[], N],
    loss: Callable[[N, Batch], Tensor],
    examples: Examples,
    schedule: Schedule,
    held_out: Examples | None = None,
) -> N:
    """Build a network and train it. The same seed gives the same network, even after a crash.

    `loss` gives a batch's mean, and may augment it with PyTorch's generator while the network is in
    training mode. `held_out` is scored after each epoch, for people to see; it steers nothing.
    """
    watching = supervisor()
    number, checkpoints = next(watching.numbers), watching.checkpoints
    per_epoch = math.ceil(len(examples) / schedule.batch_size)
    steps = math.ceil(per_epoch * schedule.epochs)
    with _one_at_a_time, torch.random.fork_rng():
        torch.manual_seed(schedule.seed)
        team = Team.join()
        network = build().to(device())
        trainer = _Trainer(network, schedule)
        if checkpoints and (state := checkpoints.load(number)):
            trainer.resume(state)
        objective = team.objective(network, loss)
        saved, recent = time.monotonic(), []
        for rows in _shuffled(len(examples), schedule, trainer.step, steps):
            # Seeded at each step, so that a checkpoint need not hold the generator.
            _seed(schedule.seed << 32 | trainer.step * team.size + team.rank)
            network.train()
            recent.append(trainer.descend(objective(_batch(examples, team.share_of(rows))), steps))
            watching.progress(trainer.step / steps, f"Training {name}")
            ends_epoch = trainer.step % per_epoch == 0 or trainer.step == steps
            if ends_epoch or len(recent) * LOSS_POINTS >= steps:
                scored = mean_loss(network, loss, held_out) if held_out and ends_epoch else None
                epoch, training = trainer.step / per_epoch, float(np.mean(recent))
                watching.on_loss(Loss(name=name, epoch=epoch, training=training, held_out=scored))
                recent.clear()
            if checkpoints and (
                trainer.step == steps or time.monotonic() - saved > CHECKPOINT_EVERY_S
            ):
                checkpoints.save(number, trainer.checkpoint())
                saved = time.monotonic()
    return network.eval()


@torch.inference_mode()
def outputs(
    network: N, forward: Callable[[N, Batch], Tensor], examples: Examples, batch_size: int = 4096
) -> np.ndarray:
    """What a trained network gives for each example, of which there must be at least one."""
    network.eval()
    batches = (_batch(examples, rows) for rows in _in_order(len(examples), batch_size))
    return np.concatenate([forward(network, batch).cpu().numpy() for batch in batches])


@torch.inference_mode()
def mean_loss(
    network: N, loss: Callable[[N, Batch], Tensor], examples: Examples, batch_size: int = 4096
) -> float:
    network.eval()
    batches = _in_order(len(examples), batch_size)
    total = sum(loss(network, _batch(examples, rows)).item() * len(rows) for rows in batches)
    return total / len(examples)


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def with_weights(network: N, arrays: Mapping[str, np.ndarray]) -> N:
    """Load a network from a model's arrays, among which there may be others."""
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    return network.to(device()).eval()


class _Trainer:
    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        self.network, self.schedule, self.step = network, schedule, 0
        parameters = dict(network.named_parameters())
        sparse = [
            parameters.pop(f"{name}.weight")
            for name, module in network.named_modules()
            if isinstance(module, nn.Embedding) and module.sparse
        ]
        self.dense, decay = list(parameters.values()), schedule.weight_decay
        pattern = schedule.muon_pattern
        hidden = [
            parameters.pop(name)
            for name in [*parameters]
            if pattern and re.fullmatch(pattern, name)
        ]
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(
                parameters.values(), schedule.learning_rate, weight_decay=decay, fused=True
            )
        ]
        if hidden:
            self.optimisers.append(Muon(hidden, schedule.muon_learning_rate, decay))
        if sparse:
            self.optimisers.append(RowAdagrad(sparse, schedule.sparse_learning_rate))

    def descend(self, loss: Tensor, steps: int) -> float:
        loss.backward()
        nn.utils.clip_grad_norm_(self.dense, self.schedule.max_gradient_norm)
        done = (self.step + 0.5) / steps
        pace = min(done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE))
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = pace * optimiser.defaults["lr"]
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1
        return loss.item()

    def checkpoint(self) -> bytes:
        moments = {
            f"optimiser {number} {parameter} {key}": torch.as_tensor(value).cpu().numpy()
            for number, optimiser in enumerate(self.optimisers)
            for parameter, state in optimiser.state_dict()["state"].items()
            for key, value in state.items()
        }
        return ModelFile({"step": self.step}, weights_of(self.network) | moments).to_bytes()

    def resume(self, checkpoint: bytes) -> None:
        saved = ModelFile.from_bytes(checkpoint)
        self.step = saved.card["step"]
        with_weights(self.network, saved.arrays)
        for number, optimiser in enumerate(self.optimisers):
            states: dict[int, dict[str, Any]] = {}
            for name, array in saved.arrays.items():
                if name.startswith(f"optimiser {number} "):
                    *_, parameter, key = name.split()
                    states.setdefault(int(parameter), {})[key] = torch.tensor(array)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": states})


def _seed(seed: int) -> None:
    # `torch.manual_seed` would also note a traceback for each kind of device that is absent.
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)


def _shuffled(count: int, schedule: Schedule, first: int, last: int) -> Iterator[np.ndarray]:
    """The rows of each step from `first` up to `last`."""
    per_epoch = math.ceil(count / schedule.batch_size)
    for step in range(first, last):
        epoch, turn = divmod(step, per_epoch)
        if step == first or turn == 0:
            order = np.random.default_rng([schedule.seed, epoch]).permutation(count)
            batches = np.array_split(order, per_epoch)
        yield batches[turn]


def _in_order(count: int, batch_size: int) -> Iterator[np.ndarray]:
    return (np.arange(at, min(at + batch_size, count)) for at in range(0, count, batch_size))


def _batch(examples: Examples, rows: np.ndarray) -> Batch:
    return {name: torch.as_tensor(each, device=device()) for name, each in examples[rows].items()}
