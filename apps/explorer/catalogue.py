"""The analyses that the workspace offers, in the order in which they build on each other."""

from dataclasses import asdict
from typing import Any

from apps.explorer.previews import previewed_output
from apps.projects.models import Project
from apps.runs.forms import controls
from apps.runs.starting import STANDARD_TARGETS, plan_for
from lachesis.analyses import registry
from lachesis.analyses.declaration import Analysis
from lachesis.analyses.plan import ParamError


def catalogue(project: Project) -> list[dict[str, Any]]:
    standard = plan_for(project, STANDARD_TARGETS, {})
    defaults = {step.name: step.params.model_dump(mode="json") for step in standard.steps}
    tables = list(standard.outputs)

    def place(analysis: Analysis[Any]) -> tuple[int, bool]:
        table = analysis.gives[0].name
        return tables.index(table) if table in tables else len(
            tables
        ), analysis.name not in defaults

    entries = []
    for analysis in sorted(registry.analyses().values(), key=place):
        try:
            previewed = previewed_output(plan_for(project, [analysis.name], {}))
        except ParamError:  # A parameter has no default, so there is nothing to start from.
            previewed = None
        entries.append(
            {
                "name": analysis.name,
                "question": analysis.question,
                "method": analysis.method,
                "gives": [output.name for output in analysis.gives],
                "controls": [
                    asdict(each) for each in controls(analysis, defaults.get(analysis.name))
                ],
                "previews": previewed and previewed.title,
            }
        )
    return [entry for entry in entries if entry["controls"] or entry["name"] not in defaults]
