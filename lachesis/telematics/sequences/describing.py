"""Turns signals into what the models see: upright channels, rotated copies, and statistics."""

from functools import cache

import numpy as np
from scipy.fft import rfft
from scipy.ndimage import uniform_filter1d

from lachesis.telematics.sequences.windows import RATE_HZ

# Raise it whenever the same signals would be described otherwise.
FEATURES_VERSION = 1
# Long enough that a roundabout is not taken for a tilt.
GRAVITY_SAMPLES = 30 * RATE_HZ + 1
BAND_EDGES_HZ = (0.1, 0.7, 1.4, 2.3, 3.5, 5.5, 8.5, 12.6)
# Below a phone's own noise, in m/s² or rad/s.
NOISE_FLOOR = 2e-3


def with_upright_channels(signals: np.ndarray, vectors: tuple[int, ...]) -> np.ndarray:
    """Add each vector's part along gravity and the size of the rest, which no rotation changes."""
    signals = np.nan_to_num(signals.astype(np.float32))
    if not vectors:
        return signals
    force = signals[:, vectors[0] : vectors[0] + 3]
    gravity = uniform_filter1d(force, GRAVITY_SAMPLES, axis=0)
    up = gravity / np.maximum(_size(gravity), 1e-3)
    added = []
    for vector in (force - gravity, *(signals[:, at : at + 3] for at in vectors[1:])):
        along = np.einsum("ij,ij->i", vector, up)[:, None]
        added += [along, _size(vector - along * up)]
    return np.hstack([signals, *added])


def _size(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]


def random_rotations(count: int, rng: np.random.Generator) -> np.ndarray:
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(rng.normal(size=(count, 4))).as_matrix().astype(np.float32)


def rotate(sequences: np.ndarray, vectors: tuple[int, ...], rng: np.random.Generator) -> None:
    """Turn the phone to a new angle in each of sequences by windows by channels by samples."""
    rotations = random_rotations(len(sequences), rng)[:, None]
    for at in vectors:
        sequences[:, :, at : at + 3] = rotations @ sequences[:, :, at : at + 3]


def statistics(windows: np.ndarray) -> np.ndarray:
    """Each channel's mean, least, greatest, spread and strength in each band of its spectrum."""
    size = windows.shape[-1]
    mean = windows.mean(axis=-1, keepdims=True)
    spectrum = rfft(windows - mean, norm="forward")
    bands = 2 * (spectrum.real**2 + spectrum.imag**2) @ _bands(size)
    strengths = np.sqrt(np.concatenate([bands.sum(axis=-1, keepdims=True), bands], axis=-1))
    levels = [mean, windows.min(axis=-1, keepdims=True), windows.max(axis=-1, keepdims=True)]
    described = [*(np.arcsinh(3 * level) for level in levels), np.log(strengths + NOISE_FLOOR)]
    return np.concatenate(described, axis=-1).reshape(*windows.shape[:-2], -1)


@cache
def _bands(size: int) -> np.ndarray:
    band = np.searchsorted(BAND_EDGES_HZ, np.fft.rfftfreq(size, 1 / RATE_HZ))
    return (band[:, None] == np.arange(1, len(BAND_EDGES_HZ))).astype(np.float32)
