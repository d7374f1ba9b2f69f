"""Seeds, the parallel map, atomic writes and what every other layer shares."""
