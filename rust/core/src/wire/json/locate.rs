//! Naming the object and the field at an offset, in a text that may be broken.

use super::{Malformed, string_end};
use crate::wire::error::{InputError, excerpt};
use crate::wire::limits::{MAX_NESTING, MAX_VALUE_BYTES, too_deep};

/// A place in a file, counted from zero.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::wire) struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn after(self, text: &[u8]) -> Self {
        match memchr::memchr_iter(b'\n', text).count() {
            0 => Self { line: self.line, column: self.column + text.len() },
            lines => {
                let column = text.len() - memchr::memrchr(b'\n', text).map_or(0, |last| last + 1);
                Self { line: self.line + lines, column }
            }
        }
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}, column {}", self.line + 1, self.column + 1)
    }
}

/// Says what is wrong with `text`, which stands at `start` in its file.
pub(in crate::wire) fn syntax_error(file: &str, text: &[u8], start: Position, why: Malformed) -> InputError {
    let (at, message) = match why {
        Malformed::TooDeep => (0, too_deep()),
        Malformed::TooLarge => (0, format!("one value is larger than the limit of {} MiB", MAX_VALUE_BYTES >> 20)),
        Malformed::Syntax => first_fault(text),
    };
    let message = format!("{}: {message}", start.after(&text[..at]));
    error_at(file, if at > 0 { &text[..at] } else { text }, at, "", message)
}

/// The fast pass only knows that there is a fault. An ordinary parser finds it, and has words for it.
fn first_fault(text: &[u8]) -> (usize, String) {
    match (serde_json::from_slice::<serde::de::IgnoredAny>(text), str::from_utf8(text)) {
        (Err(error), _) if error.is_eof() => (text.len(), "the JSON ends too early; is it truncated?".to_owned()),
        (Err(error), _) => {
            let lines = text.split_inclusive(|byte| *byte == b'\n').take(error.line().saturating_sub(1));
            let at = lines.map(<[u8]>::len).sum::<usize>() + error.column();
            let words = error.to_string();
            let words = words.rsplit_once(" at line ").map_or(words.as_str(), |(words, _)| words);
            (at.saturating_sub(1).min(text.len()), format!("invalid JSON: {words}"))
        }
        (Ok(_), Err(error)) => (error.valid_up_to(), "the text is not UTF-8".to_owned()),
        (Ok(_), Ok(_)) => (0, "expected an object or a list".to_owned()),
    }
}

/// An error in the value at `offset` of an object. `kind` is used when the object states none.
pub(in crate::wire) fn error_at(file: &str, object: &[u8], offset: usize, kind: &str, message: String) -> InputError {
    let mut walk = Walk::default();
    let mut field = None;
    let mut at = 0;
    while at < object.len() && walk.path.len() <= MAX_NESTING {
        if at >= offset && field.is_none() {
            // A fault in a key belongs to the field that it names.
            if walk.expects_key() && object[at] == b'"' {
                at = walk.step(object, at);
            }
            if walk.item_start.is_some() {
                break;
            }
            field = Some(walk.field());
        } else {
            at = walk.step(object, at);
            if walk.path.is_empty() {
                break;
            }
        }
    }
    if let Some(start) = walk.item_start.filter(|start| field.is_none() && *start <= offset) {
        return error_at(file, &object[start..], offset - start, "", message);
    }
    let field = field.unwrap_or_else(|| walk.field());
    let kind = walk.kind.as_deref().unwrap_or(if kind.is_empty() { "object" } else { kind });
    let object = match (walk.namespace, walk.name) {
        (Some(namespace), Some(name)) if !namespace.is_empty() => Some(format!("{kind} {namespace}/{name}")),
        (_, Some(name)) => Some(format!("{kind} {name}")),
        (_, None) => (kind != "object").then(|| kind.to_owned()),
    };
    InputError { file: file.to_owned(), object, field: Some(field).filter(|field| !field.is_empty()), message }
}

enum Step {
    /// `None` until the key has been read.
    Key(Option<String>),
    Index(usize),
}

#[derive(Default)]
struct Walk {
    path: Vec<Step>,
    /// Where the open item of a list starts. A fault in it is told as that object's.
    item_start: Option<usize>,
    kind: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
}

impl Walk {
    fn expects_key(&self) -> bool {
        matches!(self.path.last(), Some(Step::Key(None)))
    }

    fn is_among_items(&self) -> bool {
        match self.path.as_slice() {
            [Step::Key(Some(key)), Step::Index(_)] => key == "items",
            path => matches!(path, [Step::Index(_)]),
        }
    }

    /// Takes in the token at `at`, and returns where the next may start.
    fn step(&mut self, text: &[u8], at: usize) -> usize {
        if self.is_among_items() {
            self.item_start = (text[at] == b'{').then_some(at);
        }
        match (text[at], self.path.last_mut()) {
            (b'{', _) => self.path.push(Step::Key(None)),
            (b'[', _) => self.path.push(Step::Index(0)),
            (b'}' | b']', _) => drop(self.path.pop()),
            (b',', Some(Step::Key(key))) => *key = None,
            (b',', Some(Step::Index(index))) => *index += 1,
            (b'"', _) => {
                let Some(end) = string_end(text, at) else { return text.len() };
                self.take_string(excerpt(&String::from_utf8_lossy(&text[at + 1..end - 1])));
                return end;
            }
            _ => {}
        }
        at + 1
    }

    fn take_string(&mut self, string: String) {
        let slot = match self.path.as_mut_slice() {
            [.., Step::Key(key @ None)] => key,
            [Step::Key(Some(key))] if key == "kind" => &mut self.kind,
            [Step::Key(Some(outer)), Step::Key(Some(key))] if outer == "metadata" && key == "name" => &mut self.name,
            [Step::Key(Some(outer)), Step::Key(Some(key))] if outer == "metadata" && key == "namespace" => {
                &mut self.namespace
            }
            _ => return,
        };
        *slot = Some(string);
    }

    fn field(&self) -> String {
        let steps = self.path.iter().map(|step| match step {
            Step::Key(None) => String::new(),
            Step::Key(Some(key)) if key.contains('.') => format!("[{key}]"),
            Step::Key(Some(key)) => format!(".{key}"),
            Step::Index(index) => format!("[{index}]"),
        });
        steps.collect::<String>().trim_start_matches('.').to_owned()
    }
}
