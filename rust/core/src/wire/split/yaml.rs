//! Cutting YAML between documents, and a long list between its items, by the look of its lines.
//!
//! Whatever continues a value is indented more deeply than the item that it belongs to, so a line that starts like
//! a document or an item is one.

use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::logs::{LOGS_START, skip_log};
use super::window::{Excerpt, Window};
use super::{Content, Cut, stated_type};
use crate::wire::InputError;
use crate::wire::json::{Position, is_space};
use crate::wire::yaml::{Anchors, convert};

#[derive(Default)]
pub(super) struct YamlSplitter {
    list: Option<List>,
    /// Those of the current list, for its later pieces to refer to.
    anchors: Anchors,
}

struct List {
    /// All before its items, with a `null` in place of them. `None` for a bare sequence.
    head: Option<Vec<u8>>,
    layout: Layout,
}

#[derive(Clone, Copy)]
enum Layout {
    /// Each item starts with a dash that is indented this far.
    Block(usize),
    /// As `kubectl get -o kyaml` prints it.
    Flow,
}

impl YamlSplitter {
    pub fn next(&mut self, window: &mut Window) -> Result<Cut, InputError> {
        window.refill()?;
        loop {
            let cut = if self.list.is_some() { self.cut_items(window)? } else { self.cut_documents(window)? };
            match cut {
                Some(cut) => return Ok(cut),
                None => window.widen()?,
            }
        }
    }

    fn cut_documents(&mut self, window: &mut Window) -> Result<Option<Cut>, InputError> {
        while window.text().starts_with(LOGS_START) {
            skip_log(window)?;
            window.refill()?;
        }
        let text = whole_lines(window);
        let first_log = memmem::find_iter(text, LOGS_START).find(|at| *at > 0 && text[at - 1] == b'\n');
        let last_marker = || memmem::rfind_iter(text, b"\n---").map(|at| at + 1).find(|at| starts_document(text, *at));
        match first_log.or(window.is_last.then_some(text.len())).or_else(last_marker) {
            Some(0) => Ok(Some(Cut::End)),
            Some(length) => Ok(Some(Cut::Piece(Content::Yaml(window.take(length))))),
            None if window.is_full() => self.enter_list(window),
            None => Ok(None),
        }
    }

    fn enter_list(&mut self, window: &mut Window) -> Result<Option<Cut>, InputError> {
        let Some((list, first_item)) = find_list(whole_lines(window)) else { return Ok(None) };
        self.anchors = Anchors::default();
        let closing: &[u8] = if matches!(list.layout, Layout::Flow) { b"]}" } else { b"" };
        let envelope = list.head.as_ref().map(|head| self.envelope(window, head, closing, window.start)).transpose()?;
        window.skip(first_item);
        self.list = Some(list);
        Ok(Some(Cut::ListStart(envelope.map(|envelope| stated_type(&envelope)))))
    }

    fn cut_items(&mut self, window: &mut Window) -> Result<Option<Cut>, InputError> {
        let Some(List { layout, .. }) = self.list else { return Ok(None) };
        let text = whole_lines(window);
        let (last_item, end) = match layout {
            Layout::Block(indent) => block_items(text, indent),
            Layout::Flow => flow_items(text),
        };
        let end = end.or(window.is_last.then_some(text.len()));
        let items = match (end.unwrap_or(last_item), layout) {
            (0, _) if end.is_some() => return self.leave_list(window),
            (0, _) => return Ok(None),
            (length, Layout::Block(_)) => window.take(length),
            (length, Layout::Flow) => {
                let items = window.take(length);
                Excerpt::new([b"[", items.text(), b"]"].concat(), items.start)
            }
        };
        if self.anchors.is_empty() && !may_define_anchor(items.text()) {
            return Ok(Some(Cut::Piece(Content::Yaml(items))));
        }
        // Pieces that share anchors cannot be converted side by side.
        let documents = convert(&window.file, items.text(), items.start, Some(&mut self.anchors))?;
        Ok(Some(Cut::Piece(Content::Converted(documents))))
    }

    fn leave_list(&mut self, window: &mut Window) -> Result<Option<Cut>, InputError> {
        let text = whole_lines(window);
        let next = lines(text).find(|(at, line)| starts_document(text, *at) || line.starts_with(LOGS_START));
        let Some(length) = next.map(|(at, _)| at).or(window.is_last.then_some(text.len())) else { return Ok(None) };
        let tail = &text[..length];
        let envelope = match self.list.take().and_then(|list| list.head) {
            Some(head) => {
                let line = window.start.line.saturating_sub(memchr_iter(b'\n', &head).count());
                self.envelope(window, &head, tail, Position { line, column: 0 })?
            }
            None if lines(tail).all(|(_, line)| is_blank(line) || line.starts_with(b"...")) => b"[null]".to_vec(),
            None => return Err(window.error("invalid YAML: expected another item of the list")),
        };
        window.skip(length);
        Ok(Some(Cut::Piece(Content::ListEnd(envelope))))
    }

    /// The list as JSON, without its items.
    fn envelope(&mut self, window: &Window, head: &[u8], tail: &[u8], start: Position) -> Result<Vec<u8>, InputError> {
        let text = [head, tail].concat();
        let mut documents = convert(&window.file, &text, start, Some(&mut self.anchors))?;
        match documents.pop() {
            Some(envelope) if documents.is_empty() => Ok(envelope),
            _ => Err(window.error("documents must be separated by `---`")),
        }
    }
}

/// The list that a document is or holds, and where its first item starts.
fn find_list(text: &[u8]) -> Option<(List, usize)> {
    let mut significant = lines(text).filter(|(_, line)| !is_blank(line) && line.trim_ascii_end() != b"---").peekable();
    let mut head = None;
    let opening = significant.peek()?.1;
    if opening.trim_ascii_end() == b"{" {
        let (at, line) = significant.find(|(_, line)| line.trim_ascii_end() == b"  items: [{")?;
        let first_item = at + line.trim_ascii_end().len() - 1;
        return Some((List { head: Some([&text[..first_item], b"null"].concat()), layout: Layout::Flow }, first_item));
    }
    if item_indent(opening).is_none() {
        let (at, _) = significant.find(|(_, line)| line.trim_ascii_end() == b"items:")?;
        head = Some([&text[..at], b"items: [null]\n"].concat());
    }
    let (first_item, line) = significant.next()?;
    Some((List { head, layout: Layout::Block(item_indent(line)?) }, first_item))
}

/// Where the last item in sight starts, and where the list ends if it does.
fn block_items(text: &[u8], indent: usize) -> (usize, Option<usize>) {
    let mut last_item = 0;
    for (at, line) in lines(text).filter(|(_, line)| line.get(indent) != Some(&b' ') || line[0] != b' ') {
        if item_indent(line) == Some(indent) {
            last_item = at;
        } else if !is_space(line[0]) && !is_blank(line) {
            return (last_item, Some(at));
        }
    }
    (last_item, None)
}

/// As [`block_items`].
fn flow_items(text: &[u8]) -> (usize, Option<usize>) {
    const ITEM_END: usize = "\n  }".len();
    let end = if text.starts_with(b"]") { Some(0) } else { memmem::find(text, b"\n  }]").map(|at| at + ITEM_END) };
    (memmem::rfind(text, b"\n  }, {").map_or(0, |at| at + ITEM_END + ", ".len()), end)
}

fn whole_lines<'a>(window: &'a Window) -> &'a [u8] {
    let text = window.text();
    if window.is_last { text } else { &text[..memrchr(b'\n', text).map_or(0, |last| last + 1)] }
}

/// Each line, with its end, and its offset.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (at, Some(&text[at..]).filter(|rest| !rest.is_empty())?);
        at += memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
        Some((start, &text[start..at]))
    })
}

fn is_blank(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [] | [b'#', ..])
}

fn item_indent(line: &[u8]) -> Option<usize> {
    let indent = line.iter().take_while(|byte| **byte == b' ').count();
    matches!(line[indent..], [b'-'] | [b'-', b' ' | b'\t' | b'\r' | b'\n', ..]).then_some(indent)
}

/// Whether the line at `at` is a `---` that no directive belongs to.
fn starts_document(text: &[u8], at: usize) -> bool {
    let previous_line = || memrchr(b'\n', &text[..at.saturating_sub(1)]).map_or(0, |end| end + 1);
    text[at..].strip_prefix(b"---").is_some_and(|rest| rest.first().is_none_or(|byte| is_space(*byte)))
        && text[previous_line()] != b'%'
}

fn may_define_anchor(text: &[u8]) -> bool {
    memchr_iter(b'&', text).any(|at| {
        let starts_node = at == 0 || is_space(text[at - 1]) || b"[{,".contains(&text[at - 1]);
        starts_node && text.get(at + 1).is_some_and(|next| !is_space(*next) && !b"&>".contains(next))
    })
}
