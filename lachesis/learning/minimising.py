"""Fits the small models that need no PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

_pools = ThreadpoolController()


def minimum(cost: Callable[[np.ndarray], Any], start: np.ndarray, **options: Any) -> np.ndarray:
    """Where a cost, which also gives its gradient, is least."""
    # NumPy and SciPy each have BLAS threads. Called by turns, each spins while the other works.
    with _pools.limit(limits=1, user_api="blas"):
        return minimize(cost, start, jac=True, method="L-BFGS-B", **options).x
