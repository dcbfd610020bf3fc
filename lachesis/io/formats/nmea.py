"""NMEA 0183. The sentences about one moment make one row."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Any

from lachesis.io import text
from lachesis.io.files import File
from lachesis.io.formats import reads
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import LINE, PLAIN, SKIP, Record, Table, chunked

SENTENCE = r"\$[A-Z]{2}(?:RMC|GGA|GLL|GNS|ZDA),[^*$]*(?:\*[0-9A-Fa-f]{2})?"
MEASURES = {
    "altitude": "altitude_m",
    "spd_over_grnd": "speed_knots",
    "true_course": "heading_deg",
    "horizontal_dil": "dop",
    "hdop": "dop",
    "num_sats": "satellites",
}
DAY = timedelta(days=1)


@reads(lambda file: re.search(SENTENCE.encode(), file.head))
def read(file: File) -> Iterator[Table]:
    yield Table(
        file.name, "NMEA", file.stem, lambda: chunked(file.name, _moments(file)), PLAIN, crs=WGS84
    )


def _moments(file: File) -> Iterator[Record]:
    last: datetime | None = None
    for clock, sentences in groupby(_sentences(file), key=lambda each: each.pop("clock", None)):
        if clock is None:
            yield from ({**dict.fromkeys(PLAIN), **each} for each in sentences)
            continue
        record: Record = dict.fromkeys(PLAIN)
        for sentence in sentences:
            record |= sentence
        if day := record.pop("day", None):
            last = datetime.combine(day, clock)
        elif last:  # Only some sentences have a date, and midnight may have passed since.
            moment = datetime.combine(last.date(), clock)
            last = moment + DAY * round((last - moment) / DAY)
        if record["lat"] is not None or SKIP in record:
            yield record | {"time": last and last.isoformat(timespec="milliseconds")}


def _sentences(file: File) -> Iterator[Record]:
    import pynmea2

    for number, line in text.lines(file, ends=r"\*[0-9A-Fa-f]{2}|^[^*]*,[AVN]"):
        for written in re.findall(SENTENCE, line):
            try:
                yield {LINE: number, **_fields(pynmea2.parse(written))}
            except (ValueError, TypeError):
                yield {LINE: number, SKIP: "malformed"}


def _fields(sentence: Any) -> Record:
    has = sentence.name_to_idx  # Asking for a field that it lacks is slow.
    measured = {name: getattr(sentence, key) for key, name in MEASURES.items() if key in has}
    fields = {name: value for name, value in measured.items() if value not in (None, "")}
    if isinstance(clock := sentence.timestamp, time):
        fields["clock"] = clock
        if isinstance(day := getattr(sentence, "datestamp", None), date):
            fields["day"] = day
    if sentence.sentence_type == "ZDA":
        return fields
    if not (_is_fixed(sentence) and sentence.lat and sentence.lon):
        return fields | {SKIP: "failed_fix"}
    if sentence.lat_dir not in ("N", "S") or sentence.lon_dir not in ("E", "W"):
        raise ValueError("no hemisphere")
    return fields | {"lon": sentence.longitude, "lat": sentence.latitude}


def _is_fixed(sentence: Any) -> bool:
    if sentence.sentence_type == "GNS":  # A letter for each satellite system: N if it gave no fix.
        return set(sentence.mode_indicator) != {"N"}
    if sentence.sentence_type == "RMC":
        # pynmea2 also rejects a navigational status of V, which u-blox writes after every fix.
        return sentence.status in ("A", "D") and sentence.mode_indicator != "N"
    return bool(sentence.is_valid)
