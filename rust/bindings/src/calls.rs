//! Calling into the engine without the GIL, and turning its failures into exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

create_exception!(kscale._core, InputError, PyException);
create_exception!(kscale._core, EngineError, PyException);

/// How often a long call looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// The hook is this extension's own: other extensions have their own copy of the standard library.
pub fn report_panics_as_errors() {
    std::panic::set_hook(Box::new(|info| *locked(&LAST_PANIC) = info.to_string().replace('\n', " ")));
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn input_error(error: impl ToString) -> PyErr {
    InputError::new_err(error.to_string())
}

/// For what the package itself wrote, so a failure is no fault of the user's.
pub fn parse<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| EngineError::new_err(format!("unreadable settings: {error}")))
}

pub fn to_json(value: impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(&value).map_err(|error| EngineError::new_err(error.to_string()))
}

fn guarded<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(EngineError::new_err(locked(&LAST_PANIC).clone())))
}

/// For work of a few milliseconds.
pub fn brief<T: Send>(py: Python<'_>, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    py.detach(|| guarded(work))
}

/// Runs the work on another thread, while this one handles signals and calls `tick`. If either raises, the work is
/// left to end by itself, so it must change nothing that Python can see.
pub fn lengthy<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> PyResult<T> + Send + 'static,
    mut tick: impl FnMut() -> PyResult<()>,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    std::thread::Builder::new().name("kscale".into()).spawn(move || drop(sender.send(guarded(work))))?;
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL)) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) => py.check_signals().and_then(|()| tick())?,
            Err(RecvTimeoutError::Disconnected) => return Err(EngineError::new_err("the engine's thread ended")),
        }
    }
}

/// As [`lengthy`], for work that stops early once its flag is set.
pub fn cancellable<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&AtomicBool) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let cancelled = Arc::new(AtomicBool::new(false));
    let shared = Arc::clone(&cancelled);
    lengthy(py, move || work(&shared), || Ok(())).inspect_err(|_| cancelled.store(true, Ordering::Relaxed))
}
