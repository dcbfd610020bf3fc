"""The trajectory generator, and the page that compares stop detectors."""
