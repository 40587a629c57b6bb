//! Loading, from text to a store.

mod events;
mod gaps;
mod manifests;

use super::*;

fn try_load(documents: &[&str]) -> Result<Store, InputError> {
    let source = Source::Bytes { name: "input".to_owned(), bytes: documents.join("\n---\n").into_bytes() };
    load(&[source], &Progress::default())
}

fn store(documents: &[&str]) -> Store {
    try_load(documents).unwrap()
}

/// Each pod's name, with `@node` if it has one, in order.
fn pods(store: &Store) -> String {
    let place = |pod: &Pod| pod.node_name.as_ref().map(|node| format!("@{node}")).unwrap_or_default();
    let mut pods: Vec<String> = store.pods().map(|(_, pod)| format!("{}{}", pod.name, place(pod))).collect();
    pods.sort();
    pods.join(" ")
}

fn pod<'a>(store: &'a Store, name: &str) -> &'a Pod {
    store.pod(store.pod_id("default", name).unwrap())
}

fn node(name: &str, spec: &str) -> String {
    format!("{{kind: Node, metadata: {{name: {name}, uid: u}}, spec: {{{spec}}}}}")
}

fn pod_spec(cpu: u32) -> String {
    format!("containers: [{{image: web, resources: {{requests: {{cpu: {cpu}}}}}}}]")
}

/// A manifest named `web`. `spec` is empty, or ends with a comma.
fn manifest(kind: &str, spec: &str, pod_spec: &str) -> String {
    let template = format!("{{metadata: {{labels: {{app: web}}}}, spec: {{{pod_spec}}}}}");
    format!("{{kind: {kind}, metadata: {{name: web}}, spec: {{{spec} template: {template}}}}}")
}

/// A pod of the cluster. `owner` is `Kind/name`.
fn running(name: &str, node: &str, owner: &str, pod_spec: &str) -> String {
    let (kind, owner) = owner.split_once('/').unwrap();
    format!(
        "{{kind: Pod, metadata: {{name: {name}, creationTimestamp: 2026-01-05T09:00:00Z, \
         labels: {{app: web, pod-template-hash: abc}}, ownerReferences: [{{kind: {kind}, name: {owner}, controller: true}}]}}, \
         spec: {{nodeName: {node}, {pod_spec}}}}}"
    )
}
