"""Random pod rules, drawn from so few names and values that they often collide."""

from random import Random

from tests.support import builders
from tests.support.builders import GPU, HOSTNAME, PREFERRED, REQUIRED, ZONE, Object, requirement

APPS = ("api", "cache", "db", "web")
NAMESPACES = {"default": {"team": "web"}, "shop": {"team": "web"}, "batch": {"team": "data"}}
ZONES = ("a", "b", "c")
POOLS = ("general", "spot", "large")
RACK = "example.com/rack"
TAINTS = (
    builders.taint("dedicated", "ml"),
    builders.taint("dedicated", "batch"),
    builders.taint("maintenance", effect="NoExecute"),
    builders.taint("aging", effect="PreferNoSchedule"),
)
IMAGES = tuple(f"registry.example.com/{app}:v1" for app in APPS)


def sometimes(rng: Random, chance: float, **fields: object) -> Object:
    """Each of `fields`, or not, by its own throw of the dice."""
    return {name: value for name, value in fields.items() if rng.random() < chance}


def pod_labels(rng: Random, app: str) -> dict[str, str]:
    return {"app": app, **sometimes(rng, 0.7, revision=rng.choice("12")), **sometimes(rng, 0.2, canary="yes")}


def pod_spec(rng: Random, labels: dict[str, str], node_names: list[str], *, strictness: float) -> Object:
    """A spec as the API server would store it. `strictness` is the chance of each kind of required rule."""
    affinity = {
        "nodeAffinity": _rules(rng, strictness, _node_affinity(rng, node_names), _node_preferences(rng)),
        "podAffinity": _rules(rng, strictness / 2, _pod_terms(rng, labels), _pod_preferences(rng, labels)),
        "podAntiAffinity": _rules(rng, strictness, _pod_terms(rng, labels), _pod_preferences(rng, labels)),
    }
    selector = rng.choice([{"pool": rng.choice(POOLS)}, {ZONE: rng.choice(ZONES)}])
    return {
        **_containers(rng),
        **sometimes(rng, 0.6, tolerations=[_toleration(rng) for _ in range(rng.randint(1, 3))]),
        **sometimes(rng, strictness / 2, nodeSelector=selector),
        **sometimes(rng, strictness * 2, topologySpreadConstraints=_spread_constraints(rng, labels)),
        "affinity": {kind: rules for kind, rules in affinity.items() if rules},
    }


def _containers(rng: Random) -> Object:
    containers = [_container(rng, f"main-{index}") for index in range(rng.choice([1, 1, 2]))]
    init_containers = [
        _container(rng, f"init-{index}") | sometimes(rng, 0.5, restartPolicy="Always")
        for index in range(rng.choice([0, 0, 0, 1, 2]))
    ]
    spec = {"containers": containers, "initContainers": init_containers}
    if rng.random() < 0.15:
        rng.choice(containers + init_containers)["ports"] = [_host_port(rng)]
    if rng.random() < 0.1:
        # The API server wants pod-level requests to cover the containers', so those are dropped.
        whole = rng.choice([{"cpu": "1500m"}, {"memory": "3Gi"}, {"cpu": "1", "memory": "1Gi"}])
        for container in containers + init_containers:
            container["resources"] = builders.container(requests=sometimes(rng, 0.5, cpu="100m"))["resources"]
        spec["resources"] = {"requests": whole}
    return spec | sometimes(rng, 0.1, overhead={"cpu": "250m", "memory": "120Mi"})


def _container(rng: Random, name: str) -> Object:
    cpu = rng.choice(["50m", "100m", "250m", "0.5", "750m", "1", "2"])
    memory = rng.choice(["64Mi", "129e6", "512Mi", "1G", "1.5Gi", "4Gi"])
    requests = sometimes(rng, 0.85, cpu=cpu, memory=memory)
    if requests:
        requests |= sometimes(rng, 0.03, **{GPU: "1", "hugepages-2Mi": "256Mi", "ephemeral-storage": "30Gi"})
    return builders.container(name, requests, image=rng.choice(IMAGES))


def _host_port(rng: Random) -> Object:
    port, address = rng.choice([80, 9100]), rng.choice(["0.0.0.0", "10.0.0.1", "10.0.0.2"])
    return {"containerPort": port, "hostPort": port, **sometimes(rng, 0.3, protocol="UDP", hostIP=address)}


def _toleration(rng: Random) -> Object:
    taint = rng.choice(TAINTS)
    return rng.choice(
        [
            dict(taint),
            {"key": taint["key"], "operator": "Exists"},
            {"key": taint["key"], "operator": "Equal", "value": "ml"},
            {"operator": "Exists", "effect": taint["effect"]},
            {"operator": "Exists"},
            {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"},
        ]
    )


def _rules(rng: Random, strictness: float, required: object, preferred: object) -> Object:
    return sometimes(rng, strictness, **{REQUIRED: required}) | sometimes(rng, 0.15, **{PREFERRED: preferred})


def _node_requirement(rng: Random) -> Object:
    return rng.choice(
        [
            requirement(ZONE, rng.choice(["In", "NotIn"]), *rng.sample(ZONES, rng.randint(1, 2))),
            requirement("pool", rng.choice(["In", "NotIn"]), rng.choice(POOLS)),
            requirement(RACK, rng.choice(["Exists", "DoesNotExist"])),
            requirement("generation", rng.choice(["Gt", "Lt"]), rng.choice("234")),
        ]
    )


def _node_affinity(rng: Random, node_names: list[str]) -> Object:
    def term() -> Object:
        if node_names and rng.random() < 0.2:
            operators = rng.choices(["In", "In", "NotIn"], k=rng.choice([1, 1, 2]))
            return {"matchFields": [requirement("metadata.name", each, rng.choice(node_names)) for each in operators]}
        return {"matchExpressions": [_node_requirement(rng) for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2]))]}

    return {"nodeSelectorTerms": [term() for _ in range(rng.randint(1, 2))]}


def _node_preferences(rng: Random) -> list[Object]:
    return [
        {"weight": rng.randint(1, 100), "preference": {"matchExpressions": [_node_requirement(rng)]}}
        for _ in range(rng.randint(1, 2))
    ]


def _pod_selector(rng: Random, labels: dict[str, str]) -> Object:
    """A `labelSelector` field, or rarely none."""
    selectors = [
        ({"matchLabels": {"app": labels["app"]}}, 10),
        ({"matchLabels": {"app": rng.choice(APPS)}}, 4),
        ({"matchExpressions": [requirement("app", rng.choice(["In", "NotIn"]), *rng.sample(APPS, 2))]}, 3),
        ({"matchExpressions": [requirement("canary", rng.choice(["Exists", "DoesNotExist"]))]}, 2),
        ({}, 1),
    ]
    return sometimes(rng, 0.97, labelSelector=rng.choices(*zip(*selectors, strict=True))[0])


def _narrow_to_revision(rule: Object, labels: dict[str, str], keys_field: str) -> None:
    """Label keys are folded into the selector by the API server when it creates the pod."""
    if "labelSelector" not in rule:
        return
    rule[keys_field] = ["revision"]
    if "revision" in labels:
        operator = "In" if keys_field == "matchLabelKeys" else "NotIn"
        folded = requirement("revision", operator, labels["revision"])
        rule["labelSelector"].setdefault("matchExpressions", []).append(folded)


def _pod_terms(rng: Random, labels: dict[str, str]) -> list[Object]:
    def term() -> Object:
        scope = rng.choice([{}, {"matchLabels": {"team": rng.choice(["web", "data"])}}])
        rule = {
            "topologyKey": rng.choice([HOSTNAME, HOSTNAME, ZONE, RACK]),
            **_pod_selector(rng, labels),
            **sometimes(rng, 0.2, namespaces=rng.sample(sorted(NAMESPACES), 2), namespaceSelector=scope),
        }
        if rng.random() < 0.2:
            _narrow_to_revision(rule, labels, rng.choice(["matchLabelKeys", "mismatchLabelKeys"]))
        return rule

    return [term() for _ in range(rng.choice([1, 1, 1, 2]))]


def _pod_preferences(rng: Random, labels: dict[str, str]) -> list[Object]:
    return [{"weight": rng.randint(1, 100), "podAffinityTerm": term} for term in _pod_terms(rng, labels)]


def _spread_constraints(rng: Random, labels: dict[str, str]) -> list[Object]:
    def constraint(key: str) -> Object:
        policies = {name: rng.choice(["Honor", "Ignore"]) for name in ("nodeAffinityPolicy", "nodeTaintsPolicy")}
        rule = {
            "topologyKey": key,
            "maxSkew": rng.choice([1, 1, 1, 2]),
            "whenUnsatisfiable": rng.choice(["DoNotSchedule", "DoNotSchedule", "ScheduleAnyway"]),
            **_pod_selector(rng, labels),
            **sometimes(rng, 0.4, **policies),
        }
        if rule["whenUnsatisfiable"] == "DoNotSchedule":
            rule |= sometimes(rng, 0.2, minDomains=rng.randint(2, 5))
        if rng.random() < 0.2:
            _narrow_to_revision(rule, labels, "matchLabelKeys")
        return rule

    return [constraint(key) for key in rng.sample([HOSTNAME, ZONE, RACK], rng.choice([1, 1, 2]))]
