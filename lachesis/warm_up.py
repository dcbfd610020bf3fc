"""Has numba compile or load the usual kernels, so that nobody's first analysis waits for it."""

from lachesis.notebook import analyze
from lachesis.simulate.demo import demo_fixes


def warm_up() -> None:
    fixes = demo_fixes(seed=0).head(5_000)
    for detector in ("stays", "smot"):
        analyze("trips", fixes, stays=detector)


if __name__ == "__main__":
    warm_up()
