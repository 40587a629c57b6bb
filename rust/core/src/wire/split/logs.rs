//! The container logs that `kubectl cluster-info dump` prints between its lists.

use memchr::{memchr, memmem};

use super::window::Window;
use crate::wire::InputError;

pub(super) const LOGS_START: &[u8] = b"==== START logs for ";

/// The last line of a dump by an older kubectl.
pub(super) const FAREWELL: &[u8] = b"Cluster info dumped ";

/// Consumes the log that the window starts with.
pub(super) fn skip_log(window: &mut Window) -> Result<(), InputError> {
    let heading = loop {
        match memchr(b'\n', window.text()) {
            Some(end) => break window.text()[LOGS_START.len()..end].trim_ascii_end(),
            None => read_on(window)?,
        }
    };
    let closing = [b"==== END logs for ", heading].concat();
    loop {
        if let Some(at) = memmem::find(window.text(), &closing) {
            window.skip(at + closing.len());
            return Ok(());
        }
        window.skip(window.text().len().saturating_sub(closing.len()));
        read_on(window)?;
    }
}

fn read_on(window: &mut Window) -> Result<(), InputError> {
    if window.is_last {
        return Err(InputError::new(window.file.as_str(), "the dump ends inside a log; is it truncated?"));
    }
    window.widen()
}
