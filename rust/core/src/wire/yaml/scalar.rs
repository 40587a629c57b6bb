//! The JSON for a YAML scalar.

use granit_parser::{ScalarStyle, Tag};

pub(super) fn write_scalar(json: &mut Vec<u8>, text: &str, style: &ScalarStyle, tag: Option<&Tag>) {
    let is_typed = match tag.and_then(Tag::core_suffix) {
        Some(core_type) => matches!(core_type, "int" | "float" | "bool" | "null"),
        None => matches!(style, ScalarStyle::Plain { .. }),
    };
    match text {
        _ if !is_typed => write_string(json, text),
        "" | "~" | "null" | "Null" | "NULL" => json.extend_from_slice(b"null"),
        "true" | "True" | "TRUE" => json.extend_from_slice(b"true"),
        "false" | "False" | "FALSE" => json.extend_from_slice(b"false"),
        _ => match number(text) {
            Some(number) => json.extend_from_slice(number.to_string().as_bytes()),
            None => write_string(json, text),
        },
    }
}

pub(super) fn write_string(json: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(json, text).expect("a vector takes any bytes");
}

/// As Kubernetes tools write them: `0644` is octal and `1e+09` a number, but `1e9` is a string, as a hash may well be.
fn number(text: &str) -> Option<serde_json::Number> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    if unsigned.contains(['.', '+', '-']) {
        return serde_json::Number::from_f64(text.parse().ok()?);
    }
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (&unsigned[2..], 16),
        [b'0', b'o', ..] => (&unsigned[2..], 8),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    if !digits.chars().all(|digit| digit.is_digit(radix) || digit == '_') {
        return None;
    }
    let size = i64::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    Some(if text.starts_with('-') { -size } else { size }.into())
}
