"""The view of `theory`: a section for each part that was measured."""
