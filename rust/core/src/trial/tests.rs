use serde_json::{Value, json};

use super::*;
use crate::load::{Progress, Source, load};
use crate::model::well_known::{HOSTNAME, ZONE};
use crate::model::{CPU, MEMORY};
use crate::schedule::Dice;

/// More than a block of blocks, so that every level of the columns is crossed.
const NODES: usize = BLOCK * BLOCK + 70;
const PODS: usize = 600;

fn node(number: usize) -> Value {
    json!({"apiVersion": "v1", "kind": "Node",
        "metadata": {"name": format!("n{number}"), "labels": {HOSTNAME: format!("n{number}"), ZONE: format!("z{}", number % 11)}},
        "status": {"allocatable": {"cpu": "8", "memory": "32Gi", "pods": "110"}}})
}

fn pod(number: usize, dice: &mut Dice) -> Value {
    let app = json!({"app": format!("a{}", number % 3)});
    let term = json!({"labelSelector": {"matchLabels": app}, "topologyKey": ([HOSTNAME, ZONE][number % 2])});
    let requests = json!({"cpu": format!("{}m", dice.roll(6000)), "memory": format!("{}Mi", dice.roll(30_000))});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": format!("p{number}"), "uid": "u", "labels": app},
        "spec": {"nodeName": format!("n{}", dice.roll(NODES)), "containers": [{"resources": {"requests": requests}}],
            "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}})
}

fn cluster(dice: &mut Dice) -> Store {
    let objects: Vec<Value> = (0..NODES).map(node).chain((0..PODS).map(|number| pod(number, dice))).collect();
    let bytes = serde_json::to_vec(&objects).unwrap();
    load(&[Source::Bytes { name: "test".into(), bytes }], &Progress::default()).unwrap()
}

/// For each distinct term: the pods that it selects, and those that hold it, by domain.
fn counts<'a>(trial: &mut Trial<'a>, pods: &[PodRef<'a>]) -> Vec<Vec<(Domain, i32)>> {
    let terms = pods[..6].iter().map(|pod| &pod.pod.pod_rules.terms[0]);
    let counters: Vec<CounterId> = terms
        .flat_map(|term| {
            let column = trial.column_for(&term.topology_key);
            [
                trial.counter_for(Census { selectors: &[&term.pods], column, spread_over: None }),
                trial.holders_counter_for(term),
            ]
        })
        .collect();
    let sorted = |id| trial.counter(id).occupied().collect::<std::collections::BTreeMap<_, _>>().into_iter().collect();
    counters.into_iter().map(sorted).collect()
}

fn free(trial: &Trial) -> Vec<[i64; 2]> {
    (0..NODES).map(|row| [CPU, MEMORY].map(|name| trial.room().column(name).unwrap().free(row))).collect()
}

/// Moves random pods to random rows, and returns where each is.
fn shuffle<'a>(trials: &mut [&mut Trial<'a>], pods: &[PodRef<'a>], dice: &mut Dice) -> Vec<Row> {
    let mut rows: Vec<Row> = pods.iter().map(|pod| trials[0].row_of(pod.id.unwrap()).unwrap()).collect();
    for _ in 0..2 * PODS {
        let (at, to) = (dice.roll(PODS), dice.roll(NODES));
        for trial in trials.iter_mut() {
            trial.unplace(pods[at], rows[at]);
            trial.place(pods[at], to);
        }
        rows[at] = to;
    }
    rows
}

fn pods_of(store: &Store) -> Vec<PodRef<'_>> {
    (0..PODS).map(|number| PodRef::stored(store, store.pod_named(&format!("p{number}")).unwrap())).collect()
}

#[test]
fn counters_kept_current_equal_those_built_afterwards() {
    let (mut dice, profiles) = (Dice::new(1), Profiles::default());
    let store = cluster(&mut dice);
    let pods = pods_of(&store);
    let [mut early, mut late] = [(); 2].map(|()| Trial::of_all_nodes(&store, &profiles));
    let before = counts(&mut early, &pods);

    shuffle(&mut [&mut early, &mut late], &pods, &mut dice);

    assert_ne!(counts(&mut early, &pods), before);
    assert_eq!(counts(&mut early, &pods), counts(&mut late, &pods));
}

#[test]
fn moves_undone_in_another_order_leave_no_trace() {
    let (mut dice, profiles) = (Dice::new(2), Profiles::default());
    let store = cluster(&mut dice);
    let (pods, mut trial) = (pods_of(&store), Trial::of_all_nodes(&store, &profiles));
    let homes: Vec<Row> = pods.iter().map(|pod| trial.row_of(pod.id.unwrap()).unwrap()).collect();
    let before = (counts(&mut trial, &pods), free(&trial));

    let rows = shuffle(&mut [&mut trial], &pods, &mut dice);
    pods.iter().zip(rows).for_each(|(pod, row)| trial.unplace(*pod, row));
    pods.iter().zip(homes).for_each(|(pod, row)| trial.place(*pod, row));

    assert_eq!((counts(&mut trial, &pods), free(&trial)), before);
}

#[test]
fn a_block_is_skipped_exactly_when_no_row_of_it_has_room() {
    let (mut dice, profiles) = (Dice::new(3), Profiles::default());
    let store = cluster(&mut dice);
    let (pods, mut trial) = (pods_of(&store), Trial::of_all_nodes(&store, &profiles));
    // Every row loses some room, so that the blocks' largest values differ.
    (0..NODES).for_each(|row| trial.place(PodRef::stranger(pods[dice.roll(PODS)].pod), row));
    shuffle(&mut [&mut trial], &pods, &mut dice);

    let (cpu, free) = (trial.room().column(CPU).unwrap(), free(&trial));
    for amount in [1, 7800, 7900, 7950, 8001] {
        for (block, rows) in free.chunks(BLOCK).enumerate() {
            let is_promising = cpu.blocks_holding(block / BLOCK, amount) >> (block % BLOCK) & 1 == 1;
            assert_eq!(is_promising, rows.iter().any(|[cpu, _]| *cpu >= amount), "block {block}, {amount}m");
        }
    }
}
