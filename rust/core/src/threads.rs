//! The worker threads.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The pool, with the process that started it.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

/// One thread a core, or `KSCALE_THREADS`. A forked child gets a pool of its own.
pub fn pool() -> Arc<ThreadPool> {
    let process = std::process::id();
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match slot.take() {
        Some((owner, pool)) if owner == process => *slot = Some((owner, pool)),
        // The parent's threads do not exist here, and dropping their pool would wait on their locks.
        inherited => std::mem::forget(inherited),
    }
    Arc::clone(&slot.get_or_insert_with(|| (process, Arc::new(start()))).1)
}

fn start() -> ThreadPool {
    let wanted = std::env::var("KSCALE_THREADS").ok().and_then(|count| count.parse().ok());
    ThreadPoolBuilder::new()
        .num_threads(wanted.unwrap_or(0))
        .thread_name(|index| format!("kscale-{index}"))
        .build()
        .expect("the system allows a thread to be started")
}
