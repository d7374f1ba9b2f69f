"""One game, validated and assembled; TOML in and out; a table turned into a world."""
