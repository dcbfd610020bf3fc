"""Background work: the job row, its runner and its sweeper."""
