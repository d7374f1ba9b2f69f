"""The game: what users may report, what it costs them, and whom they face."""
