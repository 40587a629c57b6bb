//! NodeVolumeLimits: how many volumes each CSI driver can attach to a node.

use smallvec::SmallVec;

use super::claims::Resolved;
use super::{Asked, Check, Checks};
use crate::model::{Attachment, Pod, PodVolume};
use crate::trial::{Binding, PodRef, Row, Trial};

/// A volume under its driver. One that is yet to be provisioned goes by its claim's namespace and name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Attached<'a> {
    driver: &'a str,
    identity: (&'a str, &'a str),
}

impl<'a> From<&'a Attachment> for Attached<'a> {
    fn from(attachment: &'a Attachment) -> Self {
        Self { driver: &attachment.driver, identity: ("", &attachment.handle) }
    }
}

pub struct NewAttachments<'a>(Vec<Attached<'a>>);

pub fn add<'a>(trial: &Trial<'a>, asked: &Asked<'a>, checks: &mut Checks<'a>) {
    let mut wanted: Vec<_> = attachments_of(trial, asked.pod).collect();
    if !wanted.is_empty() {
        wanted.sort_unstable();
        wanted.dedup();
        checks.push(Check::AttachLimits(Box::new(NewAttachments(wanted))));
    }
}

fn attachments_of<'a>(trial: &Trial<'a>, pod: &'a Pod) -> impl Iterator<Item = Attached<'a>> {
    pod.volumes.iter().filter_map(move |volume| {
        if let PodVolume::Inline(disk) = volume {
            return disk.attachment.as_ref().map(Attached::from);
        }
        let Resolved { claim, volume, class, .. } = Resolved::find(&trial.store.storage, pod, volume)?;
        match (volume, trial.binding_of(claim)) {
            (Some(volume), _) | (None, Some(Binding::Static(volume))) => volume.attachment.as_ref().map(Attached::from),
            _ => Some(Attached { driver: &class?.provisioner, identity: (&claim.namespace, &claim.name) }),
        }
    })
}

impl<'a> NewAttachments<'a> {
    pub fn fit(&self, trial: &Trial<'a>, row: Row, neighbours: impl Iterator<Item = PodRef<'a>>) -> bool {
        let limits = trial.attach_limits(row);
        if !limits.iter().any(|(driver, _)| self.0.iter().any(|wanted| wanted.driver == driver)) {
            return true;
        }
        let storage = &trial.store.storage;
        let mut attached: SmallVec<[Attached; 16]> =
            neighbours.flat_map(|pod| attachments_of(trial, pod.pod)).collect();
        let new: SmallVec<[&Attached; 4]> = self.0.iter().filter(|wanted| !attached.contains(wanted)).collect();
        attached.extend(storage.attachments_on(&trial.node(row).name).filter_map(|lingering| {
            let volume = storage.volumes.named(lingering.volume_name.as_ref()?)?;
            Some(Attached { driver: &lingering.attacher, identity: ("", &volume.attachment.as_ref()?.handle) })
        }));
        attached.sort_unstable();
        attached.dedup();
        limits.iter().all(|(driver, limit)| {
            let adding = new.iter().filter(|volume| volume.driver == driver).count();
            adding == 0 || (adding + attached.iter().filter(|volume| volume.driver == driver).count()) as i64 <= *limit
        })
    }
}
