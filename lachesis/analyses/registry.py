"""Finds the declared analyses: those built in, and those in the modules of `LACHESIS_ANALYSES`."""

import os
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from lachesis.analyses import builtin
from lachesis.analyses.declaration import Analysis
from lachesis.errors import InputError


@cache
def analyses() -> dict[str, Analysis[Any]]:
    modules = [f"{builtin.__name__}.{module.name}" for module in iter_modules(builtin.__path__)]
    modules += os.environ.get("LACHESIS_ANALYSES", "").replace(",", " ").split()
    return {
        declared.name: declared
        for module in modules
        for declared in vars(import_module(module)).values()
        if isinstance(declared, Analysis)
    }


def offered() -> list[Analysis[Any]]:
    """The analyses that give something for people to look at."""
    return [each for each in analyses().values() if not all(out.internal for out in each.gives)]


def get(name: str) -> Analysis[Any]:
    if name not in analyses():
        names = ", ".join(each.name for each in offered())
        raise InputError(f"There is no analysis called {name!r}. Choose from: {names}.")
    return analyses()[name]


def providers(table: str) -> list[Analysis[Any]]:
    """The analyses that give a table. The one named after it comes first, and is the default."""
    found = [each for each in analyses().values() if any(out.name == table for out in each.gives)]
    return sorted(found, key=lambda each: each.name != table)
