"""Drawing many fixes quickly: an index on disk, density tiles, thinned tracks and timelines."""
