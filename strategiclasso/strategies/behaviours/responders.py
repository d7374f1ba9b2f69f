"""Behaviours that need no experience: the truth, and best replies to a forecast."""

from dataclasses import replace
from typing import ClassVar

from strategiclasso.game.rules import TRUTH
from strategiclasso.response.expected_loss import pool
from strategiclasso.strategies.behaviours.behaviour import Behaviour, Turn
from strategiclasso.strategies.behaviours.population import Reported


class AlwaysTruthful(Behaviour):
    """She reports the truth."""

    kind: ClassVar[str] = "truthful"

    def revise(self, turn: Turn) -> Reported:
        return Reported(turn.x, TRUTH)


class BestResponse(Behaviour):
    """She simulates the statistician under the current reports, and lies if that pays."""

    kind: ClassVar[str] = "best_response"

    def revise(self, turn: Turn) -> Reported:
        return turn.best_response()


class Fictitious(Behaviour):
    """She best-responds to the average of all rounds so far: fictitious play.

    Expected loss is linear in the moments of the fits, so the rounds' moments are averaged.
    """

    kind: ClassVar[str] = "fictitious"

    def revise(self, turn: Turn) -> Reported:
        memory, now = turn.memory, turn.forecast
        if not memory:
            memory.update(round=turn.round, rounds=1, average=now)
        elif memory["round"] != turn.round:
            blocks = [  # every round weighs the same, however many fits it had
                pool([past, replace(block, count=past.count // memory["rounds"])])
                for past, block in zip(memory["average"].blocks, now.blocks, strict=True)
            ]
            average = replace(now, blocks=blocks)
            memory.update(round=turn.round, rounds=memory["rounds"] + 1, average=average)
        return turn.best_response(memory["average"])
