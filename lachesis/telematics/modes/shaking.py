"""What a phone's accelerometer says of the mode, with no labels and at any angle."""

import numpy as np
import polars as pl

from lachesis.tables.labels import MODES
from lachesis.telematics.modes.spans import members, rows_within
from lachesis.telematics.modes.tables import SHAKES
from lachesis.telematics.sequences.windows import RATE_HZ, Burst, bursts, windows

WINDOW = 5 * RATE_HZ
FOOTSTEPS_HZ = (1.4, 3.3)
# Twice a walker's pace. A slower recording shows neither footsteps nor their absence.
SLOWEST_HZ = 3.6

# The usual value of each of `_CUES`, and the factor by which it commonly differs.
_CUES = ("shake", "rhythm", "swerve")
_USUAL = {
    "idle": ((0.02, 2.5), (0.15, 2), (0.01, 3)),
    "walk": ((3, 1.8), (0.6, 1.6), (0.2, 3)),
    "run": ((9, 1.45), (0.7, 1.6), (0.3, 3)),
    "bike": ((1.6, 1.7), (0.15, 2), (0.25, 3)),
    "bus": ((0.35, 2), (0.25, 2), (0.17, 3)),
    "car": ((0.35, 2), (0.15, 2.3), (0.17, 3)),
    "train": ((0.14, 2), (0.3, 2), (0.05, 3)),
}
_STILLEST = (0.02, 0.02, 0.01)
_WORST_FIT = -6
# A span's windows are much alike, so together they count as this many.
_WINDOWS_WORTH = 2.5


def find_shakes(samples: pl.DataFrame) -> pl.DataFrame:
    found = (
        _shakes(burst)
        for burst in bursts(samples, ("ax", "ay", "az"))
        if len(burst.signals) >= WINDOW and np.isfinite(burst.signals[0]).all()
    )
    return pl.concat([SHAKES.to_frame(), *found], rechunk=True)


def _shakes(burst: Burst) -> pl.DataFrame:
    forces = windows(burst.signals, WINDOW, WINDOW)
    size = np.linalg.norm(forces, axis=1)
    power = np.abs(np.fft.rfft(size - size.mean(axis=1, keepdims=True))) ** 2
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE_HZ)
    stepping = power[:, (hertz >= FOOTSTEPS_HZ[0]) & (hertz <= FOOTSTEPS_HZ[1])].sum(axis=1)
    if burst.recorded_hz < SLOWEST_HZ:
        stepping[:] = np.nan
    each_second = forces.reshape(len(forces), 3, -1, RATE_HZ).mean(axis=3)
    edges = burst.times_us(np.append(np.arange(len(forces)) * WINDOW, len(burst.signals) - 1))
    return (
        pl.DataFrame(
            {
                "subject": burst.subject,
                "start": edges[:-1],
                "end": edges[1:],
                "shake": size.std(axis=1),
                "rhythm": stepping / np.maximum(power.sum(axis=1), 1e-9),
                "swerve": np.linalg.norm(each_second.std(axis=2), axis=1),
            }
        )
        .cast(SHAKES)
        .filter(pl.col("end") > pl.col("start"))
    )


def fit_of_shakes(shakes: pl.DataFrame) -> np.ndarray:
    """Windows by modes: the log-likelihood, less that of the mode that fits best."""
    cues = np.log(np.maximum(shakes.select(_CUES).to_numpy(), _STILLEST))
    usual, spread = np.log([_USUAL[mode] for mode in MODES]).transpose(2, 0, 1)
    misfit = np.log(spread) + 3 * np.log1p(((cues[:, None] - usual) / spread) ** 2 / 5)
    fit = -np.nansum(misfit, axis=2)
    return fit - fit.max(axis=1, keepdims=True)


def odds_from_shakes(spans: pl.DataFrame, shakes: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Spans by modes: what the phone adds to the log-odds. Then each span's seconds of sensors."""
    rows, span = members(*rows_within(spans, shakes, "start", closed=False))
    fit = np.maximum(fit_of_shakes(shakes), _WORST_FIT)[rows]
    # While a phone lies still, as at a red light, it tells no vehicle from another.
    say = np.where(fit[:, MODES.index("idle")] == 0, 0.1, 1)
    totals = np.column_stack([np.bincount(span, each * say, spans.height) for each in fit.T])
    odds = _WINDOWS_WORTH * totals / (np.bincount(span, say, spans.height)[:, None] + 1)
    return odds, np.bincount(span, minlength=spans.height) * WINDOW / RATE_HZ
