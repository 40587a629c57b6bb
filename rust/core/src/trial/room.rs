//! Free resources, a column for each.

use super::{BLOCK, Row};
use crate::model::{CPU, EPHEMERAL_STORAGE, MEMORY, PODS, Resources, Text};
use crate::simd::vectorized;

#[derive(Clone)]
pub struct RoomColumn {
    pub name: Text,
    /// Allocatable less requested. It is negative on an overcommitted node.
    free: Vec<[i64; BLOCK]>,
    /// The largest value of each block.
    most: Vec<i64>,
}

impl RoomColumn {
    fn new(name: &str, blocks: usize) -> Self {
        Self { name: name.into(), free: vec![[0; BLOCK]; blocks], most: vec![0; blocks] }
    }

    pub fn free(&self, row: Row) -> i64 {
        self.free[row / BLOCK][row % BLOCK]
    }

    pub fn blocks(&self) -> &[[i64; BLOCK]] {
        &self.free
    }

    #[inline(always)]
    pub fn may_hold(&self, block: usize, amount: i64) -> bool {
        self.most[block] >= amount
    }

    /// The rows of a block that have this much free. Call it from [`vectorized`] code.
    #[inline(always)]
    pub fn holding(&self, block: usize, amount: i64) -> u64 {
        let mut word = 0;
        for (bit, free) in self.free[block].iter().enumerate() {
            word |= u64::from(*free >= amount) << bit;
        }
        word
    }

    fn change(&mut self, row: Row, by: i64) {
        let (cells, most) = (&mut self.free[row / BLOCK], &mut self.most[row / BLOCK]);
        let before = cells[row % BLOCK];
        let after = before.saturating_add(by);
        cells[row % BLOCK] = after;
        if after >= *most {
            *most = after;
        } else if before == *most {
            *most = vectorized!(cells.iter().fold(i64::MIN, |most, free| most.max(*free)));
        }
    }
}

#[derive(Clone)]
pub struct Room {
    columns: Vec<RoomColumn>,
}

const BASIC: [&str; 4] = [CPU, MEMORY, EPHEMERAL_STORAGE, PODS];

fn basic_amounts(resources: &Resources) -> [i64; 4] {
    [resources.cpu, resources.memory, resources.ephemeral_storage, resources.pods]
}

impl Room {
    pub(super) fn new() -> Self {
        Self { columns: BASIC.map(|name| RoomColumn::new(name, 0)).into() }
    }

    pub fn column(&self, name: &str) -> Option<&RoomColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Each amount that is requested, with its column, or its name where no node has that resource.
    pub fn needs<'r>(&self, requests: &'r Resources) -> impl Iterator<Item = (Result<&RoomColumn, &'r Text>, i64)> {
        let basic = self.columns.iter().map(Ok).zip(basic_amounts(requests)).filter(|(_, amount)| *amount > 0);
        basic.chain(requests.extended().iter().map(|(name, amount)| (self.column(name).ok_or(name), *amount)))
    }

    pub fn holds(&self, row: Row, requests: &Resources) -> bool {
        self.needs(requests).all(|(column, amount)| column.is_ok_and(|column| column.free(row) >= amount))
    }

    pub fn free(&self, row: Row) -> Resources {
        let mut free = Resources::default();
        self.columns.iter().for_each(|column| free.set(&column.name, column.free(row)));
        free
    }

    pub(super) fn add_row(&mut self, row: Row, allocatable: &Resources, requested: &Resources) {
        if row.is_multiple_of(BLOCK) {
            for column in &mut self.columns {
                column.free.push([0; BLOCK]);
                column.most.push(0);
            }
        }
        // One step, so that the block's maximum is not searched for again.
        let mut free = allocatable.clone();
        free.combine(requested, |has, used| has - used);
        self.change(row, &free, 1);
    }

    pub(super) fn change(&mut self, row: Row, amounts: &Resources, sign: i64) {
        for (column, amount) in self.columns.iter_mut().zip(basic_amounts(amounts)) {
            if amount != 0 {
                column.change(row, sign * amount);
            }
        }
        for (name, amount) in amounts.extended() {
            let at = self.columns.iter().position(|column| column.name == *name).unwrap_or_else(|| {
                self.columns.push(RoomColumn::new(name, self.columns[0].free.len()));
                self.columns.len() - 1
            });
            self.columns[at].change(row, sign * amount);
        }
    }
}
