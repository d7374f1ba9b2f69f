"""What the dashboard holds and does. One session serves every tab, so a reload loses nothing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from strategiclasso.runtime.errors import InputError
from strategiclasso.scenario import files
from strategiclasso.scenario.scenario import Scenario
from strategiclasso.simulation.schedule import Schedule
from strategiclasso.studies.compare.contenders import named_contenders
from strategiclasso.views import palette
from strategiclasso.views.dashboard.form import FieldError, Form, at_field, typed_number
from strategiclasso.views.dashboard.play import Play
from strategiclasso.views.dashboard.worker import Job, Worker

MOST_PLAYS = 24
_SECONDS_A_ROUND = 0.12  # at the least, so that a class can follow


@dataclass(frozen=True)
class Offer:
    """A scenario in the list."""

    scenario: Scenario
    description: str


class Session:
    """The settings, the plays so far, and the work that they wait for."""

    def __init__(self, name: str, offer: Offer, jobs: int | None = None) -> None:
        self._offers, self.name = {name: offer}, name
        self.form = Form.of(offer.scenario)
        self.errors: dict[str, str] = {}
        """By field."""
        self.plays: list[Play] = []
        self.current: list[Play] = []
        """The plays that were started last, and that the buttons act on."""
        self.selected: Play | None = None
        self._started_from: tuple[str, Form] | None = None
        self._resting = False
        self.worker = Worker(self._next_job, jobs)

    @property
    def names(self) -> list[str]:
        """The scenarios to choose from."""
        return list(dict.fromkeys([*self._offers, *files.bundled()]))

    @property
    def offer(self) -> Offer:
        """The chosen scenario."""
        return self._offers[self.name]

    @property
    def is_playing(self) -> bool:
        """Whether rounds are still to come."""
        return any(play.is_due for play in self.current)

    @contextmanager
    def _action(self) -> Iterator[None]:
        with self.worker.changing():
            self.errors, self._resting = {}, False
            try:
                yield
            except FieldError as error:
                self.errors = {error.field: str(error)}

    def choose(self, name: str) -> None:
        """Fill the form from another scenario, and keep the seed."""
        with self._action():
            if name not in self._offers:
                path = files.bundled()[name]
                self._offers[name] = Offer(Scenario.load(path), files.description(path))
            self.name = name
            self.form = replace(Form.of(self.offer.scenario), seed=self.form.seed)

    def edit(self, **fields: Any) -> None:
        """Change the form. Plays are not touched until the next Play or Step."""
        with self.worker.changing():
            self.form = replace(self.form, **fields)
            self.errors = {key: text for key, text in self.errors.items() if key not in fields}

    def _start(self) -> None:
        entered = self.form.scenarios(self.offer.scenario)
        with at_field("play"):
            schedules = {name: Schedule(scenario) for name, scenario in entered.items()}
        kept = [p for p in self.plays if p.snapshot and p.scenario not in entered.values()]
        if len(kept) + len(entered) > MOST_PLAYS:
            raise FieldError("play", f"the page holds {MOST_PLAYS} plays; remove some first")
        self.worker.cancel()
        for play in self.current:
            play.release()
        settings = {"scenario": self.name} | self.form.settings
        colours = palette.policies(list(entered), taken=[play.colour for play in kept])
        self.current = [
            Play(name, settings, schedule, colour)
            for (name, schedule), colour in zip(schedules.items(), colours, strict=True)
        ]
        self.plays, self.selected = kept + self.current, self.current[0]
        self._started_from = self.name, self.form

    def play(self, rounds: int | None = None) -> None:
        """Play so many rounds, or all. New settings start new plays, and stop the old ones."""
        with self._action():
            is_over = all(play.is_over for play in self.current)
            if is_over or self._started_from != (self.name, self.form):
                self._start()
            elif not self.is_playing:
                self.worker.cancel()  # a verdict on a round that is about to pass
            reached = min(max(play.played, play.until) for play in self.current)
            for play in self.current:
                play.until = play.scenario.rounds if rounds is None else reached + rounds

    def pause(self) -> None:
        """Stop once every play has reached the round of the foremost."""
        with self._action():
            foremost = max((play.played for play in self.current), default=0)
            for play in self.current:
                play.until = min(play.until, max(foremost, 1))

    def cancel(self) -> None:
        """Stop all work now."""
        with self._action():
            self._resting = True
            for play in self.current:
                play.until = play.played
            self.worker.cancel()

    def select(self, play: Play) -> None:
        """Show this play in detail."""
        with self._action():
            self.selected = play

    def remove(self, play: Play) -> None:
        """Forget a play."""
        with self._action():
            self.plays = [each for each in self.plays if each is not play]
            self.current = [each for each in self.current if each is not play]
            if self.selected is play:
                self.selected = self.plays[-1] if self.plays else None

    def _add_event(self, plays: list[Play], event: dict[str, Any]) -> None:
        if not plays or not all(play.played for play in plays):
            raise InputError("play a round first")
        schedules = [play.with_event(event) for play in plays]
        self.worker.cancel()
        for play, schedule in zip(plays, schedules, strict=True):
            play.schedule, play.until = schedule, schedule.scenario.rounds

    def invade(self, share: str) -> None:
        """From the next round, this per cent of users triple their reports in each current play."""
        with self._action(), at_field("invasion"):
            percent = typed_number(share.strip().removesuffix("%"))
            if not 0 < percent <= 100:
                raise InputError("type a share above 0 and up to 100")
            self._add_event(self.current, {"kind": "invasion", "share": percent / 100})

    def switch(self, policy: str) -> None:
        """From the next round, the selected play has this policy."""
        with self._action(), at_field("switch"):
            if (play := self.selected) is None:
                raise InputError("play a round first")
            new = named_contenders(play.scenario, [policy])[policy].statistician
            event = {"kind": "policy", "estimator": new.estimator, "policy": new.chosen_policy}
            self._add_event([play], event)
            if play not in self.current:
                self.current = [*self.current, play]

    def _round(self, play: Play) -> None:
        due = time.monotonic() + _SECONDS_A_ROUND / max(len(self.current), 1)
        play.advance()
        time.sleep(max(due - time.monotonic(), 0))

    def _next_job(self) -> Job | None:
        """Rounds in step with each other, then the selected play's panels, then other verdicts."""
        if due := [play for play in self.current if play.is_due]:
            play = min(due, key=lambda each: each.played)
            label = f"Playing round {play.played} under {play.policy}"
            return Job(label, lambda: self._round(play), play.fail)
        for play in (
            () if self._resting else sorted(self.plays, key=lambda p: p is not self.selected)
        ):
            if play.snapshot is None or play.problem:
                continue
            if play.verdict is None:
                return Job(f"Judging {play.policy}", play.judge, play.fail)
            if play is self.selected and play.trial is None:
                return Job(f"Simulating {play.policy} for one user", play.prepare_trial, play.fail)
        return None
