//! Cutting JSON between whole objects. A list too long for the window is entered, and cut between its items.

use std::ops::Range;

use super::logs::{FAREWELL, LOGS_START, skip_log};
use super::window::Window;
use super::{Content, Cut, stated_type};
use crate::wire::InputError;
use crate::wire::encoding::UTF8_MARK;
use crate::wire::json::{Indexer, Instructions, Malformed, Position};
use crate::wire::json::{container_length, skip_space, string_end, syntax_error};

#[derive(Default)]
pub(super) struct JsonSplitter {
    instructions: Instructions,
    list: Option<List>,
}

struct List {
    /// What came before the items' bracket: nothing, for a bare array.
    head: Vec<u8>,
    last: Last,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Bracket,
    Item,
    Comma,
}

impl JsonSplitter {
    pub fn next(&mut self, window: &mut Window) -> Result<Cut, InputError> {
        loop {
            window.refill()?;
            let (values, length) = self.whole_values(window.text());
            if !values.is_empty() {
                return Ok(Cut::Piece(Content::Json(window.take(length), values)));
            }
            window.skip(length);
            if window.text().len() < LOGS_START.len() && !window.is_last {
                window.widen()?;
                continue;
            }
            let cut = if self.list.is_some() { self.go_on_in_list(window)? } else { self.go_on_at_top(window)? };
            if let Some(cut) = cut {
                return Ok(cut);
            }
        }
    }

    /// The containers that `text` starts with, and where something else follows.
    fn whole_values(&mut self, text: &[u8]) -> (Vec<Range<usize>>, usize) {
        let (mut values, mut at) = (Vec::new(), 0);
        loop {
            at = skip_space(text, at);
            let mut outside_lists = Last::Bracket;
            let last = self.list.as_mut().map_or(&mut outside_lists, |list| &mut list.last);
            match (text.get(at), *last) {
                (Some(b','), Last::Item) => (at, *last) = (at + 1, Last::Comma),
                (Some(b'{' | b'['), Last::Bracket | Last::Comma) => {
                    let Some(length) = container_length(self.instructions, &text[at..]) else { break };
                    values.push(at..at + length);
                    (at, *last) = (at + length, Last::Item);
                }
                _ => break,
            }
        }
        (values, at)
    }

    fn go_on_at_top(&mut self, window: &mut Window) -> Result<Option<Cut>, InputError> {
        let text = window.text();
        match text {
            [] => return Ok(Some(Cut::End)),
            [b'{' | b'[', ..] if !window.is_full() => window.widen()?,
            [b'{' | b'[', ..] => match self.items_bracket(text) {
                Some(at) => return self.enter_list(window, at).map(Some),
                None => widen_for_value(window)?,
            },
            [b'-', b'-', b'-', ..] | [b'#', ..] => return Ok(Some(Cut::RestIsYaml)),
            _ if text.starts_with(UTF8_MARK) => window.skip(UTF8_MARK.len()),
            _ if text.starts_with(FAREWELL) => match memchr::memchr(b'\n', text) {
                None if !window.is_last => window.widen()?,
                end => window.skip(end.unwrap_or(text.len())),
            },
            _ if text.starts_with(LOGS_START) => skip_log(window)?,
            _ => return Err(window.error("invalid JSON: expected another object, or the end of the file")),
        }
        Ok(None)
    }

    fn go_on_in_list(&mut self, window: &mut Window) -> Result<Option<Cut>, InputError> {
        let Some(list) = &mut self.list else { return Ok(None) };
        match (window.text(), list.last) {
            ([], _) => return Err(window.error("the JSON ends too early; is it truncated?")),
            ([b']', ..], Last::Bracket | Last::Item) => return self.leave_list(window).map(Some),
            (_, Last::Item) => return Err(window.error("invalid JSON: expected `,` or `]`")),
            ([b'{' | b'[', ..], _) => widen_for_value(window)?,
            ([b'n', b'u', b'l', b'l', ..], _) => {
                list.last = Last::Item;
                window.skip(4);
            }
            _ => return Err(window.error("expected a Kubernetes object")),
        }
        Ok(None)
    }

    /// Where the items open, in a list whose end is out of sight.
    fn items_bracket(&self, text: &[u8]) -> Option<usize> {
        if text[0] == b'[' {
            return Some(0);
        }
        let (mut at, mut last_string) = (1, 0..0);
        loop {
            at = match text.get(at)? {
                b'[' if text[last_string.clone()] == *b"\"items\"" => return Some(at),
                b'{' | b'[' => at + container_length(self.instructions, &text[at..])?,
                b'"' => {
                    last_string = at..string_end(text, at)?;
                    last_string.end
                }
                _ => at + 1,
            };
        }
    }

    fn enter_list(&mut self, window: &mut Window, bracket: usize) -> Result<Cut, InputError> {
        let head = window.text()[..bracket].to_vec();
        let closed = [head.as_slice(), if head.is_empty() { b"[]".as_slice() } else { b"[]}" }].concat();
        check(window, &closed, window.start)?;
        window.skip(bracket + 1);
        let listed = (!head.is_empty()).then(|| stated_type(&closed));
        self.list = Some(List { head, last: Last::Bracket });
        Ok(Cut::ListStart(listed))
    }

    fn leave_list(&mut self, window: &mut Window) -> Result<Cut, InputError> {
        // Stands in for all that came before, so that the rest can be checked as an object.
        const STAND_IN: &[u8] = b"{\"items\":0";
        let List { head, last } = self.list.take().expect("the caller is in a list");
        let items: &[u8] = if last == Last::Bracket { b"[]" } else { b"[null]" };
        window.skip(1);
        if head.is_empty() {
            return Ok(Cut::Piece(Content::ListEnd(items.to_vec())));
        }
        let rest = loop {
            let mut rest = [STAND_IN, window.text()].concat();
            match container_length(self.instructions, &rest) {
                None if !window.is_last => window.widen()?,
                length => {
                    rest.truncate(length.unwrap_or(rest.len()));
                    break rest;
                }
            }
        };
        let start = Position { column: window.start.column.saturating_sub(STAND_IN.len()), ..window.start };
        check(window, &rest, start)?;
        let tail = &rest[STAND_IN.len()..];
        window.skip(tail.len());
        Ok(Cut::Piece(Content::ListEnd([&head, items, tail].concat())))
    }
}

fn check(window: &Window, text: &[u8], start: Position) -> Result<(), InputError> {
    Indexer::default().index(text).map(drop).map_err(|why| syntax_error(&window.file, text, start, why))
}

/// Reads on to the end of the value that the window starts with, unless it cannot have one.
fn widen_for_value(window: &mut Window) -> Result<(), InputError> {
    if window.is_full() {
        // One lost quote would otherwise make the rest of the file look like a single value.
        let is_merely_cut_off = || {
            serde_json::from_slice::<serde::de::IgnoredAny>(without_number(window.text()))
                .is_err_and(|error| error.is_eof())
        };
        if Indexer::default().index(window.text()).is_err_and(|why| why == Malformed::TooDeep) {
            return Err(window.malformed(Malformed::TooDeep));
        }
        if window.is_last || !is_merely_cut_off() {
            return Err(window.malformed(Malformed::Syntax));
        }
    }
    window.widen()
}

/// The parser calls a number that stops after its sign or point invalid, where it is only cut off.
fn without_number(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !b"0123456789+-.eE".contains(byte)).map_or(0, |last| last + 1)]
}
