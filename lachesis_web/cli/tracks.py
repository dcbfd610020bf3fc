"""The commands that work on files, with no server."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from lachesis.errors import InputError
from lachesis.progress import portion
from lachesis.wording import counted
from lachesis_web.cli import options
from lachesis_web.cli.options import Columns, Crs, DateOrder, Further, Paths, Settings, Timezone
from lachesis_web.cli.progress import showing_progress
from lachesis_web.cli.start_up import starting_numba

FILES_DESCRIBED = 10
OF_ANIMALS = "These seem to be animals. For the stops of a wildlife project, add --set stays=smot."


def inspect(
    paths: Paths,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    timezone: Timezone = None,
    crs: Crs = None,
    date_order: DateOrder = None,
    columns: Columns = None,
    answered: Further = None,
) -> None:
    """Say how files would be read."""
    from lachesis import loading

    answers = options.answers(timezone, crs, date_order, columns, answered)
    with showing_progress() as progress:
        summary = loading.summarise(paths, answers, progress)
    typer.echo(json.dumps(summary, indent=2) if as_json else "\n".join(_describe(summary)))


def analyze(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="An analysis. `lachesis analyses` lists them.")
    ],
    paths: Paths,
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where to write.")],
    settings: Settings = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            metavar="NAME=PATH",
            help="A further table, such as pois. Repeat to join files.",
        ),
    ] = None,
    format: Annotated[
        str, typer.Option(help="Such as gpkg or xlsx. Tables that do not fit it stay CSV.")
    ] = "csv",
    timezone: Timezone = None,
    crs: Crs = None,
    date_order: DateOrder = None,
    columns: Columns = None,
    answered: Further = None,
) -> None:
    """Run an analysis, and write each of its tables to a folder."""
    from lachesis import loading
    from lachesis.analyses.declaration import MODEL, Kind
    from lachesis.analyses.engine import run_plan
    from lachesis.analyses.inputs import entered
    from lachesis.analyses.plan import Plan
    from lachesis.io.export import FORMATS, formats_for, write

    params = options.pairs("--set", settings)
    plan = Plan.build([name], params)
    if (format := format.lower()) not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    answers = options.answers(timezone, crs, date_order, columns, answered)
    _check_writable(out)
    further = options.grouped("--input", inputs)
    if further.get(MODEL, [])[1:]:
        raise InputError(f"Give one {MODEL}.")
    tables = entered(
        {name: some if some[1:] else some[0] for name, some in further.items()},
        {key: answers[key] for key in answers.keys() - {"columns"}},
    )
    with showing_progress() as progress:
        reading, sensors = portion(progress, 0, 0.3), loading.takes_sensors(plan)
        with starting_numba():
            loaded = loading.load(paths, answers, reading, extras=False, sensors=sensors)
        defaults = loading.suited_defaults(plan, loaded)
        plan = Plan.build([name], params, defaults)
        result = run_plan(plan, loaded.tracks, loaded.inputs(tables), portion(progress, 0.3, 1))

    if os.environ.get("TORCHELASTIC_RUN_ID") and os.environ["RANK"] != "0":
        return  # Under torchrun, the first process writes for all.

    fitting = {
        output: formats_for(kind)
        for output, table in result.items()
        if ((kind := plan.outputs[output].kind) is not Kind.MODEL or table.height)
        and not plan.outputs[output].internal
    }
    formats = {output: format if format in fit else fit[0] for output, fit in fitting.items()}
    targets = {output: out / f"{output}{FORMATS[formats[output]].suffix}" for output in formats}
    _keep_inputs(
        [*paths, *(Path(each) for some in further.values() for each in some)], targets.values()
    )
    out.mkdir(parents=True, exist_ok=True)
    read = [counted(len(loaded.tracks), "distinct fix"), counted(len(loaded.samples), "sample")]
    typer.echo(" and ".join(read) if len(loaded.samples) else read[0], err=True)
    for line in _losses(loaded.report.model_dump()):
        typer.echo(line, err=True)
    by_default = "stays" not in (name, *params) and "stays" in (step.name for step in plan.steps)
    if by_default and defaults.get("suggest_roles") is False:
        typer.echo(OF_ANIMALS, err=True)
    for output, target in targets.items():
        table, kind = result[output], plan.outputs[output].kind
        write([table], kind, formats[output], target, name=output)
        typer.echo(target if kind is Kind.MODEL else f"{target}: {counted(table.height, 'row')}")
    (out / "methods.txt").write_text(result.methods + "\n", encoding="utf-8")


def analyses(
    name: Annotated[str | None, typer.Argument(help="One, with all that it takes.")] = None,
) -> None:
    """List the analyses and their parameters."""
    from lachesis.analyses import registry
    from lachesis.analyses.inputs import INPUTS
    from lachesis.analyses.plan import Plan

    listed = [step.analysis for step in Plan.build([name]).steps] if name else registry.offered()
    for analysis in listed:
        typer.secho(f"{analysis.name}: {analysis.question}", bold=True)
        for key, field in analysis.params.model_fields.items():
            default = "from the data" if field.default is None else str(field.default).lower()
            typer.echo(f"  {key} ({default}): {field.description or field.title or ''}")
        if inputs := [table for table in analysis.takes if table in INPUTS]:
            typer.echo(f"  Takes, with --input NAME=PATH: {', '.join(inputs)}")
        typer.echo()


def export(
    paths: Paths,
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write.")],
    format: Annotated[str | None, typer.Option(help="If the suffix does not say.")] = None,
    stops: Annotated[str, typer.Option(help="The detector that numbers the stops.")] = "stays",
    settings: Settings = None,
    timezone: Timezone = None,
    crs: Crs = None,
    date_order: DateOrder = None,
    columns: Columns = None,
    answered: Further = None,
) -> None:
    """Write all the fixes in another format, each with its flag and the number of its stop."""
    from lachesis import loading, notebook

    _keep_inputs(paths, [out], in_folders=True)
    answers = options.answers(timezone, crs, date_order, columns, answered)
    with showing_progress() as progress:
        with starting_numba():
            loaded = loading.load(paths, answers, progress)
        fixes = notebook.annotate(loaded.tracks, stops=stops, **options.pairs("--set", settings))
        notebook.export(fixes, out, format)
    for line in _losses(loaded.report.model_dump()):
        typer.echo(line, err=True)
    typer.echo(f"{out}: {counted(fixes.height, 'fix')}")


def _check_writable(folder: Path) -> None:
    """Before the work, so that no result is lost for want of a place."""
    nearest = next(filter(Path.exists, (folder, *folder.absolute().parents)))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Nothing can be written in {folder}. Choose another --out.")


def _keep_inputs(sources: list[Path], targets: Iterable[Path], *, in_folders: bool = False) -> None:
    for target in filter(Path.exists, targets):
        holders = [target, *target.resolve().parents] if in_folders else [target]
        if any(
            holder.samefile(source) for holder in holders for source in sources if source.exists()
        ):
            raise InputError(f"{target} is one of the inputs. Choose another --out.")


def _describe(summary: dict[str, Any]) -> list[str]:
    lines, last = [], None
    for file in summary["files"][:FILES_DESCRIBED]:
        samples = f", {counted(file['samples'], 'sample')}" * bool(file["samples"])
        lines.append(f"{file['name']}: {file['format']}, {counted(file['fixes'], 'fix')}{samples}")
        how = file["columns"] | {key: file[key] for key in ("timezone", "crs", "date_order")}
        if how != last:  # A file that is read like the one above needs no more words.
            lines += [f"  {key}: {value}" for key, value in how.items() if value]
        last = how
    if len(summary["files"]) > FILES_DESCRIBED:
        lines.append("… and more files")
    lines += [
        "",
        f"Rows        {summary['rows']:,}",
        f"Fixes       {summary['fixes']:,} ({counted(summary['duplicates'], 'duplicate')})",
        *[f"Samples     {summary['samples']:,}"] * bool(summary["samples"]),
        f"Subjects    {summary['subjects']:,}",
        f"From        {summary['first']}",
        f"To          {summary['last']}",
    ]
    if summary["undeployed"]:
        lines.append(f"Undeployed  {counted(summary['undeployed'], 'fix')} with no subject")
    return lines + _losses(summary)


def _losses(report: dict[str, Any]) -> list[str]:
    skipped = [
        f"{count:,} {reason.replace('_', ' ')}" for reason, count in report["skipped"].items()
    ]
    return [f"Skipped     {', '.join(skipped)}"] * bool(skipped) + report["notes"]
