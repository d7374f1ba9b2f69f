"""The names of verdicts, estimators and policies as a journal would print them."""

import re

_WORDS = {
    "not_equilibrium": "lying pays",
    "lasso": "Lasso",
    "post_lasso": "post-Lasso",
    "conservative_lasso": "conserv. Lasso",
    "adaptive_lasso": "adaptive Lasso",
    "strategic_lasso": "strategic Lasso",
    "elastic_net": "elastic net",
    "best_subset": "best subset",
    "best_response": "best response",
    "opt_out": "opt out",
    "cv_1se": "CV (1 s.e.)",
} | {short: short.upper() for short in ("cv", "aic", "bic", "ebic", "ols", "mcp")}
_CODE_WORD = re.compile(rf"(?<![\w\\])({'|'.join(_WORDS)})\b(:(?=\w))?")


def in_words(text: str) -> str:
    """`post_lasso:ebic` as `post-Lasso, EBIC`."""
    return _CODE_WORD.sub(lambda found: _WORDS[found[1]] + ", " * bool(found[2]), text)
