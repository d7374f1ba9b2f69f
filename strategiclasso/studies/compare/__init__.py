"""`compare`: statisticians side by side on the same random draws, and which of them to adopt."""

from strategiclasso.studies.compare.recommendation import Contender, Recommendation, recommend
from strategiclasso.studies.compare.study import Comparison, compare

__all__ = ["Comparison", "Contender", "Recommendation", "compare", "recommend"]
