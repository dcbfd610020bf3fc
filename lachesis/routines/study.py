"""All that the `routine` analysis gives."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from lachesis.learning.supervision import report
from lachesis.routines import listing, scorecard, tables
from lachesis.routines.budgets import time_spent
from lachesis.routines.calendar import HOUR_S, Calendar, Clock
from lachesis.routines.history import History, local_pieces, slots_of
from lachesis.routines.model import fit
from lachesis.routines.sites import Sites
from lachesis.routines.synthesis import synthesize
from lachesis.routines.tables import about, stacked
from lachesis.routines.weeks import ENOUGH_S, scored_slots, scored_weeks
from lachesis.wording import counted

PER_MODEL = {
    "routines": tables.ROUTINES,
    "routine_models": tables.MODELS,
    "weeks": tables.WEEKS,
    "routine_slots": tables.SLOTS,
    "whereabouts": tables.WHEREABOUTS,
    "transitions": tables.TRANSITIONS,
    "synthesized": tables.SYNTHESIZED,
    "routine_scores": tables.SCORES,
    "realism": tables.REALISM,
}


@dataclass(frozen=True)
class Study:
    sites: Sites
    calendar: Calendar
    clock: Clock
    half_life_s: float
    synthesized_weeks: int
    markovian: bool
    seed: int

    def of_all(
        self, visits: pl.DataFrame, destinations: pl.DataFrame, *, group: bool
    ) -> dict[str, pl.DataFrame]:
        pieces = local_pieces(visits, destinations)
        slots = slots_of(pieces, self.calendar)
        if group:
            found = [self.of_one(None, _in_order(slots))]
        else:
            each = slots.partition_by("subject", as_dict=True)
            found, subjects = [], visits["subject"].unique().sort()
            for done, subject in enumerate(subjects):
                report(done / len(subjects), "Fitting routines")
                found.append(self.of_one(subject, each.get((subject,), slots.clear())))
        by_weekday, by_month = time_spent(pieces)
        return {"time_by_weekday": by_weekday, "time_by_month": by_month} | {
            name: stacked(schema, [one[name] for one in found if name in one])
            for name, schema in PER_MODEL.items()
        }

    def of_one(self, subject: str | None, slots: pl.DataFrame) -> dict[str, pl.DataFrame]:
        calendar, observed_s = self.calendar, slots.height * self.calendar.slot_s
        card = dict.fromkeys(tables.ROUTINES) | {"subject": subject, "observed_s": observed_s}
        if observed_s < ENOUGH_S:
            return {"routines": pl.DataFrame([card | {"note": _too_little(observed_s)}])}

        history = History.of(slots)
        routine = fit(history, self.sites, calendar, self.half_life_s)
        scored = scored_slots(slots, self.sites, calendar)
        weeks = scored_weeks(scored, calendar)
        zone = slots["timezone"].mode().min()
        next_week = int(history.slot.max()) // calendar.per_week + 1
        card |= scored.select(pl.mean("log_likelihood", "markovian_log_likelihood")).to_dicts()[0]
        card |= {"weeks": scored["monday"].n_unique(), "places": len(routine.places)}
        card |= {"clock": self.clock, "timezone": zone}
        if weeks.is_empty():
            card["note"] = "Each week is scored against the others, which must hold 24 hours."
        model = {"next_week": next_week, "file": routine.to_bytes()}
        own = {
            "routines": pl.DataFrame([card]),
            "routine_models": pl.DataFrame([model]),
            "whereabouts": listing.whereabouts(routine),
            "transitions": listing.counted_transitions(routine),
            "synthesized": synthesize(
                routine,
                next_week,
                str(zone),
                self.synthesized_weeks,
                self.seed,
                markovian=self.markovian,
            ),
            **self._held_out(history),
        }
        named = {name: about(subject, table) for name, table in own.items()}
        return named | {"weeks": weeks, "routine_slots": scored}

    def _held_out(self, history: History) -> dict[str, pl.DataFrame]:
        earlier, later = scorecard.split(history)
        if len(earlier) * self.calendar.slot_s < ENOUGH_S:
            return {}
        frozen = fit(earlier, self.sites, self.calendar, self.half_life_s)
        return {
            "routine_scores": scorecard.scores(frozen, earlier, later),
            "realism": scorecard.realism(frozen, later, np.random.default_rng(self.seed)),
        }


def _in_order(slots: pl.DataFrame) -> pl.DataFrame:
    """Subjects by their histories, so that their names shape nothing."""
    keys = [pl.first("slot"), pl.len(), pl.sum("destination")]
    return slots.sort(*(key.over("subject") for key in keys), "subject", "slot")


def _too_little(observed_s: int) -> str:
    hours, needed = observed_s // HOUR_S, ENOUGH_S // HOUR_S
    return (
        f"A routine takes {needed} hours of stops, and there are {hours}. "
        f"Add at least {counted(needed - hours, 'hour')} more; a few weeks are better."
    )
