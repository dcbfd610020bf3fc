"""What cleaning flags in real tracks, with no deployments and without the files' own marks."""

import warnings

import lachesis
from benchmarks.harness import arguments, show
from lachesis.cleaning.flagging import flag_fixes

TRACKS = {
    "Roe deer": "wildlife/roe_deer_vectronic/GSM*",
    "Mule deer": "wildlife/collars/mule_deer_telonics.csv.gz",
    "Oystercatchers": "wildlife/movebank/O_ASSEN-gps-*",
    "Buffalo": "wildlife/movebank/kruger_buffalo.csv.gz",
    "Fishers": "wildlife/movebank/fishers_eobs.csv.gz",
    "Taxis": "fleet/shanghai_taxi_2007_dev.parquet",
    "GeoLife": "geolife.zip",
    "Phones": "stops/cbs_ssi_diary_dev.zip",
}


def main() -> None:
    data, rows = arguments(__doc__).data, []
    warnings.simplefilter("ignore")
    for name, pattern in TRACKS.items():
        tracks = lachesis.read(sorted(data.glob(pattern)), extras=False, timezone="UTC")
        flags = flag_fixes(tracks.drop("flag", strict=False))["flag"]
        counts = flags.drop_nulls().value_counts(sort=True).rows()
        reasons = ", ".join(f"{count:,} {flag}" for flag, count in counts)
        rows.append([name, f"{len(flags):,}", f"{flags.count() / len(flags):.2%}", reasons])
    show("Cleaning", ["Tracks", "Fixes", "Flagged", "As"], rows)


if __name__ == "__main__":
    main()
