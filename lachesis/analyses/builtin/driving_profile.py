"""A profile for each person, apart from `driving` so that it alone waits for who was driving."""

from lachesis.analyses.builtin.driving import HoursParams
from lachesis.analyses.declaration import Analysis, Kind, Output, Scope, Tables
from lachesis.telematics.profiles.tables import PROFILES


def compute(params: HoursParams, tables: Tables) -> Tables:
    from lachesis.telematics.profiles.hours import HoursRule
    from lachesis.telematics.profiles.people import profile_people

    hours = HoursRule(params.max_driving_s, params.min_rest_s)
    return {"profiles": profile_people(tables["drive_profiles"], tables["roles"], hours)}


DRIVING_PROFILE = Analysis(
    name="driving-profile",
    question="What kind of driver is each person?",
    method="Each person's drives were summed up, leaving out those on which they were a passenger.",
    version=1,
    params=HoursParams,
    scope=Scope.SUBJECT,
    takes=("drive_profiles", "roles"),
    gives=(Output("profiles", "Driving profiles", Kind.TABLE, PROFILES),),
    compute=compute,
)
