"""What people can set about cleaning, and what each flag means to them."""

from pydantic import Field

from lachesis.analyses.declaration import Params
from lachesis.fixes import Flag


class Rules(Params):
    clean: bool = Field(
        True,
        title="Flag bad fixes",
        description="Switch off to use every fix, except those flagged in the file, by hand or by "
        "a deployment's dates.",
    )


REASONS = {
    Flag.MARKED_IN_FILE: "The file marks it as an outlier.",
    Flag.BY_HAND: "Someone flagged it by hand.",
    Flag.OUTSIDE_DEPLOYMENT: "The device was not on the subject at the time.",
    Flag.FUTURE_TIME: "Its time is in the future.",
    Flag.REPEATED_TIME: "Another fix has the same time and fits the track better.",
    Flag.SECOND_DEVICE: "Another device was tracking the subject at the same time.",
    Flag.POOR_FIX: "The device reported a very poor position.",
    Flag.FAR_OFF_END: "It is cut off from the start or end of the track, like a factory test.",
    Flag.SPIKE: "The track leaps out to it and straight back.",
    Flag.IMPOSSIBLE_SPEED: "The subject could not have got there in the time.",
    Flag.FROZEN: "The device was stuck, repeating an old position.",
}
