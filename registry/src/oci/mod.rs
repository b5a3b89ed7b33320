//! Components in OCI registries, in the CNCF's layout for WebAssembly.

mod credentials;
mod failure;
mod layout;
mod reference;
mod session;
mod tags;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use oci_client::RegistryOperation;
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest, OciManifest};
use tenon_egress::Progress;
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::{Code, Digest, Error, Result};

pub use self::reference::Reference;
use self::session::Session;
use crate::Package;

/// Small enough for a progress bar to move.
const PIECE: usize = 64 * KIB as usize;
const DEEPEST_INDEX: usize = 4;

pub struct Pulled {
    pub component: Bytes,
    /// By its digest, so it gives this very file for ever.
    pub reference: Reference,
}

/// With no tag or digest, this takes `latest`, or else the highest version among the tags.
pub async fn pull(reference: &Reference, limit: SizeLimit, progress: &Progress) -> Result<Pulled> {
    let session = Session::open(reference, RegistryOperation::Pull, limit.bytes).await?;
    let mut reference = reference.clone();
    let (manifest, digest) = match manifest_of(&session, &reference).await {
        Err(missing) if missing.code == Code::NotFound && !reference.names_version() => {
            let tag = tags::highest(&session, &reference).await?.ok_or(missing)?;
            reference = reference.with_tag(&tag);
            manifest_of(&session, &reference).await?
        }
        found => found?,
    };
    let layer = layout::component_layer(&manifest)?;
    limit.check(layer.size as u64)?;
    let component = session.retrying(|| download(&session, &reference, &layer, progress)).await?;
    let component = component.ok_or_else(|| failure::tampered("size"))?;
    Ok(Pulled { component, reference: reference.with_digest(digest) })
}

/// With its digest. oci-client would follow only one index.
async fn manifest_of(
    session: &Session,
    reference: &Reference,
) -> Result<(OciImageManifest, String)> {
    let (Session { client, auth, .. }, mut image) = (session, reference.image.clone());
    for _ in 0..=DEEPEST_INDEX {
        let (found, digest) = session.retrying(|| client.pull_manifest(&image, auth)).await?;
        image = match found {
            OciManifest::Image(manifest) => return Ok((manifest, digest)),
            OciManifest::ImageIndex(index) => {
                image.clone_with_digest(layout::wasm_entry(&index.manifests)?)
            }
        };
    }
    Err(Error::invalid(format!("its indexes nest more than {DEEPEST_INDEX} deep")))
}

/// `None` for a blob that has not the layer's size. oci-client checks the digest as the stream ends.
async fn download(
    session: &Session,
    reference: &Reference,
    layer: &OciDescriptor,
    progress: &Progress,
) -> oci_client::errors::Result<Option<Bytes>> {
    let mut pieces = session.client.pull_blob_stream(&reference.image, layer).await?.stream;
    let (mut bytes, whole) = (Vec::new(), layer.size as u64);
    while let Some(piece) = pieces.try_next().await? {
        bytes.extend_from_slice(&piece);
        if bytes.len() as u64 > whole {
            return Ok(None);
        }
        progress(bytes.len() as u64, Some(whole));
    }
    Ok((bytes.len() as u64 == whole).then(|| Bytes::from(bytes)))
}

/// With no tag, this uses the version in the manifest. Gives the reference with tag and digest.
pub async fn push(
    reference: &Reference,
    package: &Package,
    force: bool,
    progress: &Progress,
) -> Result<Reference> {
    let reference = match &package.manifest {
        _ if reference.image.digest().is_some() => {
            return Err(Error::invalid("a digest follows from what is pushed").hint("give a tag"));
        }
        // A tag cannot hold a `+`.
        Some(manifest) if !reference.names_version() => {
            reference.with_tag(&manifest.version.replace('+', "_"))
        }
        _ => reference.clone(),
    };
    let session = Session::open(&reference, RegistryOperation::Push, 0).await?;
    let (client, image) = (&session.client, &reference.image);
    let layout::Artifact { config, manifest } = layout::describe(package);

    // Whoever has installed a version expects its tag to go on meaning it.
    if !force && image.tag() != Some("latest") {
        match manifest_of(&session, &reference).await {
            Ok((old, _)) if old.layers.iter().all(|it| it.digest != package.digest.to_string()) => {
                return Err(Error::conflict(format!("{reference} holds another file"))
                    .hint("raise the version in plugin.toml, or replace it with --force"));
            }
            Err(error) if error.code != Code::NotFound => return Err(error),
            _ => {}
        }
    }
    let (layer, whole) = (package.digest.to_string(), Some(package.bytes.len() as u64));
    let upload = || client.push_blob_stream(image, pieces(&package.bytes, progress), &layer, whole);
    session.retrying(upload).await?;
    let config_digest = Digest::of(&config).to_string();
    session.retrying(|| client.push_blob(image, config.clone(), &config_digest)).await?;
    // Last, so that a push which breaks off leaves the tag as it was.
    let media_type = || http::HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
    session.retrying(|| client.push_manifest_raw(image, manifest.clone(), media_type())).await?;
    Ok(reference.with_digest(Digest::of(&manifest).to_string()))
}

fn pieces(
    bytes: &Bytes,
    progress: &Progress,
) -> impl futures::Stream<Item = oci_client::errors::Result<Bytes>> + use<> {
    let (bytes, progress) = (bytes.clone(), progress.clone());
    stream::iter((0..bytes.len()).step_by(PIECE)).map(move |start| {
        let end = bytes.len().min(start + PIECE);
        progress(end as u64, Some(bytes.len() as u64));
        Ok(bytes.slice(start..end))
    })
}
