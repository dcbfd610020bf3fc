"""Learns events from marks, and uses the model for the kinds at which it beats the rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import polars as pl

from lachesis.analyses.models import SCORECARD, TRAINED_ON, Model
from lachesis.learning.files import MODEL_FILE, ModelFile
from lachesis.learning.supervision import stage
from lachesis.tables.labels import EVENTS, NOTHING
from lachesis.telematics.events.excerpts import TASK, Excerpt, as_events, signals
from lachesis.telematics.events.stretches import Event, Stretch
from lachesis.telematics.sequences.describing import FEATURES_VERSION
from lachesis.telematics.sequences.task import TITLES, UNLABELLED, Recording
from lachesis.wording import counted

if TYPE_CHECKING:
    from lachesis.telematics.sequences.models import SequenceModel

ANALYSIS = "event-learning"
RULES = "Rules"
MIN_MARKS = 5
FOLDS = 3
_NEEDED = (
    f"The rules are in use. To train a model, mark at least {MIN_MARKS} events of one kind, over "
    "five minutes or more, and every event within two minutes of each."
)


@dataclass(frozen=True)
class Detector:
    model: "SequenceModel"
    kinds: list[str]  # those that it finds in place of the rules
    sources: list[bool]  # whether what it learned from came from sensors, from GPS, or both

    @classmethod
    def of(cls, weights: pl.DataFrame) -> Self | None:
        if weights.is_empty():
            return None
        from lachesis.telematics.sequences.models import SequenceModel

        file = ModelFile.from_table(weights, ANALYSIS, FEATURES_VERSION)
        return cls(SequenceModel.from_file(file), file.card["kinds"], file.card["sources"])

    @property
    def replaces(self) -> pl.Expr:
        """Which of the rules' events give way to its own."""
        return pl.col("sensed").is_in(self.sources) & pl.col("event").is_in(self.kinds)

    def events_in(self, stretch: Stretch) -> list[Event]:
        if stretch.sensed not in self.sources:
            return []
        chances = self.model.predict(signals(stretch)).chances
        return as_events(stretch, chances, self.kinds, TITLES[self.model.method])


def reused(file: pl.DataFrame) -> Model | None:
    """The model trained earlier, if one is given."""
    if file.is_empty():
        return None
    note = "A model that was trained earlier is in use."
    return Model(FEATURES_VERSION, True, note, SCORECARD.to_frame(), TRAINED_ON.to_frame(), file)


def can_teach(pieces: Sequence[Excerpt]) -> bool:
    recordings = _recordings(pieces)[0] if _well_marked(pieces) else []
    return len({each.trip for each in recordings}) >= FOLDS


def fit(pieces: Sequence[Excerpt], method: str) -> Model:
    """`method` is "best", "rules", or a model to use whatever its score."""
    scorecard = _scores(RULES, pieces, [piece.ruled for piece in pieces])
    if method == "rules" or not can_teach(pieces):
        note = "The rules are in use, as chosen." if method == "rules" else _NEEDED
        return _rules_stay(note, scorecard)
    from lachesis.telematics.sequences import models

    kinds, (recordings, left_out) = _well_marked(pieces), _recordings(pieces)
    methods = [each for each in TITLES if method in ("best", each)]
    with stage(0, 0.75):
        contest = models.compare(recordings, TASK, methods, FOLDS)
    for each, answers in contest.answers.items():
        found = [
            as_events(piece.stretch, answer.chances, kinds, TITLES[each])
            for piece, answer in zip(pieces, answers, strict=True)
        ]
        scores = _scores(TITLES[each], pieces, found)
        scorecard = pl.concat([scorecard, scores.filter(pl.col("label").is_in(kinds))])

    f1 = {(name, kind): score for name, kind, score in scorecard["method", "label", "f1"].rows()}
    gains = {each: {k: f1[TITLES[each], k] - f1[RULES, k] for k in kinds} for each in methods}
    winner = max(methods, key=lambda each: sum(max(gain, 0) for gain in gains[each].values()))
    kinds = [kind for kind in kinds if gains[winner][kind] > 0 or method != "best"]
    by_subject = Counter(piece.stretch.subject for piece in pieces for _ in piece.marks)
    tested = f"Tested on {counted(by_subject.total(), 'mark')}, with {left_out} left out in turn."
    if not kinds:
        return _rules_stay(f"{tested} No model beat the rules, so they stay in use.", scorecard)
    with stage(0.75, 1):
        file = models.fit(recordings, TASK, winner).to_file(
            analysis=ANALYSIS,
            features_version=FEATURES_VERSION,
            kinds=kinds,
            sources=sorted({piece.stretch.sensed for piece in pieces}),
        )
    named = ", ".join(kind.replace("_", " ") for kind in kinds)
    note = f"{tested} {TITLES[winner]} is in use for: {named}. The rules find the rest."
    trained_on = pl.DataFrame(sorted(by_subject.items()), TRAINED_ON, orient="row")
    return Model(FEATURES_VERSION, True, note, scorecard, trained_on, file.to_table())


def _well_marked(pieces: Sequence[Excerpt]) -> list[str]:
    counts = Counter(mark.event for piece in pieces for mark in piece.marks)
    return [kind for kind in EVENTS if kind != NOTHING and counts[kind] >= MIN_MARKS]


def _rules_stay(note: str, scorecard: pl.DataFrame) -> Model:
    nothing = TRAINED_ON.to_frame(), MODEL_FILE.to_frame()
    return Model(FEATURES_VERSION, False, note, scorecard, *nothing)


def _recordings(pieces: Sequence[Excerpt]) -> tuple[list[Recording], str]:
    """The examples, and what is left out together: whole drives, if there are enough."""
    drives = list(dict.fromkeys(piece.stretch.drive for piece in pieces))
    by_drive = len(drives) >= 2 * FOLDS
    recordings = [
        piece.as_recording(drives.index(piece.stretch.drive) if by_drive else number)
        for number, piece in enumerate(pieces)
    ]
    usable = all((each.labels != UNLABELLED).any() for each in recordings[:FOLDS])
    return recordings * usable, "drives" if by_drive else "stretches of time"


def _scores(method: str, pieces: Sequence[Excerpt], found: Sequence[list[Event]]) -> pl.DataFrame:
    """An alarm is false unless a mark of its kind meets it, or the rules' unmarked one does."""
    marked, hit, false = Counter[str](), Counter[str](), Counter[str]()
    for piece, events in zip(pieces, found, strict=True):
        unjudged = [each for each in piece.ruled if not any(_meet(each, m) for m in piece.marks)]
        for mark in piece.marks:
            marked[mark.event] += 1
            hit[mark.event] += _confirmed(mark, events)
        for event in events:
            false[event.event] += not _confirmed(event, [*piece.marks, *unjudged])
    rows = [
        (
            method,
            kind,
            marked[kind],
            hit[kind] / (hit[kind] + false[kind]) if hit[kind] + false[kind] else None,
            hit[kind] / marked[kind],
            2 * hit[kind] / (marked[kind] + hit[kind] + false[kind]),
        )
        for kind in EVENTS
        if kind != NOTHING and marked[kind]
    ]
    return pl.DataFrame(rows, SCORECARD, orient="row")


def _meet(one: Event, other: Event) -> bool:
    return one.start <= other.end and other.start <= one.end


def _confirmed(event: Event, others: Sequence[Event]) -> bool:
    return any(other.event == event.event and _meet(event, other) for other in others)
