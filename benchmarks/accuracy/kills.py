"""Find kills in puma tracks, and score them on field-checked clusters of animals left out."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lachesis
from benchmarks.harness import show


def found_kills(fixes: pl.DataFrame, clusters: pl.DataFrame, detector: str) -> np.ndarray:
    """Whether the result that covers each cluster's start is a kill, with its animal left out."""
    checks = clusters.select("subject", "time", "activity")
    answers = []
    for (animal,), own in checks.group_by("subject", maintain_order=True):
        others = {"checks": checks.filter(pl.col("subject") != animal)}
        result = lachesis.analyze("activities", fixes, inputs=others, stays=detector)["activities"]
        kills = result.filter(subject=animal, activity="kill")
        answers += [
            ((kills["start"] <= time) & (time <= kills["end"])).any() for time in own["time"]
        ]
    return np.array(answers)


def f1(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return 2 * (found & truth).sum(axis=-1) / (found.sum(axis=-1) + truth.sum(axis=-1))


def pumas(folder: Path) -> None:
    fixes = lachesis.read(folder / "puma_argentina_2015_fixes.csv.gz", extras=False)
    clusters = (
        pl.read_csv(folder / "puma_argentina_2015_clusters.csv", null_values=["NA", ""])
        .drop_nulls("killYN")
        .with_columns(
            subject=pl.col("puma").cast(pl.String),
            days="time",
            time=pl.col("first").str.to_datetime(time_zone="UTC") + pl.duration(hours=3),
            activity=pl.when(killYN=1).then(pl.lit("kill")).otherwise(pl.lit("no kill")),
        )
        .sort("subject", "time")
    )
    truth = (clusters["activity"] == "kill").to_numpy()
    methods = {
        f"Lachesis, {name}": found_kills(fixes, clusters, name) for name in ("stays", "smot")
    }
    methods["Publisher's clusters over 24 h"] = (clusters["days"] > 1).to_numpy()
    methods["Regression on those clusters"] = cross_val_predict(
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
        clusters.select("days", "points", "nightratio", "actratio").to_numpy(),
        truth,
        groups=clusters["subject"].to_numpy(),
        cv=LeaveOneGroupOut(),
    )
    draws = np.random.default_rng(0).integers(len(truth), size=(10_000, len(truth)))
    rows = []
    for method, found in methods.items():
        low, high = np.quantile(f1(found[draws], truth[draws]), [0.025, 0.975])
        right = (found & truth).sum()
        scores = right / found.sum(), right / truth.sum(), f1(found, truth)
        rows.append([method, *scores, f"{low:.2f} to {high:.2f}"])
    title = f"{truth.sum()} kills in {len(truth)} checks, one animal left out at a time"
    show(title, ["", "Precision", "Recall", "F1", "95% bootstrap"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds wildlife/truth/")
    pumas(parser.parse_args().data / "wildlife" / "truth")


if __name__ == "__main__":
    main()
