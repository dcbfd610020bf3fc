"""Says how a result was made, in words fit for a paper."""

from collections.abc import Mapping

import polars as pl

from lachesis import __version__
from lachesis.analyses.plan import Plan, Step
from lachesis.units import spell


def settings(step: Step, resolved: pl.DataFrame | None) -> dict[str, str]:
    """Each parameter's value in words. One chosen per subject reads as the range of its values."""
    words = {}
    for name, value in step.params:
        if value is not None:
            words[name] = spell(name, value)
        elif resolved is not None and name in resolved.columns and resolved[name].count():
            low, high = spell(name, resolved[name].min()), spell(name, resolved[name].max())
            words[name] = low if low == high else f"{low} to {high} by subject"
    return words


def methods_paragraph(plan: Plan, resolved: Mapping[str, pl.DataFrame]) -> str:
    sentences = (_sentence(step, resolved.get(step.name)) for step in plan.steps)
    return " ".join([f"Tracks were analysed with Lachesis {__version__}.", *sentences])


def _sentence(step: Step, resolved: pl.DataFrame | None) -> str:
    if sentence := step.analysis.as_run(step.params):
        return sentence
    fields = step.analysis.params.model_fields
    # The method already says what its switches do when left alone.
    untouched = {
        name
        for name, value in step.params
        if isinstance(value, bool) and value is fields[name].default
    }
    listed = "; ".join(
        f"{(fields[name].title or name).lower()}: {words}"
        for name, words in settings(step, resolved).items()
        if name not in untouched
    )
    method = step.analysis.method.rstrip(".")
    return f"{method} ({listed})." if listed else f"{method}."
