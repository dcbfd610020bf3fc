"""gpxpy's side of `benchmarks.speed.reading`: PATH REPEATS. Prints the median seconds."""

import gc
import statistics
import sys
import timeit
from pathlib import Path

import gpxpy

if __name__ == "__main__":
    path, repeats = Path(sys.argv[1]), int(sys.argv[2])
    runs = timeit.repeat(lambda: gpxpy.parse(path.read_text()), gc.enable, number=1, repeat=repeats)
    print(statistics.median(runs))
