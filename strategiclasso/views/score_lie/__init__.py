"""The view of `score_lie`."""
