"""Has numba compile or load its kernels, so that nobody's first analysis waits for it."""

from lachesis.notebook import analyze
from lachesis.simulate.demos.commuters import demo_fixes


def warm_up() -> None:
    """The kernels of the analyses that every project runs."""
    fixes = demo_fixes(seed=0).head(5_000)
    for detector in ("stays", "smot"):
        analyze("trips", fixes, stays=detector)


def compile_the_rest() -> None:
    from lachesis.simulate.drives import Phone, simulate_drive

    drive = simulate_drive(route=1_000, phone=Phone(), seed=0)
    analyze("driving", drive.fixes, inputs={"sensors": drive.sensors})
    analyze("routine", demo_fixes(seed=0).head(5_000))


if __name__ == "__main__":
    warm_up()
    compile_the_rest()
