//! Claims, volumes, and what provisions and attaches them.

use super::disks::{migrated_attachment, migrated_provisioner};
use super::meta::{Resource, controller, labels, texts};
use super::selectors::{label_selector, node_selector};
use crate::model::*;
use crate::wire::error::Decoded;
use crate::wire::json::{Value, fields};

const BETA_CLASS: &str = "volume.beta.kubernetes.io/storage-class";

fn access_modes(modes: Value) -> Decoded<AccessModes> {
    const MODES: &[(&str, AccessModes)] = &[
        ("ReadWriteOnce", AccessModes::READ_WRITE_ONCE),
        ("ReadOnlyMany", AccessModes::READ_ONLY_MANY),
        ("ReadWriteMany", AccessModes::READ_WRITE_MANY),
        ("ReadWriteOncePod", AccessModes::READ_WRITE_ONCE_POD),
    ];
    modes
        .items()?
        .try_fold(AccessModes(0), |all, mode| Ok(AccessModes(all.0 | mode.choice(MODES)?.unwrap_or_default().0)))
}

fn is_block(mode: Value) -> Decoded<bool> {
    Ok(mode.choice(&[("Filesystem", false), ("Block", true)])?.unwrap_or(false))
}

/// A claim as it would be made from a template, before anything has happened to it.
pub(super) fn claim_template(template: &Resource, namespace: &Text, name: Text) -> Decoded<Claim> {
    fields!(template.spec => class: "storageClassName", volume: "volumeName", modes: "accessModes", mode: "volumeMode",
        attributes: "volumeAttributesClassName", resources: "resources", selector: "selector");
    Ok(Claim {
        namespace: namespace.clone(),
        name,
        class_name: template.meta.annotation(BETA_CLASS)?.or(class).optional(Value::text)?,
        volume_name: volume.nonempty_text()?,
        access_modes: access_modes(modes)?,
        is_block: is_block(mode)?,
        attributes_class: attributes.nonempty_text()?,
        requested_bytes: resources.get("requests")?.get("storage")?.quantity()?.units(),
        selector: label_selector(selector)?,
        is_unapplied: true,
        ..Claim::default()
    })
}

pub(super) fn claim(claim: &Resource) -> Decoded<Claim> {
    let (meta, phase) = (&claim.meta, claim.status.get("phase")?);
    Ok(Claim {
        uid: meta.uid.nonempty_text()?,
        bind_completed: meta.annotation("pv.kubernetes.io/bind-completed")?.exists() || phase.is("Bound"),
        selected_node: meta.annotation("volume.kubernetes.io/selected-node")?.nonempty_text()?,
        owner_pod: controller(meta.owners)?.filter(|owner| owner.kind == "Pod").map(|owner| owner.name),
        is_lost: phase.is("Lost"),
        is_deleting: meta.is_deleting(),
        is_unapplied: meta.is_unapplied(),
        ..claim_template(claim, &meta.namespace()?, claim.name()?)?
    })
}

pub(super) fn volume(volume: &Resource) -> Decoded<Volume> {
    let (meta, phase) = (&volume.meta, volume.status.get("phase")?);
    fields!(volume.spec => class: "storageClassName", capacity: "capacity", modes: "accessModes", mode: "volumeMode",
        attributes: "volumeAttributesClassName", affinity: "nodeAffinity", claim: "claimRef");
    Ok(Volume {
        name: volume.name()?,
        labels: labels(meta.labels)?,
        class_name: meta.annotation(BETA_CLASS)?.or(class).text()?,
        capacity_bytes: capacity.get("storage")?.quantity()?.units(),
        access_modes: access_modes(modes)?,
        is_block: is_block(mode)?,
        attributes_class: attributes.nonempty_text()?,
        node_affinity: node_selector(affinity.get("required")?)?,
        claim: claim.optional(|claim| {
            fields!(claim => namespace: "namespace", name: "name", uid: "uid");
            Ok(ClaimReference { namespace: namespace.text()?, name: name.text()?, uid: uid.nonempty_text()? })
        })?,
        attachment: attachment(volume.spec)?,
        is_available: phase.is("Available") || meta.is_unapplied() && (phase.is_blank() || phase.is("Pending")),
        is_released: phase.is("Released") || phase.is("Failed"),
        is_deleting: meta.is_deleting(),
        annotations: meta.annotations_under(&["kscale.dev/"])?,
    })
}

fn attachment(spec: Value) -> Decoded<Option<Attachment>> {
    for (plugin, source) in spec.members()?.filter(|(_, source)| source.exists()) {
        if plugin.is("csi") {
            fields!(source => driver: "driver", handle: "volumeHandle");
            return Ok(Some(Attachment { driver: driver.text()?, handle: handle.string()?.into() }));
        }
        if let Some(attachment) = migrated_attachment(&plugin.as_key(), source)? {
            return Ok(Some(attachment));
        }
    }
    Ok(None)
}

pub(super) fn storage_class(class: &Resource) -> Decoded<StorageClass> {
    fields!(class.whole => provisioner: "provisioner", mode: "volumeBindingMode", topologies: "allowedTopologies");
    fields!(class.meta.annotations => default: "storageclass.kubernetes.io/is-default-class",
        beta_default: "storageclass.beta.kubernetes.io/is-default-class");
    let requirement = |expression: Value| {
        fields!(expression => key: "key", values: "values");
        Ok(Requirement { key: key.text()?, operator: Operator::In, values: texts(values)? })
    };
    Ok(StorageClass {
        name: class.name()?,
        provisioner: migrated_provisioner(provisioner.text()?),
        waits_for_consumer: mode.choice(&[("Immediate", false), ("WaitForFirstConsumer", true)])?.unwrap_or(false),
        allowed_topologies: topologies
            .list(|term| Ok(Selector(term.get("matchLabelExpressions")?.list(requirement)?)))?,
        is_default: default.text()? == "true" || beta_default.text()? == "true",
    })
}

pub(super) fn csi_node(node: &Resource) -> Decoded<CsiNode> {
    let mut attach_limits = Vec::new();
    for driver in node.spec.get("drivers")?.items()? {
        if let Some(limit) = driver.get("allocatable")?.get("count")?.count()? {
            attach_limits.push((driver.get("name")?.text()?, limit.into()));
        }
    }
    Ok(CsiNode { name: node.name()?, attach_limits })
}

pub(super) fn csi_driver(driver: &Resource) -> Decoded<CsiDriver> {
    Ok(CsiDriver { name: driver.name()?, publishes_capacity: driver.spec.get("storageCapacity")?.flag()? })
}

pub(super) fn storage_capacity(capacity: &Resource) -> Decoded<StorageCapacity> {
    fields!(capacity.whole => class: "storageClassName", nodes: "nodeTopology", total: "capacity",
        largest: "maximumVolumeSize");
    Ok(StorageCapacity {
        namespace: capacity.meta.namespace()?,
        name: capacity.name()?,
        class_name: class.text()?,
        nodes: label_selector(nodes)?,
        largest_bytes: largest.or(total).optional(Value::quantity)?.map(Quantity::units),
    })
}

pub(super) fn volume_attachment(attachment: &Resource) -> Decoded<VolumeAttachment> {
    fields!(attachment.spec => node_name: "nodeName", attacher: "attacher", source: "source");
    Ok(VolumeAttachment {
        name: attachment.name()?,
        node_name: node_name.text()?,
        attacher: attacher.text()?,
        volume_name: source.get("persistentVolumeName")?.nonempty_text()?,
    })
}
