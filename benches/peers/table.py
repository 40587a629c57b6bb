"""The outcomes of one job side by side, each peer as a multiple of kscale."""

from collections.abc import Iterator, Sequence

from benches.columns import aligned, number
from benches.peers.outcome import Job, Outcome


def lines(job: Job, outcomes: Sequence[Outcome]) -> Iterator[str]:
    time, answer = ("time a pod", ["pods placed"]) if job == "schedule" else ("time", ["nodes", "$/h"])
    rows = [["", "", time, "ratio", "memory", "ratio", *answer, ""]]
    rows += [_row(job, outcome, outcomes[0]) for outcome in outcomes]
    return aligned(rows, to_the_right=range(2, len(rows[0]) - 1))


def _row(job: Job, outcome: Outcome, ours: Outcome) -> list[str]:
    at_least = "> " if outcome.status == "cut off" else ""
    # A mean time a pod is no lower bound, however early the run ended.
    time_at_least = "" if job == "schedule" else at_least
    time, memory = ["", ""], ["", ""]
    if outcome.seconds is not None:
        time = [time_at_least + _duration(outcome.seconds), f"{time_at_least}{number(outcome.seconds / ours.seconds)}x"]
    if outcome.peak_bytes is not None:
        ratio = outcome.peak_bytes / ours.peak_bytes
        memory = [f"{at_least}{outcome.peak_bytes / 1e6:,.0f} MB", f"{at_least}{number(ratio)}x"]
    if job == "schedule":
        answer = [_optional(outcome.pods_placed, ",")]
    else:
        answer = [_optional(outcome.nodes_change, "+,"), _optional(outcome.hourly_cost_change, "+,.2f")]
    return [outcome.program, outcome.status, *time, *memory, *answer, outcome.note]


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{number(seconds * scale)} {unit}"


def _optional(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)
