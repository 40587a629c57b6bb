//! Names for the nodes that do not exist yet.

use smol_str::format_smolstr;

use crate::model::{Map, Set, Text};
use crate::store::Store;

/// Gives names like `workers-new-1` that are valid hostnames, and that no other node has.
pub struct Namer<'a> {
    store: &'a Store,
    /// The last number given after each prefix.
    numbers: Map<Text, usize>,
    given: Set<Text>,
}

impl<'a> Namer<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, numbers: Map::default(), given: Set::default() }
    }

    /// The start of the names of a group's nodes.
    pub fn prefix(group: &str, stage: &str) -> Text {
        // A label value has at most 63 characters.
        const LONGEST: usize = 45;
        let own = match group.splitn(3, '/').collect::<Vec<_>>()[..] {
            [_kind, _namespace, name] => name,
            _ => group,
        };
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
        format_smolstr!("{}-{stage}", own.chars().take(LONGEST).map(plain).collect::<String>().trim_matches('-'))
    }

    /// The Machine's own name, where it has one that is free.
    pub fn name(&mut self, prefix: &Text, machine: Option<&Text>) -> Text {
        if let Some(name) = machine.filter(|name| self.store.node_id(name).is_none())
            && self.given.insert(name.clone())
        {
            return name.clone();
        }
        let number = self.numbers.entry_ref(prefix).or_default();
        loop {
            *number += 1;
            let name = format_smolstr!("{prefix}-{number}");
            if self.store.node_id(&name).is_none() && self.given.insert(name.clone()) {
                return name;
            }
        }
    }
}
