"""The command line that every speed benchmark has."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path


class Options(argparse.Namespace):
    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 1)


def options_for(
    description: str | None, *, data: bool = True, peers: bool = False, parts: Sequence[str] = ()
) -> Options:
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="the data folder: see docs/figures.md")
    if peers:
        parser.add_argument("--peers", type=Path, required=True, help="the peers' own Python")
    if parts:
        parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="0.01 only shows that it runs")
    # Installed programs have their bytecode, so let each side's first, uncounted run write it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    return parser.parse_args(namespace=Options())
