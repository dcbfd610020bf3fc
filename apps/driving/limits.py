"""A project's speed limits, from the layers of roads that it has imported."""

from io import BytesIO

import polars as pl
from django.core.files.base import File

from apps.driving.models import RoadLayer
from apps.projects.files import on_disk
from apps.projects.models import Project
from lachesis.io import Source
from lachesis.io.layers import roads
from lachesis.progress import Progress
from lachesis.telematics.roads import SPEED_LIMITS


def speed_limits(project: Project) -> pl.DataFrame:
    tables = [SPEED_LIMITS.to_frame()]
    for layer in RoadLayer.objects.done().filter(project=project).order_by("created"):
        with on_disk(layer.table) as path:
            tables.append(pl.read_parquet(path, glob=False))
    return pl.concat(tables)


def import_roads(layer: RoadLayer, progress: Progress) -> None:
    progress(0, f"Reading {layer.title}")
    with on_disk(layer.file) as path:
        table = roads.speed_limits(Source(path, layer.title), layer.answers)
    progress(0.9, "Storing the roads")
    layer.roads, layer.with_limit = table.height, table["limit_mps"].count()
    table.write_parquet(content := BytesIO())
    layer.table.save("", File(content), save=False)
    layer.save(update_fields=["table", "roads", "with_limit"])
    layer.project.revise()
