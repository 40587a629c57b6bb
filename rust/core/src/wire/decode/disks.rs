//! In-tree volume plugins, and the CSI drivers that took over from them.

use super::meta::texts;
use crate::model::{Attachment, InlineDisk, Text};
use crate::wire::error::Decoded;
use crate::wire::json::{Value, fields};

/// For each plugin whose disks the scheduler counts: its source, the field that names a disk, its provisioner, and
/// its driver.
const MIGRATED: [[&str; 4]; 5] = [
    ["awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"],
    ["gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"],
    ["azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com"],
    ["cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"],
    ["portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com"],
];

pub(super) fn migrated_provisioner(provisioner: Text) -> Text {
    let row = MIGRATED.iter().find(|[_, _, in_tree, _]| *in_tree == provisioner);
    row.map_or(provisioner, |[.., driver]| Text::new_static(driver))
}

pub(super) fn migrated_attachment(plugin: &[u8], source: Value) -> Decoded<Option<Attachment>> {
    let Some([_, field, _, driver]) = MIGRATED.iter().find(|[name, ..]| name.as_bytes() == plugin) else {
        return Ok(None);
    };
    let disk = source.get(field)?.text()?;
    // An EBS volume may be written with or without its zone.
    let handle = disk.strip_prefix("aws://").and_then(|path| path.rsplit('/').next()).unwrap_or(&disk);
    Ok(Some(Attachment { driver: Text::new_static(driver), handle: handle.into() }))
}

/// `None` for a plugin that has no bearing on scheduling.
pub(super) fn inline_disk(plugin: &[u8], source: Value) -> Decoded<Option<InlineDisk>> {
    let named = |prefix: &str, field| Ok(vec![format!("{prefix}:{}", source.get(field)?.text()?).into()]);
    let identities: Decoded<Vec<Text>> = match plugin {
        b"awsElasticBlockStore" => named("ebs", "volumeID"),
        b"gcePersistentDisk" => named("gce", "pdName"),
        b"iscsi" => named("iscsi", "iqn"),
        b"rbd" => rbd_identities(source),
        _ => Ok(Vec::new()),
    };
    let (identities, attachment) = (identities?, migrated_attachment(plugin, source)?);
    if identities.is_empty() && attachment.is_none() {
        return Ok(None);
    }
    let is_shareable = plugin != b"awsElasticBlockStore" && source.get("readOnly")?.flag()?;
    Ok(Some(InlineDisk { attachment, identities, is_shareable }))
}

fn rbd_identities(source: Value) -> Decoded<Vec<Text>> {
    fields!(source => monitors: "monitors", pool: "pool", image: "image");
    let (pool, image) = (pool.nonempty_text()?.unwrap_or(Text::new_static("rbd")), image.text()?);
    Ok(texts(monitors)?.iter().map(|monitor| format!("rbd:{monitor}/{pool}/{image}").into()).collect())
}
