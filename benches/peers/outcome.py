"""What one program did with one job."""

from dataclasses import dataclass, field
from typing import Literal

from benches.generator.boilerplate import Json

Job = Literal["grow", "shrink", "schedule"]


@dataclass(frozen=True)
class Outcome:
    """`seconds` is for a decision, or in the schedule job for a pod. A cut-off run has what it had by then."""

    program: str
    status: Literal["finished", "cut off", "absent", "failed", "not applicable"]
    seconds: float | None = None
    peak_bytes: int | None = None
    nodes_change: int | None = None
    hourly_cost_change: float | None = None
    pods_placed: int | None = None
    note: str = ""
    raw: Json = field(default_factory=dict)
