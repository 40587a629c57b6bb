//! Bounds on the input, far above what real clusters reach.

/// Levels of objects and arrays inside one object.
pub const MAX_NESTING: usize = 200;

/// Bytes of one object, or of a list that cannot be read item by item.
pub const MAX_VALUE_BYTES: usize = 1 << 30;

/// Bytes that YAML aliases may add to any text, on top of [`MAX_ALIAS_RATIO`] times its own size.
pub const MAX_ALIAS_BYTES: usize = 16 << 20;
pub const MAX_ALIAS_RATIO: usize = 50;

/// Pods that one manifest stands for, and that all of them do.
pub const MAX_REPLICAS: i32 = 1_000_000;

pub(super) fn too_deep() -> String {
    format!("nested more than {MAX_NESTING} levels deep, which is the limit")
}
