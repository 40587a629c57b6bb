"""Just enough of Cluster API's resource definitions for Cluster Autoscaler to read groups and resize them."""

from dataclasses import dataclass

from benches.generator.boilerplate import CAPI, Json

GROUP_KINDS = ("MachineDeployment", "MachineSet", "MachinePool")


@dataclass(frozen=True)
class Resource:
    group: str
    version: str
    kind: str

    @property
    def plural(self) -> str:
        return f"{self.kind.lower()}s"

    @property
    def path(self) -> str:
        return f"/apis/{self.group}/{self.version}/{self.plural}"

    def definition(self) -> Json:
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        version: Json = {"name": self.version, "served": True, "storage": True, "schema": schema}
        if self.kind in GROUP_KINDS:
            scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
            version["subresources"] = {"scale": scale}
        names = {"kind": self.kind, "plural": self.plural}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{self.plural}.{self.group}"},
            "spec": {"group": self.group, "scope": "Namespaced", "names": names, "versions": [version]},
        }


def resource_of(obj: Json) -> Resource | None:
    group, _, version = obj["apiVersion"].rpartition("/")
    return Resource(group, version, obj["kind"]) if f".{group}".endswith(f".{CAPI}") else None


def with_required(resources: set[Resource]) -> set[Resource]:
    """Cluster Autoscaler does not start without Machines and MachineSets, even where there are none."""
    versions = {resource.version for resource in resources if resource.group == CAPI}
    return resources | {Resource(CAPI, version, kind) for version in versions for kind in ("Machine", "MachineSet")}
