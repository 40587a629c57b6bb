//! Warnings about incomplete input.

use super::*;

/// The command that each warning ends with.
fn fetches(documents: &[&str]) -> Vec<String> {
    let resources =
        |warning: &String| warning.split_once("kubectl get ").unwrap().1.split(' ').next().unwrap().to_owned();
    warnings(&store(documents)).iter().map(resources).collect()
}

#[test]
fn each_gap_names_the_command_that_fills_it() {
    let node = node("n", "");
    let system = running("dns", "n", "Node/n", "").replace("name: dns", "name: dns, namespace: kube-system");
    let no_budgets = "{kind: PodDisruptionBudgetList, items: []}";
    let with = |pod: &str| fetches(&[&node, &system, no_budgets, pod]);

    assert_eq!(fetches(&[&node]), ["pods"]);
    assert_eq!(fetches(&[&node, &manifest("Deployment", "", "")]), ["pods"]);
    assert_eq!(fetches(&[&node, &running("a", "n", "Node/n", "")]), ["pods", "poddisruptionbudgets"]);
    assert_eq!(with(&running("a", "elsewhere", "Node/n", "")), ["nodes"]);
    assert_eq!(with(&running("a", "n", "ReplicaSet/r", "")), ["replicasets"]);
    assert_eq!(with(&running("a", "n", "DaemonSet/d", "")), ["daemonsets"]);
    let claimed = running("a", "n", "Node/n", "volumes: [{persistentVolumeClaim: {claimName: c}}]");
    assert_eq!(with(&claimed), ["persistentvolumeclaims,persistentvolumes"]);
    assert_eq!(with("{kind: Status, code: 403, details: {kind: storageclasses}}"), ["storageclasses"]);
    assert_eq!(
        fetches(&[&node, &system, "{kind: Status, code: 403, details: {kind: poddisruptionbudgets}}"]),
        ["poddisruptionbudgets"]
    );
    assert!(with(&manifest("StatefulSet", "replicas: 2,", "")).is_empty());
}

#[test]
fn only_the_last_page_of_a_list_says_whether_it_is_whole() {
    let (first, last) = ("{kind: PodList, metadata: {continue: x}}", "{kind: PodList}");
    assert_eq!([warnings(&store(&[first])).len(), warnings(&store(&[first, last])).len()], [1, 0]);
}
