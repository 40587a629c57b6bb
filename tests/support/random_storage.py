"""Random claims and volumes, in every state that the volume filters tell apart."""

from itertools import count
from random import Random

from tests.support import builders
from tests.support.builders import CSI_DRIVER, NOW, ZONE, Object, requirement
from tests.support.random_pods import ZONES, sometimes

_METERED_DRIVER = "lvm.csi.example.com"
_STORAGE_API = "storage.k8s.io/v1"


class RandomStorage:
    """Gives pods volumes, and collects in `objects` everything that those need."""

    def __init__(self, rng: Random, node_names: list[str]) -> None:
        self._rng, self._node_names, self._serial = rng, node_names, count()
        self._shareable: list[Object] = []
        zonal = [{"matchLabelExpressions": [{"key": ZONE, "values": rng.sample(ZONES, 2)}]}]
        self.objects = [
            builders.storage_class("standard"),
            builders.storage_class("zonal", allowedTopologies=zonal),
            builders.storage_class("immediate", late=False),
            builders.storage_class("local", provisioner="kubernetes.io/no-provisioner"),
            builders.storage_class("metered", provisioner=_METERED_DRIVER),
            builders.resource(_STORAGE_API, "CSIDriver", _METERED_DRIVER, spec={"storageCapacity": True}),
            *(self._capacity(zone) for zone in rng.sample(ZONES, 2)),
            # No two are of one size, since the scheduler's choice between equal volumes is arbitrary.
            *(self._static_volume(f"{size}Gi") for size in rng.sample(range(5, 40), len(node_names))),
        ]

    def mount_bound(self, pod: Object, *, zone: str | None, node: str | None = None) -> None:
        """A bound volume in `zone`, or on the local disk of `node`."""
        rng, name, namespace = self._rng, self._name("data"), pod["metadata"]["namespace"]
        shared = {"namespace": namespace, "access": rng.choice(["ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod"])}
        if node:
            place = {"node": node, "storage_class": "local"}
        elif zone and rng.random() < 0.3:
            label = rng.choice([ZONE, "failure-domain.beta.kubernetes.io/zone"])
            place = {"labels": {label: "__".join(sorted({zone, rng.choice(ZONES)}))}}
        else:
            place = {"zone": zone}
        claim = builders.claim(name, volume=name, storage_class=place.get("storage_class", "standard"), **shared)
        self.objects.append(builders.volume(name, claim=name, **place, **shared))
        self._shareable.append(claim)
        self._mount(pod, claim)

    def mount_unbound(self, pod: Object) -> Object:
        """A claim that waits for this pod to be placed."""
        rng = self._rng
        claim = builders.claim(
            self._name("wanted"),
            namespace=pod["metadata"]["namespace"],
            storage_class=rng.choice(["standard", "zonal", "metered", "local", "local"]),
            size=rng.choice(["5Gi", "15Gi", "25Gi"]),
            **sometimes(rng, 0.08, selector={"matchLabels": {"speed": "fast"}}, volumeMode="Block"),
        )
        self._mount(pod, claim)
        return claim

    def mount_inline_disk(self, pod: Object) -> None:
        disk = {"targetPortal": "192.0.2.1:3260", "iqn": "iqn.2026-01.com.example:disk", "lun": 0}
        self._add(pod, {"name": self._name("inline"), "iscsi": disk | sometimes(self._rng, 0.5, readOnly=True)})

    def mount_oddity(self, pod: Object) -> None:
        """One of the rarer states, several of which rule out every node."""
        self._rng.choice(
            [
                self._mount_shared,
                self._mount_shared,
                self._mount_shared,
                self._mount_already_attached,
                self._mount_reserved,
                self._mount_being_provisioned,
                self._mount_ephemeral,
                self._mount_broken,
                self.mount_inline_disk,
            ]
        )(pod)

    def _mount_shared(self, pod: Object) -> None:
        namespace = pod["metadata"]["namespace"]
        if claims := [claim for claim in self._shareable if claim["metadata"]["namespace"] == namespace]:
            self._refer(pod, self._rng.choice(claims)["metadata"]["name"])

    def _mount_already_attached(self, pod: Object) -> None:
        self.mount_bound(pod, zone=None)
        name = self._shareable[-1]["spec"]["volumeName"]
        node = self._rng.choice(self._node_names)
        spec = {"attacher": CSI_DRIVER, "nodeName": node, "source": {"persistentVolumeName": name}}
        self.objects.append(builders.resource(_STORAGE_API, "VolumeAttachment", name, spec=spec))

    def _mount_reserved(self, pod: Object) -> None:
        claim = self.mount_unbound(pod)
        volume = builders.volume(
            self._name("reserved"),
            node=self._rng.choice(self._node_names),
            storage_class=claim["spec"]["storageClassName"],
            size="20Gi",
            claimRef={key: claim["metadata"][key] for key in ("namespace", "name")},
        )
        if self._rng.random() < 0.3:
            by_name = requirement("metadata.name", "In", self._rng.choice(self._node_names))
            volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"] = [{"matchFields": [by_name]}]
        self.objects.append(volume)

    def _mount_being_provisioned(self, pod: Object) -> None:
        annotations = self.mount_unbound(pod)["metadata"]["annotations"]
        annotations[builders.SELECTED_NODE] = self._rng.choice(self._node_names)

    def _mount_ephemeral(self, pod: Object) -> None:
        """Its claim may be missing, or left over from an earlier pod of the same name."""
        name, metadata = self._name("scratch"), pod["metadata"]
        claim = builders.claim(f"{metadata['name']}-{name}", namespace=metadata["namespace"], storage_class="zonal")
        self._add(pod, {"name": name, "ephemeral": {"volumeClaimTemplate": {"spec": claim["spec"]}}})
        owner = {
            "apiVersion": "v1",
            "kind": "Pod",
            "name": metadata["name"],
            "uid": metadata["uid"],
            "controller": True,
        }
        claim["metadata"] |= sometimes(self._rng, 0.8, ownerReferences=[owner])
        if self._rng.random() < 0.8:
            self.objects.append(claim)

    def _mount_broken(self, pod: Object) -> None:
        name, namespace = self._name("broken"), pod["metadata"]["namespace"]
        orphan = builders.claim(name, namespace=namespace, volume="gone")
        deleted = builders.claim(name, namespace=namespace)
        deleted["metadata"]["deletionTimestamp"] = NOW
        unbound = builders.claim(name, namespace=namespace, storage_class=self._rng.choice(["immediate", "unknown"]))
        self.objects += self._rng.choice([[], [orphan], [orphan | {"status": {"phase": "Lost"}}], [deleted], [unbound]])
        self._refer(pod, name)

    def _static_volume(self, size: str) -> Object:
        rng = self._rng
        volume = builders.volume(
            self._name("disk"),
            node=rng.choice(self._node_names),
            storage_class=rng.choice(["local"] * 5 + ["zonal"]),
            size=size,
            labels=sometimes(rng, 0.5, speed="fast"),
            **sometimes(rng, 0.1, volumeMode="Block", access="ReadOnlyMany"),
        )
        return volume | sometimes(rng, 0.1, status={"phase": "Released"})

    def _capacity(self, zone: str) -> Object:
        return builders.resource(
            _STORAGE_API,
            "CSIStorageCapacity",
            self._name("capacity"),
            namespace="default",
            storageClassName="metered",
            nodeTopology={"matchLabels": {ZONE: zone}},
            capacity=self._rng.choice(["15Gi", "100Gi"]),
            **sometimes(self._rng, 0.3, maximumVolumeSize="10Gi"),
        )

    def _name(self, stem: str) -> str:
        return f"{stem}-{next(self._serial)}"

    def _mount(self, pod: Object, claim: Object) -> None:
        self.objects.append(claim)
        self._refer(pod, claim["metadata"]["name"])

    def _refer(self, pod: Object, claim_name: str) -> None:
        self._add(pod, {"name": self._name("volume"), "persistentVolumeClaim": {"claimName": claim_name}})

    @staticmethod
    def _add(pod: Object, volume: Object) -> None:
        pod["spec"].setdefault("volumes", []).append(volume)
