//! Whole decisions, and their reasons.

mod decide;
mod detail;
mod future;
mod messages;
mod report;
mod seating;
mod settings;

pub use decide::decide;
pub use settings::Settings;

use crate::model::Text;
use crate::scale_down::{Kept, Utilization};
use crate::scale_up::Leftover;
use crate::store::{NodeId, PodId, Store};
use crate::supply::{GroupId, Offer, OfferId};

/// A finished decision. It holds data, and words are made only when a part of it is shown.
pub struct Plan {
    /// The snapshot that it was made on, to which its ids refer.
    store: std::sync::Arc<Store>,
    settings: Settings,
    groups: Vec<GroupOutcome>,
    offers: Vec<Offer>,
    /// In order of name.
    nodes: Vec<NodeOutcome>,
    /// Positions in `nodes`, in the order of removal, with how many pods leave each.
    removals: Vec<(usize, usize)>,
    future: Vec<FutureNode>,
    /// In the order placed.
    placements: Vec<(PodId, Place)>,
    leftovers: Vec<Leftover>,
    unready_nodes: usize,
    is_healthy: bool,
    lacks_machines: bool,
}

struct GroupOutcome {
    target: usize,
    nodes: usize,
    offer: Option<OfferId>,
    is_healthy: bool,
}

struct NodeOutcome {
    id: NodeId,
    group: Option<GroupId>,
    price: Option<f64>,
    is_starting: bool,
    is_leaving: bool,
    utilization: Utilization,
    /// `None` for a node that is removed.
    kept: Option<Kept>,
}

/// A node that has no Node object yet.
struct FutureNode {
    name: Text,
    offer: OfferId,
    /// Bought by this plan, rather than already on its way.
    is_new: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// A position in `Plan::nodes`.
    Existing(usize),
    /// A position in `Plan::future`.
    Future(usize),
}
