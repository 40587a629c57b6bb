//! Undoing compression and UTF-16, which are told by content and not by name.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub(super) type Stream<'a> = Box<dyn Read + Send + 'a>;

pub(super) const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// The text of a stream in UTF-8, without a byte order mark.
pub(super) fn as_utf8<'a>(stream: impl Read + Send + 'a) -> io::Result<Stream<'a>> {
    let mut stream: Stream = Box::new(stream);
    let mut start = first_bytes(&mut stream)?;
    if start.starts_with(b"\x1f\x8b") {
        stream = Box::new(MultiGzDecoder::new(Cursor::new(start).chain(stream)));
        start = first_bytes(&mut stream)?;
    }
    // The decoder goes by the byte order mark, so UTF-16 without one is given it.
    let missing_mark: &[u8] = match start.as_slice() {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => b"",
        [1..=0x7f, 0, 1..=0x7f, 0] => b"\xff\xfe",
        [0, 1..=0x7f, 0, 1..=0x7f] => b"\xfe\xff",
        _ => {
            let start = start.strip_prefix(UTF8_MARK).unwrap_or(&start).to_vec();
            return Ok(Box::new(Cursor::new(start).chain(stream)));
        }
    };
    let marked = missing_mark.chain(Cursor::new(start)).chain(stream);
    Ok(Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(marked)))
}

fn first_bytes(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(4).read_to_end(&mut start)?;
    Ok(start)
}
