from typing import Any

import polars as pl
from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from apps.explorer.api.queries import ChoiceQuery, WorkspaceView
from apps.explorer.caching.tables import chosen_rows, table_of
from apps.explorer.drawing import paths, vertices
from apps.explorer.panels import activities, destinations, labelled, travel
from apps.explorer.panels.changes import with_changes
from apps.explorer.wire import answer
from apps.runs.results import outputs_of, subject_names
from lachesis.figures.columns import describe
from lachesis.figures.spreads import spread

PAGE_ROWS = 50


class PageQuery(ChoiceQuery):
    sort = serializers.CharField(default="", help_text="A column, after a minus if descending.")
    offset = serializers.IntegerField(min_value=0, default=0)
    key = serializers.CharField(default="", help_text="Turn to this row's page, if it has one.")


class Page(WorkspaceView):
    query_class = PageQuery

    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        run, _output = self.output(name)
        rows = destinations.readable(chosen_rows(run, name, self.choice))
        if name == "destinations":
            rows = destinations.with_own_roles(run, with_changes(run, rows), self.choice)
        if (column := self.query["sort"].removeprefix("-")) in rows.columns:
            order = pl.col(column)
            if column == "subject":
                order = order.replace(subject_names(self.project))
            elif column in ("origin", "destination") and "destinations" in outputs_of(run):
                # The page calls them by their ranks.
                known = table_of(run, "destinations")
                order = order.replace_strict(known["destination"], known["rank"], default=None)
            descending = column != self.query["sort"]
            rows = rows.sort(order, descending=descending, nulls_last=True, maintain_order=True)
        at = rows["_key"].index_of(self.query["key"]) if self.query["key"] else None
        at = min(self.query["offset"], max(rows.height - 1, 0)) if at is None else at
        offset = at - at % PAGE_ROWS
        return answer(
            {
                "rows": rows.slice(offset, PAGE_ROWS),
                "offset": offset,
                "size": PAGE_ROWS,
                "total": rows.height,
                "blank": [each.name for each in rows if each.null_count() == rows.height],
            }
        )


class RowsQuery(ChoiceQuery):
    limit = serializers.IntegerField(min_value=0, max_value=1_000_000, default=100_000)


class Rows(WorkspaceView):
    query_class = RowsQuery

    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        """Whole rows, for a page to draw as it likes."""
        run, output = self.output(name)
        chosen = chosen_rows(run, name, self.choice).select(output.columns.names())
        rows = chosen.head(self.query["limit"])
        if "geometry" in rows.columns:
            rows = rows.with_columns(geometry=paths(rows["geometry"]))
        return answer({"rows": rows.drop(pl.selectors.binary()), "total": chosen.height})


class RowQuery(ChoiceQuery):
    key = serializers.CharField()


class Row(WorkspaceView):
    query_class = RowQuery

    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        """One row with its shape and its relatives. Another run may well not have it."""
        run, _output = self.output(name)
        row = table_of(run, name).filter(_key=self.query["key"])
        if row.is_empty() and name in labelled.LABEL_COLUMNS:
            row = labelled.successor(run, name, self.query["key"])
        if row.is_empty():
            return answer({"row": None})
        if name == "destinations":
            row = with_changes(run, row)
        return answer(
            {
                "row": row.drop(pl.selectors.binary()),
                "vertices": vertices(row)
                if "geometry" in row.columns and row["_placed"][0]
                else None,
                "related": destinations.related(run, name, row) | travel.related(run, name, row),
            }
        )


class ChartsQuery(ChoiceQuery):
    plotted = serializers.CharField(default="", help_text="The subject whose car trips to plot.")


class Charts(WorkspaceView):
    query_class = ChartsQuery

    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        run, output = self.output(name)
        if name in ("legs", "mode_split"):
            return answer({"split": travel.split(run, self.choice)})
        if name == "roles":
            return answer({"roles": travel.roles(run, self.choice, self.query["plotted"])})
        rows, zone = chosen_rows(run, name, self.choice), self.project.timezone or "UTC"
        columns = sorted(describe(output.columns, name), key=lambda each: each["type"] != "flag")
        charts = [
            column | found._asdict()
            for column in columns
            if column["name"] != "rank" and (found := spread(rows[column["name"]], column, zone))
        ]
        return answer({"charts": charts})


class Budgets(WorkspaceView):
    def get(self, request: Request, **_: Any) -> HttpResponse:
        run, _output = self.output("activities")
        return answer(activities.summary(run, self.choice))
