//! The engine of kscale. Each module uses only those listed before it.

pub mod model;

pub mod threads;

pub mod store;
