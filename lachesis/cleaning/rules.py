"""What people can set about cleaning, and what each flag means to them."""

from pydantic import Field

from lachesis.analyses.declaration import Params
from lachesis.tables.fixes import Flag


class Rules(Params):
    clean: bool = Field(
        True,
        title="Flag bad fixes",
        description="Switch off to use every fix, except those flagged in the file, by hand or by "
        "a deployment's dates.",
    )
    max_speed_mps: float = Field(
        400.0,
        gt=0,
        title="Top speed",
        description="Nothing travels faster than this. The default allows for an airliner in the "
        "jet stream; 15 suits most land animals.",
    )
    flag_spikes: bool = Field(
        True,
        title="Flag spikes",
        description="Fixes that the track leaps out to and straight back from.",
    )
    min_spike_m: float = Field(
        50.0, gt=0, title="Smallest spike", description="Shorter leaps are ordinary noise."
    )
    max_dop: float | None = Field(
        None,
        gt=0,
        title="Worst dilution of precision",
        description="Left empty, 30 or three times the subject's median, whichever is more.",
    )
    max_accuracy_m: float | None = Field(
        None,
        gt=0,
        title="Worst reported accuracy",
        description="Left empty, 500 m or three times the subject's median, whichever is more.",
    )
    flag_second_devices: bool = Field(
        True,
        title="Flag second devices",
        description="Where two devices track one subject at once, use the one with more fixes.",
    )
    flag_far_off_ends: bool = Field(
        True,
        title="Flag far-off ends",
        description="Factory tests and stray dates before or after the track.",
    )
    flag_frozen: bool = Field(
        True, title="Flag frozen devices", description="Devices stuck on one exact position."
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
