"""The smallest analysis that trains: it learns a track's mean latitude."""

import polars as pl
from pydantic import Field

from lachesis.analyses.declaration import MODEL, Analysis, Kind, Output, Params, Scope
from lachesis.learning.files import MODEL_FILE, ModelFile


class LearnerParams(Params):
    toy_epochs: int = Field(0, ge=0, title="Epochs")


def compute(params, tables):
    model = tables[MODEL]
    if model.is_empty() and params.toy_epochs:
        model = fit(tables["fixes"]["lat"].cast(pl.Float32).to_numpy(), params.toy_epochs)
    learned = [ModelFile.from_table(model, "toy", 1).arrays["bias"].item()] if model.height else []
    return {"toy_model": model, "learned": pl.DataFrame({"value": learned})}


def fit(lat, epochs):
    import torch

    from lachesis.learning.training import Arrays, Schedule, train, weights_of

    def loss(network, batch):
        return (network.bias - batch["lat"] + torch.randn(1)).square().mean()

    schedule = Schedule(epochs, batch_size=len(lat), learning_rate=1)
    network = train("toy", lambda: torch.nn.Linear(1, 1), loss, Arrays(lat=lat), schedule)
    return ModelFile({"analysis": "toy", "features_version": 1}, weights_of(network)).to_table()


LEARNER = Analysis(
    name="toy",
    question="What can be learned?",
    method="A constant was fitted to the latitudes.",
    version=1,
    params=LearnerParams,
    scope=Scope.PROJECT,
    takes=("fixes", MODEL),
    gives=(
        Output("learned", "Learned", Kind.TABLE, pl.Schema({"value": pl.Float64})),
        Output("toy_model", "Model", Kind.MODEL, MODEL_FILE),
    ),
    compute=compute,
    kept_current=False,
    trains=lambda params: params.toy_epochs > 0,
)
