"""What the dashboard says of a play. Lying and the verdict are told as one story."""

from strategiclasso.game.tolerance import in_words
from strategiclasso.simulation.ending import NEAR_TRUTH
from strategiclasso.views import terms
from strategiclasso.views.dashboard.charts import series
from strategiclasso.views.dashboard.play import Play
from strategiclasso.views.events import event_blocks
from strategiclasso.views.numbers import number, percent
from strategiclasso.views.page import Block, Page, Text
from strategiclasso.views.run.words import ENDINGS
from strategiclasso.views.verdict import TONES, cautions, coverage, share_of, statement


def standing(play: Play) -> str:
    """Where the play is, in one line."""
    if play.problem:
        return f"Stopped: {play.problem}"
    if (now := play.snapshot) is None:
        return "No round yet"
    said = f"Round {now.played - 1}: {percent(series(play, 'Lying').iloc[-1] / 100)} lie"
    return f"{said}; {ENDINGS[now.ending.outcome].name}" if now.ending and play.is_over else said


def _verdict(play: Play) -> list[Block]:
    if (judged := play.verdict) is None:
        return [Text("The verdict follows when play pauses or ends.", "note")]
    lying = series(play, "Lying").iloc[-1] / 100
    worst = max(judged.groups, key=lambda found: found.regret.upper)
    said, tone = statement(judged), TONES[judged.verdict]
    if judged.verdict == "equilibrium" and lying > NEAR_TRUTH:
        why = (
            "Their reports enter the sample, and that can draw others in."
            if play.scenario.statistician.feedback
            else "Some users gain more than the average, or have not yet gone back to the truth."
        )
        said, tone = (
            f"{percent(lying)} lie now, although the mean gain from lying would be within "
            f"{in_words(judged.tolerance)} if all others were honest. {why}",
            "unsure",
        )
    elif judged.verdict == "not_equilibrium" and lying == 0:
        said = f"Nobody lies now, but they pass over a gain. {said}"
    return [
        Text(said, tone),
        Text(
            f"With all others honest, regret is {share_of(worst, worst.stake)} of the stake "
            f"(the verdict {judged.verdict}, after {judged.fits:,} fits)."
        ),
        *dict.fromkeys(block for found in judged.groups for block in cautions(found)),
    ]


def story(play: Play) -> Page:
    """The latest round's statistician, the verdict on her, the users and the events."""
    assert play.snapshot
    row = play.snapshot.rounds.iloc[-1]
    title = f"Round {row['round']}: {row['statistician']} on {row['n']:,} rows"
    title += f", with λ = {number(row['lambda'])}" if row["lambda"] >= 0 else ""
    blocks = [*_verdict(play), coverage(play.scenario.users), *event_blocks(play.scenario)]
    return terms.defined(Page(title, blocks), play.scenario)
