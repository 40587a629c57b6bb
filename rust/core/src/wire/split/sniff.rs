//! Telling from its first bytes what a file is.

use memchr::memmem;

use crate::wire::json::{Indexer, Instructions, container_length, is_space, skip_space};

/// As much of a file as these questions need.
pub(super) const SNIFFED_BYTES: usize = 16 << 10;

pub(super) fn is_data_extension(extension: &str) -> bool {
    matches!(extension, "json" | "jsonl" | "ndjson") || is_yaml_extension(extension)
}

fn is_yaml_extension(extension: &str) -> bool {
    matches!(extension, "yaml" | "yml" | "kyaml")
}

/// YAML can start with a bracket too, but its keys seldom have quotes.
pub(super) fn is_json(start: &[u8], extension: &str) -> bool {
    let start = &start[skip_space(start, 0)..];
    if !matches!(start.first(), Some(b'{' | b'[')) {
        return false;
    }
    let first_key = start.iter().find(|byte| !is_space(**byte) && !b"{[".contains(byte));
    let has_quoted_keys = matches!(first_key, None | Some(b'"' | b'}' | b']'));
    let is_only_yaml = || {
        container_length(Instructions::default(), start)
            .is_some_and(|end| Indexer::default().index(&start[..end]).is_err())
    };
    has_quoted_keys && !(is_yaml_extension(extension) && is_only_yaml())
}

pub(super) fn mentions_objects(start: &[u8]) -> bool {
    ["apiVersion", "selfLink", "creationTimestamp"].iter().any(|word| memmem::find(start, word.as_bytes()).is_some())
}

/// For a file whose name says nothing: whether it opens as objects do, and not as a log or a note that quotes some.
pub(super) fn opens_with_objects(start: &[u8]) -> bool {
    const OPENINGS: [&str; 8] = ["{", "[", "---", "- ", "apiVersion:", "kind:", "items:", "metadata:"];
    let mut lines = start.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#")).unwrap_or_default();
    OPENINGS.iter().any(|opening| first.starts_with(opening.as_bytes())) && mentions_objects(start)
}

/// What to do about a file that is not text.
pub(super) fn binary_advice(start: &[u8]) -> Option<&'static str> {
    if start.get(257..262) == Some(b"ustar") || start.starts_with(b"PK\x03\x04") {
        Some("is an archive; unpack it, and give the folder")
    } else if [b"\x28\xb5\x2f\xfd".as_slice(), b"\xfd7zXZ", b"BZh9"].iter().any(|magic| start.starts_with(magic)) {
        Some("is compressed with something other than gzip; decompress it first")
    } else {
        start[..start.len().min(64)].contains(&0).then_some("is neither JSON nor YAML")
    }
}
