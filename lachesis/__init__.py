"""Turn GPS tracks into stops, places and trips.

>>> fixes = lachesis.read("buffalo.csv.gz")
>>> lachesis.analyze("smot", fixes)["stays"]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0.dev0"
__all__ = [
    "InputError",
    "analyze",
    "annotate",
    "chart",
    "export",
    "generate",
    "inspect",
    "read",
    "read_sensors",
    "tabulate",
]

_ELSEWHERE = {"chart": "figures.charts", "tabulate": "figures.tables"}

if TYPE_CHECKING:
    from lachesis.figures.charts import chart
    from lachesis.figures.tables import tabulate
    from lachesis.notebook import (
        InputError,
        analyze,
        annotate,
        export,
        generate,
        inspect,
        read,
        read_sensors,
    )


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing any other module does not pay for these.
    if name in __all__:
        return getattr(import_module(f"lachesis.{_ELSEWHERE.get(name, 'notebook')}"), name)
    raise AttributeError(f"module 'lachesis' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
