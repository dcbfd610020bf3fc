"""The job that simulates a demo's files. The ordinary jobs then give its results."""

from io import BytesIO

import polars as pl
from django.core.files.base import ContentFile

from apps.demo.models import Demo
from apps.pois.models import PoiImport
from apps.runs.starting import standard_targets, start_run
from apps.simulation.generating import import_generated
from apps.tracks.models import Upload
from lachesis.progress import Progress, portion
from lachesis.simulate.demos.bears import demo_wildlife
from lachesis.simulate.demos.commuters import demo_fixes
from lachesis.simulate.demos.drivers import with_drives
from lachesis.simulate.fleet import diverted_pallet
from lachesis.simulate.journeys import demo_traveller


def fill(demo: Demo, progress: Progress) -> None:
    progress(0, "Simulating tracks")
    tell = {Demo.Story.COMMUTERS: _commuters, Demo.Story.BEARS: _bears, Demo.Story.FLEET: _fleet}
    import_generated(demo, tell[Demo.Story(demo.story)](demo), portion(progress, 0.5, 1))


def _commuters(demo: Demo) -> pl.DataFrame:
    fixes, samples = with_drives(demo_fixes())
    # The quick analyses first, so that the map is not empty while the others run.
    _keep_current(demo)
    samples.write_parquet(parquet := BytesIO())
    file = ContentFile(parquet.getvalue(), "simulated-phone-sensors.parquet")
    Upload.objects.create(
        project=demo.project,
        author=demo.author,
        title=str(file.name),
        file=file,
        size=file.size,
        simulated=True,
    )
    _keep_current(demo, "routine", "driving-profile")
    start_run(demo.project, demo.author, ["next-place"], {})
    return pl.concat([fixes, demo_traveller()], how="diagonal_relaxed")


def _bears(demo: Demo) -> pl.DataFrame:
    fixes, pois = demo_wildlife()
    layer = pois.select("name", "category", pl.col("geometry").bin.encode("hex")).write_csv()
    file = ContentFile(layer.encode(), "simulated-pois.csv")
    PoiImport.objects.create(
        project=demo.project, author=demo.author, title=str(file.name), file=file, answers={}
    )
    _keep_current(demo, "activities")
    return fixes


def _fleet(demo: Demo) -> pl.DataFrame:
    _keep_current(demo)
    settings = {"epochs": 3, "test_from": "2025-03-12T00:00Z"}
    start_run(demo.project, demo.author, ["look-ahead"], settings)
    return diverted_pallet().fixes


def _keep_current(demo: Demo, *analyses: str) -> None:
    targets = [*standard_targets(demo.project), *analyses]
    start_run(demo.project, demo.author, targets, {}, automatic=True)
