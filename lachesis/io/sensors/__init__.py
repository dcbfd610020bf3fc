"""Accelerometer and gyroscope recordings, as batches of samples beside the fixes."""
