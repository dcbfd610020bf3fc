import pytest

import lachesis
from lachesis.forecast.model import Forecaster
from tests.forecast.town import circling


@pytest.fixture(scope="session")
def town():
    return circling(vehicles=12, fixes=800)


@pytest.fixture(scope="session")
def studied(town):
    return lachesis.analyze("look-ahead", town, epochs=4)


@pytest.fixture(scope="session")
def model(studied):
    return Forecaster.from_table(studied["look_ahead_model"])
