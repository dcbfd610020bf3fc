"""Scores each week under a routine that has not seen it, and says which were unusual."""

import numpy as np
import polars as pl

from lachesis.routines.calendar import DAY_S, PART_OF_DAY_S, SATURDAY, Calendar
from lachesis.routines.history import History, from_local_clock
from lachesis.routines.model import fit
from lachesis.routines.sites import NOWHERE, Sites

FOLDS = 5
ENOUGH_S = DAY_S  # of observed time, to fit a routine or to call a week unusual
# A week's surprise is averaged as if it also had this much ordinary time.
ORDINARY_S = 2 * DAY_S
# An unusual week stands out by this many robust standard deviations, and this many nats a slot.
DEVIATIONS, LEAST_SURPRISE = 3, 0.4
MAD_TO_SD = 1.4826


def scored_slots(slots: pl.DataFrame, sites: Sites, calendar: Calendar) -> pl.DataFrame:
    """Add what the other weeks make of each slot. With too few of those, that is null."""
    history = History.of(slots)
    week, of_week = np.divmod(history.slot, calendar.per_week)
    fold = np.unique(week, return_inverse=True)[1] % FOLDS
    plain, markovian = np.full((2, len(history)), np.nan)
    expected = np.full(len(history), NOWHERE)
    for left_out in (fold == each for each in np.unique(fold)):
        if (~left_out).sum() * calendar.slot_s >= ENOUGH_S:
            routine, held = fit(history[~left_out], sites, calendar), history[left_out]
            plain[left_out] = routine.log_likelihoods(held)
            markovian[left_out] = routine.log_likelihoods(held, markovian=True)
            expected[left_out] = routine.destinations(routine.likeliest(held.slot)).fill_null(
                NOWHERE
            )

    # Some hours are always hard to foresee. A week seen only in those is none the stranger for it.
    day, time = np.divmod(of_week, calendar.per_day)
    alike = pl.Series(2 * (time * calendar.slot_s // PART_OF_DAY_S) + (day >= SATURDAY))
    monday = pl.Series(calendar.local_us(week * calendar.per_week)).cast(pl.Datetime("us"))
    return slots.with_columns(
        time=from_local_clock(calendar.local_us(history.slot), slots["timezone"]),
        monday=monday.dt.date().cast(pl.String),
        slot_of_week=of_week,
        expected=pl.Series(expected).replace(NOWHERE, None),
        log_likelihood=pl.Series(plain, nan_to_null=True),
        markovian_log_likelihood=pl.Series(markovian, nan_to_null=True),
        alike=alike,
    ).with_columns(
        surprise=_usual(pl.col("log_likelihood")).over("subject", "alike")
        - pl.col("log_likelihood")
    )


def _usual(score: pl.Expr) -> pl.Expr:
    """A mean that a few holidays do not drag down."""
    return score.clip(score.quantile(0.2)).mean()


def scored_weeks(scored: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    weeks = (
        scored.drop_nulls("log_likelihood")
        .group_by("subject", "monday", maintain_order=True)
        .agg(
            pl.mean("log_likelihood", "markovian_log_likelihood"),
            pl.first("timezone"),
            first_slot=pl.first("slot") - pl.first("slot_of_week"),
            observed_s=pl.len().cast(pl.Float64) * calendar.slot_s,
            surprise=pl.sum("surprise") / (pl.len() + ORDINARY_S / calendar.slot_s),
        )
    )
    full = pl.col("observed_s") >= ENOUGH_S
    above = pl.col("surprise") - pl.col("surprise").filter(full).median()
    bar = (DEVIATIONS * MAD_TO_SD * above.filter(full).abs().median()).clip(LEAST_SURPRISE)
    starts_us = calendar.local_us(weeks["first_slot"].to_numpy())
    return weeks.with_columns(
        week_start=from_local_clock(starts_us, weeks["timezone"]),
        unusual=(full & (above > bar)).over("subject"),
    )
