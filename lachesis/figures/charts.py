"""Charts for print: one column of a journal wide, in 8 point type."""

import re
from collections.abc import Mapping
from io import BytesIO
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from lachesis.errors import InputError
from lachesis.figures.columns import Column, column_of
from lachesis.figures.spreads import Spread, spread
from lachesis.figures.zones import zone_for
from lachesis.tables.frames import as_polars
from lachesis.units import spell

WIDTH_IN, HEIGHT_IN, ROW_IN = 3.5, 2.3, 0.17
POINTS = 8
BAR, GREY = "#4f8792", "#a9b4b9"
MOST_TICKS, MOST_GROUPS = 6, 40
LINE_LETTERS, KEY_LETTERS = 50, 7  # what fits across, and what a swatch and its gaps take
FAINT = 0.015  # A bar this much of the tallest hides behind the axis, so its count is written.
OTHERS = "others"
# Text stays text that can be edited, and many journals refuse PDFs with the default Type 3 fonts.
_SAVING: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "savefig.dpi": 600}
# matplotlib's settings and fonts belong to the whole process.
_alone = Lock()


class Chart(Figure):
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _alone, matplotlib.rc_context(_SAVING):
            super().savefig(*args, **kwargs)

    def as_bytes(self, format: str) -> bytes:
        self.savefig(file := BytesIO(), format=format)
        return file.getvalue()

    def _repr_svg_(self) -> str:
        return self.as_bytes("svg").decode()


def chart(
    table: Any,
    column: str,
    *,
    by: str | None = None,
    weight: str | None = None,
    timezone: str | None = None,
    colours: Mapping[str, str] | None = None,
) -> Chart:
    """Chart a column of a result, as a matplotlib figure to adjust or to save.

    Quantities give a histogram, and times one of the hours of the day, where the rows lie or in
    `timezone`. Labels give each one's share of the rows, or of the column `weight`, in a bar for
    each value of the column `by`.
    """
    table = as_polars(table)
    described = column_of(table, column)
    if table[column].null_count() == table.height:
        raise InputError(f"There are no values of {column} to chart.")
    figure = Chart((WIDTH_IN, HEIGHT_IN), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=POINTS - 1)
    if described["type"] in ("text", "flag", "boolean"):
        _draw_shares(figure, _shares(table, column, by, weight), colours or {})
        whole = column_of(table, weight)["title"].lower() if weight else "the count"
        title = f"{described['title']}, as a share of {whole}"
        axes.set_xlabel(title, fontsize=POINTS, parse_math=False)
        return figure
    if by or weight:
        raise InputError(f"`by` and `weight` are for a column of labels, which {column} is not.")
    zone = zone_for(table, timezone) if described["type"] == "time" else "UTC"
    if not (found := spread(table[column], described, zone)):
        raise InputError(f"{column} has no histogram: that needs differing amounts, or times.")
    _draw_histogram(axes, found, described, zone)
    return figure


def _draw_histogram(axes: Axes, found: Spread, column: Column, zone: str) -> None:
    """Bins are drawn equally wide, so an axis of quantities is about logarithmic."""
    bins = range(len(found.counts))
    bars = axes.bar(bins, found.counts, 1, align="edge", color=BAR, edgecolor="white", lw=0.5)
    least = FAINT * max(found.counts)
    faint = [f"{count:,}" if 0 < count < least else "" for count in found.counts]
    axes.bar_label(bars, faint, padding=1, fontsize=POINTS - 2)
    ticks = bins[:: -(-len(bins) // MOST_TICKS)]
    axes.set_xticks(ticks, [_bound(found, column, at) for at in ticks])
    axes.set_xticks(bins, minor=True)
    axes.set_xlim(0, len(bins))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    notes = {"clock": f", time of day ({zone})", "speed": " (km/h, in unequal bins)"}
    unit = notes.get(found.type, " (in unequal bins)")
    axes.set_xlabel(column["title"] + unit, fontsize=POINTS, parse_math=False)
    axes.set_ylabel(f"Count (n = {sum(found.counts):,})", fontsize=POINTS)


def _bound(found: Spread, column: Column, at: int) -> str:
    if found.type == "clock":
        return f"{found.bounds[at]:02}:00"
    if found.type == "speed":
        return f"{found.bounds[at] * 3.6:g}"
    return spell(column["name"], found.bounds[at])


def _shares(table: pl.DataFrame, column: str, by: str | None, weight: str | None) -> pl.DataFrame:
    """Rows of `group`, `label` and `amount`."""
    if weight and not table.schema[column_of(table, weight)["name"]].is_numeric():
        raise InputError(f"{weight} holds no amounts to weigh by.")
    amounts = table.select(
        group=pl.col(column_of(table, by)["name"]).cast(pl.String) if by else pl.lit("All"),
        label=pl.col(column).cast(pl.String).str.replace_all("_", " "),
        amount=pl.col(weight).cast(pl.Float64).fill_nan(None) if weight else 1.0,
    )
    amounts = amounts.drop_nulls().filter(pl.col("amount") > 0)
    if not 0 < (groups := amounts["group"].n_unique()) <= MOST_GROUPS:
        raise InputError(f"A chart takes 1 to {MOST_GROUPS} bars, and this has {groups:,}.")
    return amounts


def _draw_shares(figure: Figure, amounts: pl.DataFrame, colours: Mapping[str, str]) -> None:
    palette = matplotlib.color_sequences["petroff10"]  # suits colour-blind readers
    colours = {label.replace("_", " "): colour for label, colour in colours.items()}
    totals = amounts.group_by("label").agg(pl.sum("amount")).sort(-pl.col("amount"), "label")
    labels = totals["label"].to_list()
    if len(labels) > len(palette):
        labels = [*(each for each in labels[: len(palette) - 1] if each != OTHERS), OTHERS]
        amounts = amounts.with_columns(
            pl.col("label").replace_strict(labels, labels, default=OTHERS)
        )
    amount = pl.col("amount")
    shares = (
        amounts.group_by("group")
        .agg(
            (amount.filter(pl.col("label") == label).sum() / amount.sum()).alias(str(at))
            for at, label in enumerate(labels)
        )
        .sort("group")
    )
    [axes], rows, left = figure.axes, range(shares.height), np.zeros(shares.height)
    for at, label in enumerate(labels):
        usual = GREY if label in ("unknown", OTHERS) else palette[at]
        axes.barh(rows, shares[str(at)], left=left, color=colours.get(label, usual))
        left = left + shares[str(at)].to_numpy()
    axes.set_yticks(rows, [*map(_fitted, shares["group"])], parse_math=False)
    axes.set(xlim=(0, 1), ylim=(shares.height - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    labels = [_fitted(label, LINE_LETTERS) for label in labels]
    across = min(3, max(1, LINE_LETTERS // (max(map(len, labels)) + KEY_LETTERS)))
    look: Any = {"ncols": across, "frameon": False, "fontsize": POINTS - 1, "handlelength": 1}
    legend = figure.legend(
        [bars[0] for bars in axes.containers], labels, loc="outside upper center", **look
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.set_figheight(0.7 + ROW_IN * (shares.height + -(-len(labels) // across)))


def _fitted(words: str, most: int = LINE_LETTERS // 2) -> str:
    """One line that leaves room for the bars. Names often differ only at their ends."""
    words, half = re.sub(r"[\x00-\x1f]+", " ", words), most // 2
    return words if len(words) <= most else f"{words[: half - 1]}…{words[-half:]}"
