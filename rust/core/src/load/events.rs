//! Keeping a store up to date from a watch.

use super::{InputError, Intake};
use crate::store::Store;
use crate::wire::{Decoder, Item};

/// Lives as long as the watch, so that new pods share their parts with earlier ones.
#[derive(Default)]
pub struct Events {
    decoder: Decoder,
}

impl Events {
    /// Applies a JSON array of `{"type": …, "object": …}`: all of it, or on an error none.
    pub fn apply(&mut self, store: &mut Store, json: &[u8]) -> Result<(), InputError> {
        let batch = self.decoder.events(json)?;
        // Only manifests can still be refused after decoding, and a snapshot makes later writes copy.
        let before = batch.items.iter().any(|item| matches!(item, Item::Manifest(_))).then(|| store.clone());
        let mut intake = Intake::default();
        intake.add(store, batch);
        let result = intake.finish(store);
        if let (Err(_), Some(before)) = (&result, before) {
            *store = before;
        }
        result
    }
}
