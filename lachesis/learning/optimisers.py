"""Two optimisers whose versions in PyTorch are too slow on a processor."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


def fast_precision() -> torch.autocast:
    """bfloat16 is twice as fast where the processor has it, and far slower where it does not."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


class RowAdagrad(torch.optim.Optimizer):
    """Adagrad (Duchi et al. 2011) for sparse embeddings, with one rate for each row.

    PyTorch's sparse optimisers first sort the gradient, which took a quarter of a whole step.
    """

    def __init__(self, tables: Iterable[Tensor], lr: float) -> None:
        super().__init__(tables, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for table in group["params"]:
            state = self.state[table]
            if not state:
                state["squares"] = table.new_full([len(table)], 1e-16)
            # A row comes once for each time that it was used.
            rows, gradients = table.grad._indices()[0], table.grad._values()
            squares = state["squares"].index_add_(0, rows, gradients.square().mean(1))
            table.index_add_(0, rows, gradients * (-group["lr"] * squares[rows, None].rsqrt()))


class Muon(torch.optim.Optimizer):
    """Muon (Jordan et al. 2024) for hidden layers: Nesterov momentum, made nearly orthogonal.

    `torch.optim.Muon` takes the same steps, but always in bfloat16.
    """

    MOMENTUM = 0.95
    NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for matrix in group["params"]:
            state = self.state[matrix]
            if not state:
                state["momentum"] = torch.zeros_like(matrix)
            momentum = state["momentum"].lerp_(matrix.grad, 1 - self.MOMENTUM)
            update = self._orthogonal(matrix.grad.lerp(momentum, self.MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(update, alpha=group["lr"] * max(len(matrix) / matrix.shape[1], 1) ** 0.5)

    def _orthogonal(self, matrix: Tensor) -> Tensor:
        a, b, c = self.NEWTON_SCHULZ
        matrix = matrix / matrix.norm().clamp(min=1e-7)
        with fast_precision():
            for _ in range(5):
                gram = matrix @ matrix.T
                matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
        return matrix
