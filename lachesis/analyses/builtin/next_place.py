"""The next place: where each subject goes from its last stop, when, and by which way."""

from pydantic import Field

from lachesis.analyses.builtin.routine import AsGroup, Seed, WhichClock, resolved
from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope, Tables
from lachesis.routines import tables as columns


class NextPlaceParams(Params):
    as_group: AsGroup = False
    try_lstm: bool = Field(
        True,
        title="Try an LSTM",
        description="It is trained where there is enough history, and used where it helps.",
    )
    clock: WhichClock = None
    seed: Seed = 0


def compute(params: NextPlaceParams, tables: Tables) -> Tables:
    from lachesis.routines.history import on_clock
    from lachesis.routines.next_place.predicting import predict

    destinations, clock = on_clock(tables["destinations"], params.clock)
    return resolved(params, clock=clock) | predict(
        tables["visits"],
        destinations,
        tables["trips"],
        group=params.as_group,
        lstm=params.try_lstm,
        seed=params.seed,
    )


NEXT_PLACE = Analysis(
    name="next-place",
    question="Where will they go next?",
    method="Next destinations were ranked by visit counts, a first-order Markov chain, a "
    "conditional logit and an LSTM, averaged in whichever combination best foresaw each subject's "
    "later moves.",
    version=3,
    params=NextPlaceParams,
    scope=Scope.PROJECT,
    takes=("visits", "destinations", "trips"),
    gives=(
        Output("predictions", "Next places", Kind.POINTS, columns.PREDICTIONS),
        Output("likely_paths", "Likely paths", Kind.LINES, columns.LIKELY_PATHS),
        Output("next_place_scores", "Next-place scorecard", Kind.TABLE, columns.RANKING_SCORES),
        Output("outlooks", "Outlooks", Kind.TABLE, columns.OUTLOOKS),
    ),
    compute=compute,
    kept_current=False,
    trains=lambda params: params.try_lstm,
)
