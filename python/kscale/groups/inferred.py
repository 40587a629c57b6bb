"""Groups for a cluster without Cluster API, one for each pool that the nodes' labels reveal."""

from kscale.groups.spec import Discovery, GroupSpec, Members
from kscale.groups.wording import some_of

PoolBounds = tuple[tuple[int, int, str], ...]

_ASSUMED_MIN = 1
_ASSUMED_MAX = 1000


def infer_groups(pools: tuple[tuple[str, int], ...], pool_bounds: PoolBounds) -> Discovery:
    names = [name for name, _ in pools]
    stated: dict[str, tuple[int, int]] = {}
    unmatched = []
    for least, most, name in pool_bounds:
        matches = _pools_called(name, names)
        stated |= dict.fromkeys(matches, (least, most))
        if not matches:
            unmatched.append(f"--nodes={least}:{most}:{name} matches no group; found: {some_of(names) or 'none'}")

    groups = []
    for name, size in pools:
        least, most = stated.get(name, (_ASSUMED_MIN, max(_ASSUMED_MAX, size)))
        groups.append(GroupSpec(name, least, most, Members(pool=name)))
    assumed = [name for name in names if name not in stated]
    warnings = [_inference_warning(assumed)] if pools else []
    return Discovery(tuple(groups), (*warnings, *unmatched), frozenset(assumed))


def _pools_called(name: str, pools: list[str]) -> list[str]:
    """A pool answers to its whole name, or else to the part after its last slash."""
    return [name] if name in pools else [pool for pool in pools if pool.rpartition("/")[2] == name]


def _inference_warning(assumed: list[str]) -> str:
    inferred = "the input has no Cluster API groups, so node groups are inferred from node labels"
    if not assumed:
        return inferred
    return (
        f"{inferred}; bounds of {_ASSUMED_MIN} to {_ASSUMED_MAX:,} nodes are assumed for {some_of(assumed)} "
        "(set them with --nodes=MIN:MAX:NAME)"
    )
