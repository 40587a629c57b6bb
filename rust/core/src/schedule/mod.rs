//! Choosing among the nodes that pass the filters.

mod explain;
mod first_fit;

pub use explain::{Verdict, explain};
pub use first_fit::{Cursor, FirstFit, is_entangled};
