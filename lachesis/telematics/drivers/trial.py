"""Tests a kind of fingerprint at its real job: telling a subject's new drives from strangers'."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lachesis.learning.supervision import report
from lachesis.telematics.drivers.mixture import Background
from lachesis.telematics.drivers.style import MIN_HISTORY, Style

MIN_SUBJECTS = 4
MIN_DRIVES = 12
HELD_OUT_SHARE = 0.25
# The rest keep the trial's cost from growing with the project.
MAX_STRANGERS = 10
MAX_TESTED_SUBJECTS = 20
MAX_HISTORY = 100
MAX_TESTS = 40
MIN_LEAD = 0.01


@dataclass(frozen=True)
class Trial:
    """Some subjects are left out whole, as are the others' latest drives."""

    # In order of `owner` and time, with their `row`, and whether each is `foreign` or `late`.
    styles: pl.DataFrame
    strangers: int

    @classmethod
    def of(cls, styles: pl.DataFrame) -> Self | None:
        """None if too few subjects have enough drives."""
        count = pl.len().over("owner")
        styles = styles.with_row_index("row").filter(count >= MIN_DRIVES)
        owners = styles["owner"].unique().sort()
        if len(owners) < MIN_SUBJECTS:
            return None
        strangers = min(max(int(len(owners) * HELD_OUT_SHARE), 2), MAX_STRANGERS)
        chosen = owners.gather(np.linspace(1, len(owners) - 1, strangers, dtype=int))
        early = (count * (1 - HELD_OUT_SHARE)).clip(MIN_HISTORY)
        marked = styles.with_columns(
            foreign=pl.col("owner").is_in(chosen.implode()),
            late=pl.int_range(pl.len()).over("owner") >= early,
        )
        return cls(marked, strangers)

    @property
    def training(self) -> pl.DataFrame:
        return self.styles.filter(~pl.col("foreign"), ~pl.col("late"))

    @property
    def held_out(self) -> pl.DataFrame:
        return self.styles.filter(~pl.col("foreign"), "late")

    @property
    def size(self) -> int:
        return len(self._foreign) + sum(len(tests) for _, tests in self._cases)

    def aucs(self, fingerprints: np.ndarray, components: int) -> np.ndarray:
        """Each tested subject's AUC, by the same model that gives the labels."""
        known = self.training
        background = Background.fit(
            fingerprints[known["row"]], known["owner"].to_numpy(), components
        )
        aucs, foreign = [], self._foreign
        for history, tests in self._cases:
            report(0, "Testing the fingerprints")
            style = Style(fingerprints[[*history, *tests, *foreign]], background)
            for _ in history:
                style.take_next()
            votes = map(style.score, range(len(history), len(style.points)))
            scores = np.array([each.style for each in votes if each])
            aucs.append(auc(scores[: len(tests)], scores[len(tests) :]))
        return np.array(aucs)

    @property
    def _foreign(self) -> list[int]:
        rows = self.styles.filter("foreign")["row"]
        return rows.gather_every(len(rows) // (2 * MAX_TESTS) + 1).to_list()

    @property
    def _cases(self) -> list[tuple[list[int], list[int]]]:
        row, late = pl.col("row"), pl.col("late")
        cases = (
            self.styles.filter(~pl.col("foreign"))
            .group_by("owner", maintain_order=True)
            .agg(
                history=row.filter(~late).tail(MAX_HISTORY), tests=row.filter(late).head(MAX_TESTS)
            )
        )
        return cases.head(MAX_TESTED_SUBJECTS).select("history", "tests").rows()


def auc(own: np.ndarray, foreign: np.ndarray) -> float:
    """The chance that a foreign drive scores above an own one. A tie or a NaN counts half."""
    return float(np.nan_to_num(np.sign(foreign[:, None] - own)).mean() + 1) / 2


def clear_lead(aucs: np.ndarray, rival_aucs: np.ndarray) -> bool:
    """Whether the first are ahead by more than luck in the choice of subjects would explain."""
    leads = aucs - rival_aucs
    return bool(leads.mean() > max(MIN_LEAD, 2 * leads.std(ddof=1) / np.sqrt(len(leads))))
