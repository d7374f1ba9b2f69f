"""`compare`: statisticians side by side on the same random draws, and which of them to adopt."""
