"""What an audited model misses, in words."""

from strategiclasso.studies.audit.pattern import Pattern


def pattern_title(pattern: Pattern) -> str:
    """The finding, in the table's own names."""
    names = " together with ".join(f"'{name:.40}'" for name in pattern.fields)
    if not pattern.clear:
        return f"The model's errors are spread over many fields; most depend on {names}"
    return f"The model misses the effect of {names}"
