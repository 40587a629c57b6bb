//! `Cluster`: a store that Python threads can share.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use kscale_core::load::{self, Events, Progress, Source};
use kscale_core::model::well_known::{CLUSTER_NAME, MACHINE_NAMESPACE};
use kscale_core::model::{Pod, Profiles};
use kscale_core::store::Store;
use kscale_core::{plan, schedule, supply};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::calls::{brief, input_error, lengthy, locked, parse, to_json};
use crate::plan::Plan;

#[derive(FromPyObject)]
enum SourceArgument {
    Buffer(String, PyBackedBytes),
    Path(PathBuf),
}

#[derive(FromPyObject)]
enum PodArgument {
    Name(String),
    Json(PyBackedBytes),
}

impl PodArgument {
    fn resolve(&self, store: &Store) -> PyResult<Pod> {
        match self {
            Self::Json(json) => load::read_pod(store, json).map_err(input_error),
            Self::Name(name) => {
                let (namespace, own) = split_pod_name(name);
                store.pod_id(namespace, own).map(|id| store.pod(id).clone()).ok_or_else(|| no_such_pod(name))
            }
        }
    }
}

pub fn split_pod_name(name: &str) -> (&str, &str) {
    name.split_once('/').unwrap_or(("default", name))
}

pub fn no_such_pod(name: &str) -> PyErr {
    let (namespace, name) = split_pod_name(name);
    input_error(format!("the input has no unfinished pod {namespace}/{name}"))
}

/// The lock is held only while Rust runs, and a question works on its own snapshot.
#[pyclass(frozen, module = "kscale._core")]
pub struct Cluster(Mutex<(Arc<Store>, Events)>);

impl Cluster {
    fn of(store: Arc<Store>) -> Self {
        Self(Mutex::new((store, Events::default())))
    }

    fn snapshot(&self, py: Python<'_>) -> Arc<Store> {
        py.detach(|| Arc::clone(&locked(&self.0).0))
    }

    fn ask<T: Send>(&self, py: Python<'_>, question: impl FnOnce(&Store) -> PyResult<T> + Send) -> PyResult<T> {
        let store = self.snapshot(py);
        brief(py, move || question(&store))
    }
}

#[pymethods]
impl Cluster {
    #[staticmethod]
    #[pyo3(signature = (sources, progress=None))]
    fn load(py: Python<'_>, sources: Vec<SourceArgument>, progress: Option<Bound<'_, PyAny>>) -> PyResult<Self> {
        let sources: Vec<Source> = (sources.into_iter())
            .map(|source| match source {
                SourceArgument::Path(path) => Source::Path(path),
                SourceArgument::Buffer(name, bytes) => Source::Bytes { name, bytes: bytes.to_vec() },
            })
            .collect();
        let meter = Arc::new(Progress::default());
        let shared = Arc::clone(&meter);
        let tick = || match &progress {
            Some(progress) => progress.call1((meter.read.load(Relaxed), meter.total.load(Relaxed))).map(drop),
            None => Ok(()),
        };
        let loaded = lengthy(py, move || load::load(&sources, &shared).map_err(input_error), tick);
        let store = loaded.inspect_err(|_| meter.cancelled.store(true, Relaxed))?;
        tick()?;
        Ok(Self::of(Arc::new(store)))
    }

    fn fork(&self, py: Python<'_>) -> Self {
        Self::of(self.snapshot(py))
    }

    fn apply(&self, py: Python<'_>, events: &[u8]) -> PyResult<()> {
        brief(py, || {
            let (store, reader) = &mut *locked(&self.0);
            reader.apply(Arc::make_mut(store), events).map_err(input_error)
        })
    }

    fn documents(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        self.ask(py, |store| Ok(store.documents().map(|it| (it.origin.to_string(), it.json.clone())).collect()))
    }

    fn documents_version(&self, py: Python<'_>) -> u64 {
        self.snapshot(py).documents_version()
    }

    fn pools(&self, py: Python<'_>) -> PyResult<Vec<(String, usize)>> {
        self.ask(py, |store| Ok(supply::pools(store).into_iter().map(|(name, size)| (name.into(), size)).collect()))
    }

    fn node_clusters(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        self.ask(py, |store| {
            let annotations = store.nodes().map(|(_, node)| &node.annotations);
            let clusters: BTreeSet<_> =
                annotations.filter_map(|it| it.get(MACHINE_NAMESPACE).zip(it.get(CLUSTER_NAME))).collect();
            Ok(clusters.into_iter().map(|(namespace, name)| (namespace.to_string(), name.to_string())).collect())
        })
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        to_json(self.snapshot(py).summary())
    }

    fn newest_time(&self, py: Python<'_>) -> i64 {
        self.snapshot(py).notes.newest_time
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.ask(py, |store| Ok(load::warnings(store)))
    }

    fn plan(&self, py: Python<'_>, settings: &str) -> PyResult<Plan> {
        let (store, settings) = (self.snapshot(py), parse(settings)?);
        lengthy(py, move || Ok(Plan(plan::decide(store, settings, &Profiles::default()))), || Ok(()))
    }

    fn explain(&self, py: Python<'_>, pod: PodArgument) -> PyResult<String> {
        self.ask(py, |store| to_json(schedule::explain(store, &Profiles::default(), &pod.resolve(store)?)))
    }
}
