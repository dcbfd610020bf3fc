"""Stop detectors. Each takes arranged tracks and gives the table described in `table`."""
