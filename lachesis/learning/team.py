"""Data-parallel training, among processes that `torchrun` started on the same command.

Each takes its share of every batch and they average their gradients, so all learn the same weights.
"""

import atexit
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, distributed, nn


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @classmethod
    def join(cls) -> Self:
        # Other threads take their subjects in no fixed order, so could not keep in step.
        in_step = threading.current_thread() is threading.main_thread()
        if not (in_step and distributed.is_torchelastic_launched()):
            return cls()
        if not distributed.is_initialized():
            if torch.cuda.is_available():
                torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
            distributed.init_process_group("gloo")  # It can add up sparse gradients.
            atexit.register(distributed.destroy_process_group)
        return cls(distributed.get_rank(), distributed.get_world_size())

    def share_of(self, rows: np.ndarray) -> np.ndarray:
        return rows[self.rank :: self.size] if len(rows) >= self.size else rows

    def objective(
        self, network: nn.Module, loss: Callable[[Any, Any], Tensor]
    ) -> Callable[[Any], Tensor]:
        """A batch's loss, whose `backward` leaves the whole team's gradient."""
        objective = _Objective(network, loss)
        if self.size == 1:
            return objective
        return nn.parallel.DistributedDataParallel(objective, find_unused_parameters=True)


class _Objective(nn.Module):
    def __init__(self, network: nn.Module, loss: Callable[[Any, Any], Tensor]) -> None:
        super().__init__()
        self.network, self.loss = network, loss

    def forward(self, batch: Any) -> Tensor:
        return self.loss(self.network, batch)
