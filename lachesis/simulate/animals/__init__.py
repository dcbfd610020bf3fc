"""The generator of animals' tracks, and the comparison of stop detectors on them."""
