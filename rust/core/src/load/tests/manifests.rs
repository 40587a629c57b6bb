//! The pods that manifests stand for.

use super::*;
use crate::model::*;

fn applied(manifest: &str) -> String {
    manifest.replacen("name: web", "name: web, uid: u", 1)
}

/// The pods after applying `manifest`, which must not depend on whether it comes first or last.
fn after(dump: &[&str], manifest: &str) -> Store {
    let [first, last] = [[&[manifest], dump].concat(), [dump, &[manifest]].concat()].map(|all| store(&all));
    assert_eq!(pods(&first), pods(&last));
    last
}

#[test]
fn each_kind_stands_for_the_pods_that_it_runs_at_once() {
    let cases = [
        ("Deployment", "", "web-0"),
        ("Deployment", "replicas: 0,", ""),
        ("ReplicaSet", "replicas: 2,", "web-0 web-1"),
        ("ReplicationController", "replicas: 2, selector: {app: web},", "web-0 web-1"),
        ("StatefulSet", "replicas: 2, ordinals: {start: 5},", "web-5 web-6"),
        ("Job", "completions: 5,", "web-0"),
        ("Job", "parallelism: 3, completions: 2,", "web-0 web-1"),
        ("Job", "suspend: true,", ""),
        ("CronJob", "jobTemplate: {spec: {parallelism: 2, template: {}}},", "web-0 web-1"),
        ("CronJob", "suspend: true, jobTemplate: {spec: {template: {}}},", ""),
    ];
    for (kind, spec, expected) in cases {
        let manifest = manifest(kind, spec, &pod_spec(1));
        assert_eq!(pods(&store(&[&manifest])), expected, "{kind} {spec}");
        assert_eq!(pods(&store(&[&applied(&manifest)])), "", "{kind} {spec}");
    }
}

#[test]
fn new_pods_get_admissions_defaults() {
    let policy = [
        "{kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: Container, default: {cpu: 2}}]}}",
        "{kind: PriorityClass, metadata: {name: p}, value: 7, globalDefault: true}",
        "{kind: RuntimeClass, metadata: {name: vm}, overhead: {podFixed: {cpu: 1}}}",
    ];
    let spec = "runtimeClassName: vm, containers: [{}]";
    let bare = format!("{{kind: Pod, metadata: {{name: web-0}}, spec: {{{spec}}}}}");
    for manifest in [manifest("Deployment", "", spec), bare] {
        let store = after(&policy, &manifest);
        let pod = pod(&store, "web-0");
        assert_eq!((pod.demand.requests.cpu, pod.priority(), pod.node_rules.tolerations.len()), (3000, 7, 2));
    }
    let probe = |json: &str| read_pod(&store(&policy), json.as_bytes()).unwrap().demand.requests.cpu;
    assert_eq!(probe(r#"{"spec": {"containers": [{}]}}"#), 2000);
    assert_eq!(probe(r#"{"metadata": {"uid": "u"}, "spec": {"containers": [{}]}}"#), 0);
}

#[test]
fn a_deployment_keeps_the_pods_that_would_not_change() {
    let spec = pod_spec(1);
    let [a, b] = ["a", "b"].map(|name| running(name, "n", "ReplicaSet/web-abc", &spec));
    let deployment = applied(&manifest("Deployment", "replicas: 2,", &spec));
    let cases = [
        ("replicas: 2,", 1, "a@n b@n"),
        ("", 1, "a@n b@n"),
        ("replicas: 3,", 1, "a@n b@n web-0"),
        ("replicas: 1,", 1, "a@n"),
        ("", 2, "web-0 web-1"),
    ];
    for (replicas, cpu, expected) in cases {
        let manifest = manifest("Deployment", replicas, &pod_spec(cpu));
        assert_eq!(pods(&after(&[&deployment, &a, &b], &manifest)), expected, "{replicas} {cpu}");
        assert_eq!(pods(&after(&[&a, &b], &manifest)), expected, "{replicas} {cpu}, without owners");
    }
}

#[test]
fn a_pod_that_a_webhook_altered_is_judged_by_its_template() {
    let owned = "name: set, uid: u, ownerReferences: [{kind: Deployment, name: web, controller: true}]";
    let set = manifest("ReplicaSet", "", &pod_spec(1)).replacen("name: web", owned, 1);
    let dump = [set.as_str(), &running("a", "n", "ReplicaSet/set", &pod_spec(5))];
    assert_eq!(pods(&after(&dump, &manifest("Deployment", "", &pod_spec(1)))), "a@n");
    assert_eq!(pods(&after(&dump, &manifest("Deployment", "", &pod_spec(2)))), "web-0");
}

#[test]
fn label_keys_see_the_revision_that_new_pods_belong_to() {
    let spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, labelSelector: {}, \
                  matchLabelKeys: [pod-template-hash]}],";
    let old = running("a", "n", "ReplicaSet/web-abc", &format!("{spread} {}", pod_spec(1)));
    for (cpu, is_same_revision) in [(1, true), (2, false)] {
        let store = after(&[&old], &manifest("Deployment", "replicas: 2,", &format!("{spread} {}", pod_spec(cpu))));
        let new = pod(&store, "web-0");
        let hash = new.subject.labels().get("pod-template-hash").unwrap();
        assert_eq!(
            new.pod_rules.spread[0].pods.labels.0,
            [Requirement::equals("pod-template-hash".into(), hash.clone())]
        );
        assert_eq!(hash == "abc", is_same_revision);
    }
}

#[test]
fn a_stateful_set_makes_only_the_claims_that_are_missing() {
    let dump = [
        "{kind: StorageClass, metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}",
        "{kind: PersistentVolumeClaim, metadata: {name: data-web-0, uid: u}, spec: {volumeName: v}}",
        &running("web-0", "n", "StatefulSet/web", &pod_spec(1)),
        &running("web-2", "n", "StatefulSet/web", &pod_spec(1)),
    ];
    let spec = "replicas: 2, volumeClaimTemplates: [{metadata: {name: data}}],";
    assert_eq!(pods(&after(&dump, &manifest("StatefulSet", spec, &pod_spec(1)))), "web-0@n web-1");

    let store =
        after(&dump, &manifest("StatefulSet", spec, "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {}}}]"));
    assert_eq!(pods(&store), "web-0 web-1");
    assert_eq!(
        *pod(&store, "web-1").volumes,
        [PodVolume::Claim("data-web-1".into()), PodVolume::Ephemeral("web-1-tmp".into())]
    );
    let claim = |name| store.storage.claims.get("default", name).unwrap();
    assert_eq!(claim("data-web-0").volume_name.as_deref(), Some("v"));
    assert_eq!(claim("data-web-1").class_name.as_deref(), Some("fast"));
    assert_eq!(claim("web-1-tmp").owner_pod.as_deref(), Some("web-1"));
}

#[test]
fn a_daemon_set_pins_a_pod_to_each_node_that_it_tolerates() {
    let dump = [
        node("a", ""),
        node("b", "taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]"),
        node("c", "taints: [{key: gpu, effect: NoSchedule}]"),
        running("old", "a", "DaemonSet/web", &pod_spec(1)),
    ];
    let dump = dump.each_ref().map(String::as_str);
    assert_eq!(pods(&after(&dump, &manifest("DaemonSet", "", &pod_spec(1)))), "old@a web-b");
    let store = after(&dump, &manifest("DaemonSet", "", &pod_spec(2)));
    assert_eq!(pods(&store), "web-a web-b");
    let is_allowed = |node| pod(&store, "web-a").node_rules.selects(store.node(node).unwrap());
    assert_eq!(["a", "b"].map(is_allowed), [true, false]);
}

#[test]
fn a_bare_pod_or_claim_that_exists_is_left_as_it_is() {
    let bare = |cpu| format!("{{kind: Pod, metadata: {{name: a}}, spec: {{{}}}}}", pod_spec(cpu));
    let dump = running("a", "n", "Other/x", &pod_spec(1));
    assert_eq!(pods(&after(&[&dump], &bare(1))), "a@n");
    assert_eq!(pods(&after(&[&dump], &bare(2))), "a");

    let bound = "{kind: PersistentVolumeClaim, metadata: {name: c, uid: u}, status: {phase: Bound}}";
    let store = after(&[bound], "{kind: PersistentVolumeClaim, metadata: {name: c}}");
    assert!(store.storage.claims.get("default", "c").unwrap().bind_completed);
}

#[test]
fn new_pods_take_no_other_pods_name() {
    let dump = running("web-0", "n", "StatefulSet/web", "");
    assert_eq!(pods(&after(&[&dump], &manifest("Deployment", "", ""))), "web-0-new web-0@n");
}

#[test]
fn of_two_manifests_the_later_counts_and_their_sum_is_limited() {
    let [two, many] = [2, 600_000].map(|count| manifest("Deployment", &format!("replicas: {count},"), ""));
    assert_eq!(pods(&store(&[&many, &two])), "web-0 web-1");
    let error = try_load(&[&many, &many.replace("Deployment", "ReplicaSet")]).err().unwrap();
    assert!(error.message.contains("1200000 pods together"), "{error}");
}
