"""Where a subject goes next, when it leaves, and by which way."""
