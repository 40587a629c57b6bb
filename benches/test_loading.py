"""Loading the burst fleet, in each form. Every time here is the best of its rounds."""

from pathlib import Path

import pytest

import kscale
from benches import baselines, command, formats
from benches.bench import Bench
from benches.report import Figure


@pytest.fixture
def compact(bench: Bench) -> Path:
    return bench.fleet("burst").file()


def test_load_compact(bench: Bench, compact: Path) -> None:
    cluster, times = bench.time(kscale.Cluster.load, lambda: (compact,))
    bare = bench.simdjson_seconds(bench.rounds)

    assert cluster.summary.pending_pods == 2 * bench.nodes
    target, ratio = (2000 * bare, f", {min(times) / bare / 1000:.2f} times simdjson") if bare else (None, "")
    figure = Figure("load", min(times), "ms", target, note=f"best; {_size(compact)}{ratio}", samples=times)
    bench.record(figure, simdjson_seconds=bare)


def test_load_indented(bench: Bench, compact: Path) -> None:
    file = formats.indented(bench.fleet("burst"))
    times = _load_times(bench, file, compact)

    target = _best_load(bench, compact) * file.stat().st_size / compact.stat().st_size
    note = f"best; {_size(file)}; target: the compact file's time a byte"
    bench.record(Figure("load, indented", min(times), "ms", target, note=note, samples=times))


def test_load_gzipped(bench: Bench, compact: Path) -> None:
    file = formats.gzipped(bench.fleet("burst"))
    times = _load_times(bench, file, compact)

    bare = 1000 * baselines.best_seconds(lambda: baselines.decompress(file), bench.rounds)
    note = f"best; {_size(file)}; target: a load, plus {bare:,.0f} ms that zlib alone takes"
    bench.record(Figure("load, gzipped", min(times), "ms", _best_load(bench, compact) + bare, note=note, samples=times))


def test_load_piped(bench: Bench, compact: Path) -> None:
    piped, direct = [], []
    for _ in range(bench.rounds):
        with baselines.piped(compact) as stream:
            piped.append(command.run("plan", "-f", "-", stdin=stream))
        direct.append(command.run("plan", "-f", compact))

    assert piped[0].answer["placements"] == direct[0].answer["placements"]
    times = [1000 * run.load_seconds for run in piped]
    bare = 1000 * baselines.best_seconds(lambda: baselines.read_through_pipe(compact), bench.rounds)
    target = 1000 * min(run.load_seconds for run in direct) + bare
    note = f"best; target: a load, plus {bare:,.0f} ms that the pipe alone takes"
    bench.record(Figure("load, piped", min(times), "ms", target, note=note, samples=times))


def test_load_yaml(bench: Bench, compact: Path) -> None:
    file = formats.as_yaml(bench.fleet("burst"))
    times = _load_times(bench, file, compact, rounds=min(2, bench.rounds))

    bench.record(Figure("load, YAML", min(times), "ms", 15_000, note=f"best; {_size(file)}", samples=times))


def _load_times(bench: Bench, file: Path, compact: Path, rounds: int | None = None) -> list[float]:
    cluster, times = bench.time(kscale.Cluster.load, lambda: (file,), rounds=rounds)
    assert kscale.plan(cluster).placements == kscale.plan(kscale.Cluster.load(compact)).placements
    return times


def _best_load(bench: Bench, file: Path) -> float:
    return 1000 * baselines.best_seconds(lambda: kscale.Cluster.load(file), bench.rounds)


def _size(file: Path) -> str:
    return f"{file.stat().st_size / 1e6:,.0f} MB"
