"""A user's table turned into a world: file → cells → typed fields → design → reference fit."""
