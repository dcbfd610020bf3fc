from benchmarks.everything.tasks import ANALYSES, complaints, tasks
from lachesis.analyses import registry
from lachesis.io.export import FORMATS


def test_every_analysis_reader_export_and_page_is_timed(monkeypatch):
    monkeypatch.setattr(registry, "offered", built_in)
    assert list(complaints()) == []
    assert {task.name for task in tasks() if task.group == "export"} == set(FORMATS)

    monkeypatch.delitem(ANALYSES, "stays")
    assert list(complaints()) == ["The analysis stays has no input of its own."]


def built_in(offered=registry.offered):
    """Without the analyses that the tests themselves declare."""
    return [each for each in offered() if each.compute.__module__.startswith("lachesis.")]
