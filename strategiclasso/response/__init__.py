"""What a user expects to lose by a report, and her best response."""
