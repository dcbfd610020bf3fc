"""Models of sensor signals over time, which transport modes and driving events share."""
