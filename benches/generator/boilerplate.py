"""The parts of objects that do not depend on chance."""

from typing import Any

Json = dict[str, Any]

ZONE, HOST, POOL = "topology.kubernetes.io/zone", "kubernetes.io/hostname", "node.cluster.x-k8s.io/pool"
CAPI, CLUSTER, CAPI_NAMESPACE = "cluster.x-k8s.io", "fleet", "fleet-system"
BORN, NOW = "2026-01-05T09:00:00Z", "2026-01-12T09:00:00Z"
DRIVER = "ebs.csi.aws.com"
DAEMONS = {"kube-proxy": (100, 128), "cni": (50, 96), "node-exporter": (30, 64), "log-agent": (100, 256)}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
TOKEN_SOURCES = {
    "defaultMode": 420,
    "sources": [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {
            "downwardAPI": {
                "items": [{"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}]
            }
        },
    ],
}
RUNNING = [
    {"type": kind, "status": "True", "lastProbeTime": None, "lastTransitionTime": BORN}
    for kind in ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
]
UNSCHEDULABLE = {
    "phase": "Pending",
    "qosClass": "Burstable",
    "conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "lastTransitionTime": BORN}],
}


def owner(parent: Json) -> Json:
    return {
        "apiVersion": parent["apiVersion"],
        "kind": parent["kind"],
        "controller": True,
        "name": parent["metadata"]["name"],
        "uid": parent["metadata"]["uid"],
    }


def pod_spec(name: str, cpu: int, memory: int, gpus: int) -> Json:
    devices = {"nvidia.com/gpu": str(gpus)} if gpus else {}
    probe = {"httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"}, "periodSeconds": 10, "timeoutSeconds": 1}
    return {
        "containers": [
            {
                "name": "main",
                "image": f"registry.example.com/{name}:v1",
                "imagePullPolicy": "IfNotPresent",
                "env": [{"name": "LOG_LEVEL", "value": "info"}, {"name": "SERVICE_NAME", "value": name}],
                "ports": [{"name": "http", "containerPort": 8080, "protocol": "TCP"}],
                "resources": {
                    "requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi", **devices},
                    "limits": {"memory": f"{memory}Mi", **devices},
                },
                "readinessProbe": probe,
                "livenessProbe": probe,
                "terminationMessagePath": "/dev/termination-log",
                "terminationMessagePolicy": "File",
            }
        ],
        "tolerations": [
            {
                "key": f"node.kubernetes.io/{state}",
                "operator": "Exists",
                "effect": "NoExecute",
                "tolerationSeconds": 300,
            }
            for state in ("not-ready", "unreachable")
        ],
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "priority": 0,
        "preemptionPolicy": "PreemptLowerPriority",
        "serviceAccountName": "default",
        "terminationGracePeriodSeconds": 30,
    }
