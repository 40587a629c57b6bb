//! Moving about in an indexed text.

use std::borrow::Cow;

use super::index::Json;
use crate::wire::error::{Decoded, Fault};

/// A JSON value, or the absence of one. Kubernetes makes no difference between absent and `null`, nor does this.
#[derive(Clone, Copy)]
pub(in crate::wire) struct Value<'a> {
    json: &'a Json<'a>,
    /// For an absent value, both are the start of the object that lacks it.
    start: u32,
    end: u32,
    /// Its number, if it is a container.
    number: u32,
}

/// Binds a variable to each named field of an object, in one pass. Of a repeated key, the last value counts.
macro_rules! fields {
    ($object:expr => $($variable:ident: $key:expr),+ $(,)?) => {
        let object = $object;
        $(let mut $variable = object.absent();)+
        for (key, value) in object.members()? {
            match &*key.as_key() {
                $(key if key == $key.as_bytes() => $variable = value,)+
                _ => {}
            }
        }
    };
}
pub(in crate::wire) use fields;

impl<'a> Json<'a> {
    pub fn root(&'a self) -> Value<'a> {
        Value { json: self, start: 0, end: self.text.len() as u32, number: 0 }
    }

    /// The tokens among the 57 or more bytes that start at `from`.
    #[inline(always)]
    fn tokens_from(&self, from: usize) -> u64 {
        let bytes = self.tokens[from / 8..from / 8 + 8].try_into().expect("eight bytes were taken");
        u64::from_le_bytes(bytes) >> (from % 8)
    }
}

/// A run of tokens. One load mostly yields a whole member: both quotes of its key, and both ends of its value.
struct Tokens<'a> {
    json: &'a Json<'a>,
    from: usize,
    bits: u64,
}

impl<'a> Tokens<'a> {
    #[inline(always)]
    fn new(json: &'a Json<'a>, from: usize) -> Self {
        Self { json, from, bits: json.tokens_from(from) }
    }

    /// Inside a container there always is another.
    #[inline(always)]
    fn next(&mut self) -> usize {
        while self.bits == 0 {
            *self = Self::new(self.json, (self.from | 7) + 57);
        }
        let at = self.from + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        at
    }
}

impl<'a> Value<'a> {
    /// Its text: empty when it is absent or `null`.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        &self.json.text.as_bytes()[self.start as usize..self.end as usize]
    }

    #[inline]
    pub fn source(self) -> &'a str {
        &self.json.text[self.start as usize..self.end as usize]
    }

    pub fn offset(self) -> usize {
        self.start as usize
    }

    #[inline]
    pub fn exists(self) -> bool {
        self.start != self.end
    }

    /// A field that this object lacks.
    #[inline]
    pub fn absent(self) -> Self {
        Self { end: self.start, ..self }
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn is_object(self) -> bool {
        self.raw().first() == Some(&b'{')
    }

    pub fn is_array(self) -> bool {
        self.raw().first() == Some(&b'[')
    }

    pub fn is_string(self) -> bool {
        self.raw().first() == Some(&b'"')
    }

    /// The keys and values of an object; none if it is absent.
    #[inline]
    pub fn members(self) -> Decoded<Members<'a>> {
        Ok(Members(self.enter(b'{', "an object")?))
    }

    /// The elements of an array; none if it is absent.
    #[inline]
    pub fn items(self) -> Decoded<Items<'a>> {
        self.enter(b'[', "a list")
    }

    #[inline]
    fn enter(self, bracket: u8, expected: &str) -> Decoded<Items<'a>> {
        let end = match self.raw() {
            [first, ..] if *first == bracket => self.end - 1,
            // Some support bundles write every null as this string.
            [] | b"\"null\"" => 0,
            _ => return Err(self.mistyped(expected)),
        };
        Ok(Items { json: self.json, at: self.start + 1, end, number: self.number + 1 })
    }

    pub fn get(self, wanted: &str) -> Decoded<Self> {
        let found = self.members()?.filter(|(key, _)| *key.as_key() == *wanted.as_bytes()).last();
        Ok(found.map_or(self.absent(), |(_, value)| value))
    }

    /// The value at a path of keys, in an object of unknown shape: absent where the shape differs.
    pub fn find(self, path: &[&str]) -> Self {
        path.iter().fold(self, |value, key| {
            if value.is_object() { value.get(key).ok() } else { None }.unwrap_or(value.absent())
        })
    }

    /// Each element of an array, decoded.
    pub fn list<T>(self, mut decode: impl FnMut(Self) -> Decoded<T>) -> Decoded<Vec<T>> {
        // Counted first, since many such lists are kept, and spare capacity would be kept with them.
        let mut list = Vec::with_capacity(self.items()?.count());
        for item in self.items()? {
            list.push(decode(item)?);
        }
        Ok(list)
    }

    pub fn optional<T>(self, decode: impl FnOnce(Self) -> Decoded<T>) -> Decoded<Option<T>> {
        self.exists().then(|| decode(self)).transpose()
    }

    /// A string, for comparing with a name that needs no escapes.
    #[inline(always)]
    pub fn as_key(self) -> Cow<'a, [u8]> {
        let inner = &self.json.text.as_bytes()[self.start as usize + 1..self.end as usize - 1];
        if self.json.has_optional_escapes && inner.contains(&b'\\') { self.unescaped_key() } else { inner.into() }
    }

    #[cold]
    fn unescaped_key(self) -> Cow<'a, [u8]> {
        self.string().unwrap_or_default().into_owned().into_bytes().into()
    }

    #[cold]
    pub fn fault(self, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { at: self.offset(), message: message.into() })
    }
}

pub(in crate::wire) struct Items<'a> {
    json: &'a Json<'a>,
    at: u32,
    /// The offset of the closing bracket.
    end: u32,
    /// The number of the next container.
    number: u32,
}

impl<'a> Items<'a> {
    /// The first token of the next element, and those after it.
    #[inline(always)]
    fn next_start(&self) -> Option<(usize, Tokens<'a>)> {
        if self.at >= self.end {
            return None;
        }
        let mut tokens = Tokens::new(self.json, self.at as usize);
        let start = tokens.next();
        (start < self.end as usize).then_some((start, tokens))
    }

    #[inline(always)]
    fn take_value(&mut self, start: usize, mut rest: Tokens) -> Value<'a> {
        let Self { json, number, .. } = *self;
        let first = json.text.as_bytes()[start];
        // Tests in the order of frequency beat the jump table that a `match` becomes.
        let end = if first == b'"' {
            rest.next() + 1
        } else if first | 0x20 == b'{' {
            let span = json.spans[number as usize];
            self.number = span.next;
            span.end as usize
        } else {
            start + literal_length(&json.text.as_bytes()[start..])
        };
        self.at = end as u32;
        Value { json, start: start as u32, end: if first == b'n' { start } else { end } as u32, number }
    }
}

#[inline(always)]
fn literal_length(text: &[u8]) -> usize {
    match text[0] {
        b'n' | b't' => 4,
        b'f' => 5,
        _ => text.iter().take_while(|byte| is_in_number(**byte)).count(),
    }
}

fn is_in_number(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')
}

impl<'a> Iterator for Items<'a> {
    type Item = Value<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Value<'a>> {
        let (start, rest) = self.next_start()?;
        Some(self.take_value(start, rest))
    }
}

pub(in crate::wire) struct Members<'a>(Items<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (Value<'a>, Value<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let json = self.0.json;
        let (start, mut rest) = self.0.next_start()?;
        let end = rest.next() + 1;
        let key = Value { json, start: start as u32, end: end as u32, number: 0 };
        Some((key, self.0.take_value(rest.next(), rest)))
    }
}
