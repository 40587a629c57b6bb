//! A bounded view of a stream.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use crate::model::Text;
use crate::wire::InputError;
use crate::wire::encoding::Stream;
use crate::wire::json::{Malformed, Position, syntax_error};
use crate::wire::limits::MAX_VALUE_BYTES;
use crate::wire::source::unreadable;

/// Part of a file, in a buffer that can be used again afterwards.
pub(in crate::wire) struct Excerpt {
    pub buffer: Vec<u8>,
    range: Range<usize>,
    pub start: Position,
}

impl Excerpt {
    pub(super) fn new(buffer: Vec<u8>, start: Position) -> Self {
        Self { range: 0..buffer.len(), buffer, start }
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

pub(super) struct Window<'a> {
    pub file: Text,
    stream: Stream<'a>,
    /// How much is read at a time. The window grows beyond it only for a value that is larger.
    size: usize,
    buffer: Vec<u8>,
    /// What has been read and not yet consumed.
    unread: Range<usize>,
    pub start: Position,
    /// Nothing follows the text.
    pub is_last: bool,
}

impl<'a> Window<'a> {
    pub fn new(file: Text, stream: Stream<'a>, size: usize) -> Self {
        Self { file, stream, size, buffer: Vec::new(), unread: 0..0, start: Position::default(), is_last: false }
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    /// Whether it holds all that it normally does.
    pub fn is_full(&self) -> bool {
        self.is_last || self.unread.len() >= self.size
    }

    /// Reads on if little is left.
    pub fn refill(&mut self) -> Result<(), InputError> {
        if self.unread.len() <= self.size / 2 { self.read_up_to(self.size) } else { Ok(()) }
    }

    /// Reads on, because the text is too short to go by.
    pub fn widen(&mut self) -> Result<(), InputError> {
        match self.unread.len() {
            MAX_VALUE_BYTES.. => Err(self.malformed(Malformed::TooLarge)),
            length if length < self.size => self.read_up_to(self.size),
            length => self.read_up_to(2 * length),
        }
    }

    pub fn read_up_to(&mut self, length: usize) -> Result<(), InputError> {
        if self.is_last {
            return Ok(());
        }
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        while self.unread.end < length && !self.is_last {
            if self.buffer.len() == self.unread.end {
                // Step by step, so that a small file does not pay for clearing a large buffer.
                self.buffer.resize((4 * self.unread.end).max(16 << 10).min(length), 0);
            }
            let end = length.min(self.buffer.len());
            match self.stream.read(&mut self.buffer[self.unread.end..end]) {
                Ok(0) => self.is_last = true,
                Ok(count) => self.unread.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(unreadable(&self.file, &error)),
            }
        }
        Ok(())
    }

    pub fn skip(&mut self, length: usize) {
        self.start = self.start.after(&self.text()[..length]);
        self.unread.start += length;
    }

    /// Goes on in a buffer that the calling thread has just used, and so has in its cache.
    pub fn move_to(&mut self, mut buffer: Vec<u8>) {
        if buffer.len() >= self.buffer.len() && buffer.len() <= 2 * self.size {
            buffer[..self.unread.len()].copy_from_slice(self.text());
            (self.buffer, self.unread) = (buffer, 0..self.unread.len());
        }
    }

    /// Hands over the first `length` bytes. Only the rest is copied.
    pub fn take(&mut self, length: usize) -> Excerpt {
        let (range, start) = (self.unread.start..self.unread.start + length, self.start);
        self.skip(length);
        let rest = self.text().to_vec();
        self.unread = 0..rest.len();
        Excerpt { buffer: std::mem::replace(&mut self.buffer, rest), range, start }
    }

    pub fn error(&self, message: &str) -> InputError {
        InputError::new(self.file.as_str(), format!("{}: {message}", self.start))
    }

    pub fn malformed(&self, why: Malformed) -> InputError {
        syntax_error(&self.file, self.text(), self.start, why)
    }
}
