"""A whole analysis in one file. Every interface must offer it with no other change."""

import polars as pl
from pydantic import Field

from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope
from lachesis.tables.fixes import TIME


class NorthmostParams(Params):
    how_many: int = Field(1, ge=1, le=100, title="How many", description="For each subject.")


def compute(params, tables):
    from_north = tables["fixes"].sort("subject", -pl.col("lat"), "time")
    return {"northmost": from_north.group_by("subject", maintain_order=True).head(params.how_many)}


NORTHMOST = Analysis(
    name="northmost",
    question="How far north did they go?",
    method="The most northerly fixes of each subject were taken.",
    version=1,
    params=NorthmostParams,
    scope=Scope.SUBJECT,
    takes=("fixes",),
    gives=(
        Output(
            "northmost",
            "Northmost fixes",
            Kind.POINTS,
            pl.Schema({"subject": pl.String, "time": TIME, "lon": pl.Float64, "lat": pl.Float64}),
        ),
    ),
    compute=compute,
)
