import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.ensemble import IsolationForest

from lachesis.telematics.drivers.forest import SAMPLE, isolation
from lachesis.telematics.drivers.mixture import Adaptation, Background
from lachesis.telematics.drivers.style import MIN_HISTORY, Style
from lachesis.telematics.drivers.trial import auc, clear_lead

RANDOM = np.random.default_rng(0)
OWNERS = np.repeat(range(6), 60)
FINGERPRINTS = RANDOM.normal(size=(6, 12))[OWNERS] + RANDOM.normal(size=(360, 12))
BACKGROUND = Background.fit(FINGERPRINTS, OWNERS)
MIXTURE = Background.fit(FINGERPRINTS, OWNERS, components=4)
# The first driver's trips, with every tenth taken from the second's.
LIFTS = np.arange(60) % 10 == 9
HISTORY = np.where(LIFTS[:, None], FINGERPRINTS[60:120], FINGERPRINTS[:60])


def votes_on(fingerprints, **given):
    style = Style(fingerprints, BACKGROUND, **given)
    return np.array([style.take_next() or [np.nan] * 3 for _ in fingerprints])


def corrected(*drives):
    return np.where(np.isin(range(60), drives), LIFTS, np.nan)


def test_the_forest_agrees_with_scikit_learns():
    past = FINGERPRINTS[:SAMPLE]
    for drive in (past.mean(axis=0), FINGERPRINTS[200], FINGERPRINTS[300] * 3):
        theirs = IsolationForest(n_estimators=200, random_state=0).fit([*past, drive])
        assert isolation(past, drive) == pytest.approx(-theirs.score_samples([drive])[0], abs=0.03)


@given(st.permutations(range(20)))
def test_adapting_trip_by_trip_equals_adapting_at_once(order):
    points = MIXTURE.points(FINGERPRINTS[:20])
    shares, offsets = MIXTURE.evidence(points)
    at_once, gradually = Adaptation(MIXTURE), Adaptation(MIXTURE)
    at_once.add(shares, offsets, np.ones(20))
    for trip in order:
        gradually.add(shares[[trip]], offsets[[trip]], np.ones(1))
    np.testing.assert_allclose(gradually.shifts, at_once.shifts, atol=1e-12)

    n = shares.sum(axis=0)[:, None]
    a, own_means = n / (n + 16), shares.T @ (points @ MIXTURE.whitening) / n
    expected = a * own_means + (1 - a) * MIXTURE.means
    np.testing.assert_allclose(MIXTURE.means + gradually.shifts, expected, atol=1e-9)


def test_the_ratio_is_that_of_the_two_likelihoods():
    points = BACKGROUND.points(FINGERPRINTS[:20])
    evidence, adapted = BACKGROUND.evidence(points), Adaptation(BACKGROUND)
    adapted.add(*evidence, np.ones(20))
    own, everyones = (
        multivariate_normal(means[0]).logpdf(points @ BACKGROUND.whitening)
        for means in (BACKGROUND.means + adapted.shifts, BACKGROUND.means)
    )
    np.testing.assert_allclose(adapted.log_ratios(*evidence), own - everyones)


@pytest.mark.parametrize("rival", ["lifts", "background"])
def test_each_vote_finds_the_lifts(rival):
    for scores in votes_on(HISTORY, rival=rival)[20:].T:
        assert auc(scores[~LIFTS[20:]], scores[LIFTS[20:]]) > 0.85


def test_a_trip_is_scored_by_those_before_it_alone():
    votes = votes_on(HISTORY)
    assert np.isnan(votes[:MIN_HISTORY]).all()
    assert not np.isnan(votes[MIN_HISTORY:]).any()
    np.testing.assert_allclose(votes_on(HISTORY[:30]), votes[:30])


def test_a_correction_feeds_every_score_but_its_own():
    without, told = (
        votes_on(HISTORY, corrections=corrected(*each)) for each in ([9, 59], [9, 39, 59])
    )
    np.testing.assert_allclose(told[39], without[39])
    assert (told[[29, 49], 2] != without[[29, 49], 2]).all()


def test_corrections_sharpen_the_mixture():
    plain, told = votes_on(HISTORY), votes_on(HISTORY, corrections=corrected(9, 19, 29))
    assert told[[39, 49, 59], 2].mean() > plain[[39, 49, 59], 2].mean()


def test_drives_that_are_all_alike_are_no_lifts():
    same = np.ones((30, 12))
    style = Style(same, Background.fit(same, np.zeros(30, int)))
    assert max(votes.style for _ in same if (votes := style.take_next())) < 0.4


def test_a_lead_must_be_clear_of_luck():
    rival = np.full(4, 0.7)
    assert clear_lead(np.array([0.78, 0.75, 0.8, 0.77]), rival)
    assert not clear_lead(np.array([0.95, 0.6, 0.8, 0.65]), rival)
    assert not clear_lead(rival + 0.005, rival)
