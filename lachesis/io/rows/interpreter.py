"""From a table's rows to fixes, asking about whatever the table leaves open."""

from collections.abc import Iterator

import polars as pl

from lachesis.io.questions import Answers, NeedsInput, Question
from lachesis.io.rows import (
    asking,
    attributes,
    cells,
    columns,
    damage,
    doubts,
    motion,
    positions,
    spellings,
    time_columns,
    times,
    zones,
)
from lachesis.io.rows.clock import Clock
from lachesis.io.rows.names import Names
from lachesis.io.rows.table import FREE_TEXT, NotATrack, Roles, Table, X, columns_of
from lachesis.io.rows.tally import LOCATED, ON_EARTH, USABLE, Tally


class Unrecognised(NeedsInput, NotATrack):
    """A table that may be no track at all. Beside tracks, it is passed over."""


class Interpreter:
    """Reads the chunks of one table in order. What the first ones settle holds for the rest."""

    def __init__(self, table: Table, first: pl.DataFrame, layout: str, answers: Answers) -> None:
        self.table, self.layout, self.answers = table, layout, answers
        self.tally = Tally(table)
        self._crs = table.crs
        self._header = columns_of(first)
        self._chosen = {**table.roles, **(answers.columns or {})}
        self._questions: list[Question] = []
        self.roles = self._settle_roles(first)
        timed = [self.roles[role] for role in times.TIME_ROLES if role in self.roles]
        self.clock = Clock(table, self._header, timed, answers, self._all_times, dense=True)
        self.names = Names(table)
        self._unit: positions.Unit = "degrees"

    def read(self, chunk: pl.DataFrame, extras: bool) -> pl.DataFrame:
        if columns_of(chunk) != self._header:  # Records may bring new fields at any point.
            self._header = columns_of(chunk)
            self.roles = columns.recognise(chunk, self._chosen | self.roles)
        fixes = self._locate(chunk)
        if not self.tally.report.fixes:
            self._learn_from_motion(chunk, fixes)
        if self._questions:
            raise asking.needs_input(self.table, chunk, self.layout, self._questions)
        comma = positions.has_decimal_comma(positions.written(chunk, self.roles)[1])
        if self._crs and not comma and not self.tally.report.rows:
            self.table.numeric.update(attributes.numeric(self.roles))
        fixes = fixes.hstack(attributes.optional(chunk, self.roles, comma))
        fixes = self.tally.sift(chunk, fixes.with_row_index("row"), self.roles, self.clock.zone)
        kept = chunk if len(fixes) == len(chunk) or not extras else chunk[fixes["row"]]
        report = self.tally.report
        report.columns, report.crs = self.roles, self._crs
        report.timezone, report.date_order = self.clock.used_zone, self.clock.order
        fixes = fixes[[name for name in fixes.columns if name not in ("local", "row")]]
        if extras:
            fixes = fixes.hstack(list(attributes.extras(kept, self.roles)))
        return fixes.rechunk()  # or polars would copy whole tracks later, to align their columns

    def _settle_roles(self, chunk: pl.DataFrame) -> Roles:
        roles = columns.recognise(chunk, self._chosen)
        found = {
            "the time": time_columns.has_time(roles),
            "the position": columns.has_position(roles),
        }
        if lacking := [what for what in found if not found[what]]:
            roles = doubts.suggest(chunk, roles)
            cause = f"No column is recognised as {' or '.join(lacking)}."
            cause = cause if self.table.has_header else "There is no header."
            text = f"{cause} Which column is which?"
            self._questions.append(asking.which_columns(text, chunk, roles))
            # A table of visits or clusters has several times, and none that is named as a fix's.
            doubtful = self.table.has_header and lacking == ["the time"]
            if doubtful or not (time_columns.has_time(roles) and columns.has_position(roles)):
                raise Unrecognised(
                    asking.needs_input(self.table, chunk, self.layout, self._questions).request
                )
        elif not self._chosen and (doubt := doubts.doubt(chunk, roles)):
            self._questions.append(asking.which_columns(doubt[0], chunk, doubt[1]))
        damage.check(self.table, chunk, roles)
        return roles

    def _locate(self, chunk: pl.DataFrame) -> pl.DataFrame:
        """Who, when and where, for every row."""
        written = times.joined(chunk, self.roles)
        parsed, questions = self.clock.parse(written)
        subject, device = self.names.of(chunk, self.roles)
        lon, lat = self._degrees(chunk, subject, parsed)
        self._questions += questions
        fixes = pl.DataFrame(
            {
                "subject": subject,
                "time": parsed["utc"],
                "lon": lon,
                "lat": lat,
                "device": device,
                "local": parsed["local"],
            }
        ).rechunk()
        if not self.tally.report.rows:
            damage.check_zone(self.table, written, fixes)
        if not parsed["local"].count():
            return fixes
        if not self.clock.zone:
            placed = fixes.filter(pl.col("local").is_not_null(), LOCATED).filter(
                ON_EARTH | (self._crs is None)
            )
            if len(placed):
                middle = placed.select("lon", "lat").row(len(placed) // 2) if self._crs else None
                example = written.filter(parsed["local"].is_not_null())
                self._questions.append(asking.which_zone(example, middle))
        local = zones.track_to_utc(fixes, self.clock.zone or "UTC")
        return fixes.with_columns(pl.col("time").fill_null(local))

    def _degrees(
        self, chunk: pl.DataFrame, subject: pl.Series, parsed: pl.DataFrame
    ) -> tuple[pl.Series, pl.Series]:
        x, y = positions.coordinates(chunk, self.roles)
        utm_zones = chunk[self.roles["utm_zone"]] if "utm_zone" in self.roles else None
        unsettled = not self._crs and (y != 0).any()
        if unsettled:
            self._unit = positions.unit_of(chunk, self.roles, x, y)
        x, y = positions.in_degrees(x, self._unit), positions.in_degrees(y, self._unit)
        if unsettled:
            self._settle_crs(x, y, utm_zones, subject, parsed)
        return positions.to_degrees(x, y, self._crs, utm_zones) if self._crs else (x, y)

    def _settle_crs(
        self,
        x: pl.Series,
        y: pl.Series,
        utm_zones: pl.Series | None,
        subject: pl.Series,
        parsed: pl.DataFrame,
    ) -> None:
        given = self.answers.crs
        if not positions.are_degrees(x, y):
            self._crs = given
            if not given:
                likely = positions.likely_crs(utm_zones, " ".join([self.table.name, *self._header]))
                self._questions.append(asking.which_crs(x, y, likely))
        elif self._says_degrees(x.name) or motion.could_be_degrees(subject, parsed, x, y):
            self._crs = positions.WGS84
        elif given and positions.is_geographic(given):  # A grid's code is meant for other files.
            self._crs = given
        else:
            self._questions.append(asking.whether_degrees(x, y))

    def _says_degrees(self, name: str) -> bool:
        if name == X:  # GeoJSON's geometries are degrees unless they cannot be.
            return self.table.format in ("GeoJSON", "MF-JSON")
        return bool({cells.spelling(name), *cells.words(name)} & set(spellings.LON))

    def _learn_from_motion(self, chunk: pl.DataFrame, fixes: pl.DataFrame) -> None:
        nameless = not ({"subject", "device"} & self.roles.keys() or self.answers.columns)
        if self._crs is None or not (nameless or "speed" in self.roles):
            return
        usable = fixes.select(USABLE).to_series()
        chunk, fixes = chunk.filter(usable), fixes.filter(usable)
        if speed := self.roles.pop("speed", None):
            shown = motion.speed_role(fixes, cells.numbers(chunk[speed]))
            self.roles[shown or self.table.bare_speed] = speed
        if nameless and not any(question.key == "columns" for question in self._questions):
            others = attributes.unused(chunk, self.roles)
            if self.table.roles:
                others = [name for name in others if name in FREE_TEXT]
            name = motion.hidden_subject(fixes, chunk[others])
            if not (name or self.table.roles):
                name = motion.subject_in_blocks(fixes, chunk[others])
            if name:
                text, roles = doubts.other_subject(name, self.roles)
                self._questions.insert(0, asking.which_columns(text, chunk, roles))

    def _all_times(self) -> Iterator[pl.Series]:
        return (times.joined(chunk, self.roles) for chunk in self.table.read())
