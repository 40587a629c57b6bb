"""Answers in forms that compare equal whenever they mean the same."""

from collections.abc import Iterable, Mapping


def nonzero_scores(scores: Mapping[str, Mapping[str, int]]) -> dict[str, dict[str, int]]:
    """A plugin that skipped the pod counts as 0."""
    return {node: {plugin: score for plugin, score in row.items() if score} for node, row in scores.items()}


def sorted_victims(victims: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    return {node: sorted(pods) for node, pods in victims.items()}
