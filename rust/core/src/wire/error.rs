//! What is wrong with the input, and where.

use std::fmt;

/// Shown as one line: the file, then the object and the field where they are known, then the fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    pub file: String,
    /// Such as `Pod shop/web-0`.
    pub object: Option<String>,
    /// Such as `spec.containers[0].resources.requests.cpu`.
    pub field: Option<String>,
    pub message: String,
}

impl InputError {
    pub fn new(file: impl Into<String>, message: impl Into<String>) -> Self {
        Self { file: file.into(), object: None, field: None, message: message.into() }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [Some(&self.file), self.object.as_ref(), self.field.as_ref(), Some(&self.message)];
        let parts: Vec<&str> = parts.into_iter().flatten().map(String::as_str).filter(|p| !p.is_empty()).collect();
        // Names come from the input, and must not break the line or steer a terminal.
        f.write_str(&parts.join(": ").replace(char::is_control, " "))
    }
}

impl std::error::Error for InputError {}

/// A fault at an offset of the JSON being read. Its object and field are worked out only when it is reported.
#[derive(Debug)]
pub(super) struct Fault {
    pub at: usize,
    pub message: String,
}

pub(super) type Decoded<T> = Result<T, Box<Fault>>;

/// The start of a text from the input, for a message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 100;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
