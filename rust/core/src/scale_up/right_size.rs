//! Swapping a new node for a cheaper one that holds the same pods, where the estimate was too generous.

use super::packer::Placement;
use super::{Packer, Purchase};
use crate::filter::{self, Query};
use crate::model::{Map, Resources};
use crate::supply::OfferId;
use crate::trial::Row;

impl Packer<'_, '_> {
    pub(super) fn right_size(&mut self) {
        let offers = self.shop.offers;
        let mut by_cost: Vec<OfferId> = (0..offers.len()).collect();
        by_cost.sort_by(|a, b| offers[*a].cost.total_cmp(&offers[*b].cost));
        let optional = self.required_purchases..self.purchases.len();
        let mut held: Map<Row, Vec<usize>> =
            self.purchases[optional.clone()].iter().map(|it| (it.row, Vec::new())).collect();
        for (at, placement) in self.placements.iter().enumerate() {
            if let Some(pods) = held.get_mut(&placement.row) {
                pods.push(at);
            }
        }
        for at in optional {
            let Purchase { offer: bought, row } = self.purchases[at];
            let pods = &held[&row];
            let mut requested = Resources::default();
            pods.iter().for_each(|pod| requested.add(&self.placements[*pod].pod.demand.requests));
            let suits = |offer: &OfferId| {
                offers[*offer].room.covers(&requested)
                    && !self.partners.of(bought).contains(offer)
                    && pods.iter().all(|pod| self.backlog.classes[self.placements[*pod].class].offers.contains(*offer))
            };
            let cheaper = by_cost.iter().copied().take_while(|offer| offers[*offer].cost < offers[bought].cost);
            let mut cheaper: Vec<OfferId> = cheaper.filter(suits).collect();
            cheaper.sort_by_key(|offer| (offers[*offer].cost.to_bits(), self.shop.group_size(*offer)));
            cheaper.into_iter().any(|offer| self.swap(at, offer, pods));
        }
    }

    /// Leaves everything as it was if the offer does not take all the pods.
    fn swap(&mut self, purchase: usize, offer: OfferId, pods: &[usize]) -> bool {
        let old = self.purchases[purchase];
        // Pods elsewhere may have been placed by an affinity for these, or a spread with them.
        let keeps_domains = |packer: &Self, pod: &usize| {
            let Placement { pod, .. } = packer.placements[*pod];
            packer.trial.stays_in_its_domains(&pod, old.row, packer.shop.sample(offer))
        };
        if !pods.iter().all(|pod| keeps_domains(self, pod)) {
            return false;
        }
        self.vacate(old, pods);
        let mut new = None;
        if self.shop.can_buy(offer) {
            let bought = self.shop.buy(self.trial, offer);
            let moved = pods.iter().take_while(|at| {
                let pod = self.placements[**at].pod;
                let fits = Query::new(self.trial, pod.pod).admits(bought.row);
                fits.then(|| filter::assign(self.trial, pod, bought.row)).is_some()
            });
            match moved.count() {
                all if all == pods.len() => new = Some(bought),
                some => self.vacate(bought, &pods[..some]),
            }
        }
        if new.is_none() {
            self.shop.buy_again(self.trial, old);
            pods.iter().for_each(|at| filter::assign(self.trial, self.placements[*at].pod, old.row));
        }
        let kept = new.unwrap_or(old);
        self.purchases[purchase] = kept;
        self.available.insert(kept.row);
        pods.iter().for_each(|at| self.placements[*at].row = kept.row);
        new.is_some()
    }

    fn vacate(&mut self, purchase: Purchase, pods: &[usize]) {
        pods.iter().rev().for_each(|at| self.trial.unplace(self.placements[*at].pod, purchase.row));
        self.take_back(purchase);
    }
}
