//! Watch events.

use super::*;

fn apply(store: &mut Store, events: &[(&str, &str)]) -> Result<(), InputError> {
    let events: Vec<String> =
        events.iter().map(|(change, object)| format!("{{type: {change}, object: {object}}}")).collect();
    Events::default().apply(store, wire::yaml_to_json(&format!("[{}]", events.join(",")))?.as_bytes())
}

#[test]
fn events_add_change_and_remove_objects() {
    let [a, b, moved] = [("a", "n"), ("b", "n"), ("a", "m")].map(|(name, node)| running(name, node, "Job/j", ""));
    let mut store = Store::default();
    apply(&mut store, &[("ADDED", &a), ("ADDED", &b), ("BOOKMARK", "{kind: Pod}"), ("MODIFIED", &moved)]).unwrap();
    assert_eq!(pods(&store), "a@m b@n");
    assert_eq!(store.notes.newest_time, 1_767_603_600);

    let finished = "{kind: Pod, metadata: {name: a, uid: u}, status: {phase: Failed}}";
    let foreign = "{apiVersion: example.com/v1, kind: Pod, metadata: {name: b}}";
    apply(&mut store, &[("MODIFIED", finished), ("DELETED", foreign)]).unwrap();
    assert_eq!(pods(&store), "b@n");
    apply(&mut store, &[("DELETED", "{kind: Pod, metadata: {name: b}}")]).unwrap();
    assert_eq!(pods(&store), "");
}

#[test]
fn a_manifest_brings_its_pods_and_takes_them_away() {
    let [two, three] = [2, 3].map(|count| manifest("Deployment", &format!("replicas: {count},"), ""));
    let mut store = Store::default();
    for (change, object, expected) in
        [("ADDED", &three, "web-0 web-1 web-2"), ("MODIFIED", &two, "web-0 web-1"), ("DELETED", &two, "")]
    {
        apply(&mut store, &[(change, object)]).unwrap();
        assert_eq!(pods(&store), expected);
    }
}

#[test]
fn one_bad_event_keeps_all_from_being_applied() {
    let many = ["Deployment", "ReplicaSet"].map(|kind| manifest(kind, "replicas: 600000,", ""));
    let cases: [&[(&str, &str)]; 5] = [
        &[("ADDED", "{kind: Node, metadata: {name: m}, status: {capacity: {cpu: x}}}")],
        &[("ADDED", "{metadata: {name: m}}")],
        &[("DELETED", "null")],
        &[("ERROR", "{kind: Status}")],
        &[("ADDED", &many[0]), ("ADDED", &many[1])],
    ];
    for bad in cases {
        let mut store = Store::default();
        assert!(apply(&mut store, &[&[("ADDED", node("n", "").as_str())], bad].concat()).is_err(), "{bad:?}");
        assert_eq!(store.node_count(), 0);
    }
}
