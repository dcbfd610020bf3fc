"""The job that stores synthesized weeks as simulated subjects."""

import polars as pl

from apps.routines.fitted import routine_in, run_with_routines
from apps.routines.models import Synthesis
from apps.simulation.generating import free_name, import_generated
from lachesis.errors import InputError
from lachesis.progress import Progress, portion


def save_synthesized(job: Synthesis, progress: Progress) -> None:
    if job.fitted_by is None:
        raise InputError("The routine was removed before this could start. Try again.")
    routine = routine_in(run_with_routines(job.project, job.fitted_by), job.subject)
    name, tracks = free_name(job.project, job.name), []
    for nth in range(job.count):
        progress(0.3 * nth / job.count, "Synthesizing weeks")
        seed, subject = job.seed + nth, f"{name}-{nth + 1}"
        tracks.append(routine.track(job.weeks, seed, markovian=job.markovian, name=subject))
    import_generated(job, pl.concat(tracks), portion(progress, 0.3, 1))
