"""Generated clusters, kept between runs because a large one takes longer to write than to measure."""

import hashlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_GENERATOR = Path(__file__).with_name("make_fleet.py")
_FOLDER = Path(__file__).parents[1] / ".benchmarks" / "fleets"


@dataclass(frozen=True)
class Fleet:
    scenario: str
    nodes: int
    seed: int

    def __str__(self) -> str:
        return f"{self.scenario}-{self.nodes}"

    def file(self) -> Path:
        generator_version = hashlib.sha256(_GENERATOR.read_bytes()).hexdigest()[:8]
        path = _FOLDER / f"{self}-seed{self.seed}-{generator_version}.json"
        if not path.exists():
            _FOLDER.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            with partial.open("wb") as output:
                command = [sys.executable, _GENERATOR, self.scenario, f"--nodes={self.nodes}", f"--seed={self.seed}"]
                subprocess.run(command, stdout=output, check=True)
            partial.replace(path)
        return path
