"""`plan`: configuration goes to the engine as data, and its answer comes back typed."""

from time import perf_counter

from kscale.catalog import read_catalog
from kscale.cluster import Cluster
from kscale.engine import engine_errors
from kscale.errors import InputError
from kscale.groups import Discovery, discover
from kscale.options import Options
from kscale.planning.settings import encode_settings
from kscale.profiles import find_profiles
from kscale.results import Plan
from kscale.results.sections import Timings


def plan(cluster: Cluster, options: Options | None = None) -> Plan:
    """Which groups grow, which nodes can go, and why the others stay."""
    started = perf_counter()
    options = options or Options()
    with engine_errors():
        discovery = discover(cluster, options)
        _require_nodes_or_groups(cluster, discovery)
        profiles = find_profiles(cluster, options)
        catalog = read_catalog(options.catalog) if options.catalog else None
        now = int(options.now.timestamp()) if options.now else cluster._engine.newest_time()
        decided = cluster._engine.plan(encode_settings(options, discovery, catalog, profiles, now))
    warnings = cluster.warnings + discovery.warnings + profiles.warnings
    timings = Timings(load_seconds=cluster._load_seconds, decide_seconds=perf_counter() - started)
    return Plan(decided, warnings, discovery.assumed_bounds, timings)


def _require_nodes_or_groups(cluster: Cluster, discovery: Discovery) -> None:
    if discovery.groups or cluster.summary.nodes:
        return
    sources = ", ".join("standard input" if source == "-" else source for source in cluster._sources)
    advice = discovery.warnings[0] if discovery.warnings else "Add the output of: kubectl get nodes,pods -A -o json"
    raise InputError(f"{sources}: found neither nodes nor node groups. {advice}")
