import pytest

from lachesis.analyses.plan import Plan
from lachesis.errors import ParamError


def names(steps):
    return [step.name for step in steps]


def params(plan):
    return {step["analysis"]: step["params"] for step in plan.to_json()}


def test_prerequisites_come_first_and_once():
    plan = Plan.build(["trips", "quality", "destinations"])
    assert names(plan.per_subject) == ["cleaning", "stays", "moves", "quality"]
    assert names(plan.project_wide) == ["destinations", "trips"]


def test_a_parameter_reaches_the_step_that_has_it():
    given = params(Plan.build(["destinations"], {"roaming_m": "80", "cleaning.clean": "false"}))
    assert (given["stays"]["roaming_m"], given["cleaning"]["clean"]) == (80, False)


@pytest.mark.parametrize(
    ("targets", "asked", "defaults", "detector"),
    [
        (["trips"], {}, {}, "stays"),
        (["trips"], {}, {"stays": "smot"}, "smot"),
        (["trips"], {"stays": "stays"}, {"stays": "smot"}, "stays"),
        (["trips", "stays"], {}, {"stays": "smot"}, "stays"),
    ],
)
def test_any_detector_feeds_a_later_step(targets, asked, defaults, detector):
    assert Plan.build(targets, asked, defaults).provider("stays").name == detector


def test_a_default_that_no_step_takes_is_ignored_but_a_parameter_is_not():
    assert names(Plan.build(["stays"], defaults={"scale_m": 5}).steps) == ["cleaning", "stays"]
    with pytest.raises(ParamError, match="scale_m: No such parameter"):
        Plan.build(["stays"], {"scale_m": 5})


@pytest.mark.parametrize("value", ["far", float("nan"), -1])
def test_a_bad_value_names_its_parameter(value):
    with pytest.raises(ParamError) as refusal:
        Plan.build(["trips"], {"roaming_m": value})
    assert list(refusal.value.problems) == ["stays.roaming_m"]


def test_a_plan_survives_storage():
    plan = Plan.build(["trips"], {"stays": "smot", "variant": "db"})
    assert Plan.from_json(plan.to_json()) == plan
