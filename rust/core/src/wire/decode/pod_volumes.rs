//! The volumes of a pod.

use smallvec::SmallVec;

use super::disks::inline_disk;
use crate::model::{PodVolume, Text};
use crate::wire::error::Decoded;
use crate::wire::json::Value;

#[derive(Default)]
pub(super) struct PodVolumes<'a> {
    pub scheduled: Vec<PodVolume>,
    /// The names of those that are kept on the node's disk.
    pub local: SmallVec<[Value<'a>; 4]>,
    /// The name and claim template of each generic ephemeral volume.
    pub ephemeral: Vec<(Text, Value<'a>)>,
}

impl<'a> PodVolumes<'a> {
    pub fn read(volumes: Value<'a>, pod_name: &str) -> Decoded<Self> {
        let mut found = Self::default();
        for volume in volumes.items()? {
            let (mut name, mut source) = (volume.absent(), None);
            for (key, value) in volume.members()? {
                if key.is("name") {
                    name = value;
                } else if value.exists() {
                    source = Some((key, value));
                }
            }
            match source {
                Some((plugin, source)) => found.add(name, &plugin.as_key(), source, pod_name)?,
                // The API server makes it an `emptyDir`.
                None => found.local.push(name),
            }
        }
        Ok(found)
    }

    fn add(&mut self, name: Value<'a>, plugin: &[u8], source: Value<'a>, pod_name: &str) -> Decoded<()> {
        match plugin {
            b"projected" | b"configMap" | b"secret" => {}
            b"emptyDir" if source.get("medium")?.is("Memory") => {}
            b"emptyDir" | b"hostPath" => self.local.push(name),
            b"persistentVolumeClaim" => {
                let claim = source.get("claimName")?.nonempty_text()?;
                self.scheduled.push(PodVolume::Claim(claim.ok_or_else(|| source.fault("has no claimName"))?));
            }
            b"ephemeral" => {
                let name = name.text()?;
                self.scheduled.push(PodVolume::Ephemeral(format!("{pod_name}-{name}").into()));
                self.ephemeral.push((name, source.get("volumeClaimTemplate")?));
            }
            _ => self.scheduled.extend(inline_disk(plugin, source)?.map(|disk| PodVolume::Inline(Box::new(disk)))),
        }
        Ok(())
    }
}
