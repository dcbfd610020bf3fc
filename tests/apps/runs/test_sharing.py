"""Runs that fan out. A thread stands for the second worker; test_several_hosts has real ones."""

from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lachesis
from apps.runs import sharing
from apps.runs.models import Part, Run
from apps.runs.parts import Parts
from lachesis.analyses import registry
from lachesis.simulate.drives import simulate_drive
from tests.apps.elsewhere import elsewhere
from tests.samples import as_csv, commute
from tests.toy_analysis import NORTHMOST

FIXES = pl.concat(commute(name, north=turn / 9).gather_every(3) for turn, name in enumerate("abcd"))


@pytest.fixture
def helped(owner, monkeypatch):
    """Makes each subject a batch, and answers the first call for help at once."""
    owner.upload(as_csv(FIXES))
    monkeypatch.setattr("apps.tracks.store.BATCH_FIXES", FIXES.height // 4 + 1)
    calls = []

    def call(*message):
        calls.append(message)
        if len(calls) <= 2:
            elsewhere(lambda: sharing.help_once(*message))

    monkeypatch.setattr(sharing, "_call_for_help", call)
    return calls


def test_helpers_share_the_work_and_change_no_result(owner, helped, monkeypatch):
    complete, did = Parts.complete, []

    def completing(parts, subjects):
        did.extend(len(parts.revisions) for _ in parts.behind(subjects))
        complete(parts, subjects)

    monkeypatch.setattr(Parts, "complete", completing)
    stays = owner.table(owner.run("trips")["outputs"]["stays"])
    assert did == [1, 1, 4, 4]  # A helper knows only of its own batch.
    assert_frame_equal(stays, lachesis.analyze("stays", FIXES)["stays"])


def test_a_helper_keeps_nothing_of_a_run_that_was_cancelled(owner, helped, monkeypatch):
    complete = Parts.complete

    def completing(parts, subjects):
        complete(parts, subjects)
        elsewhere(lambda: Run.objects.get().cancel())

    monkeypatch.setattr(Parts, "complete", completing)
    assert owner.run("stays")["state"] == "cancelled"
    assert not Part.objects.exists()


def test_a_subject_s_step_after_a_project_wide_one_takes_a_batch_at_a_time(
    owner, helped, monkeypatch
):
    seen = []

    def compute(params, tables):
        seen.append((tables["fixes"]["subject"].n_unique(), tables["trips"]["subject"].n_unique()))
        return NORTHMOST.compute(params, tables)

    later = replace(NORTHMOST, takes=("fixes", "trips"), compute=compute)
    monkeypatch.setitem(registry.analyses(), "northmost", later)
    assert owner.table(owner.run("northmost")["outputs"]["northmost"]).height == 4
    assert seen == [(1, 1)] * 4


def test_drives_in_batches_are_what_a_notebook_gives(owner, monkeypatch):
    fixes = pl.concat(
        simulate_drive(name, route=2_000, seed=seed).fixes.select("subject", "time", "lon", "lat")
        for seed, name in enumerate("abc")
    )
    owner.upload(as_csv(fixes))
    monkeypatch.setattr("apps.tracks.store.BATCH_FIXES", 1)
    served = owner.table(owner.run("driving")["outputs"]["drive_profiles"])
    expected = lachesis.analyze("driving", fixes)["drive_profiles"]
    assert served["subject"].n_unique() == 3
    assert_frame_equal(served, expected, check_dtypes=False)
