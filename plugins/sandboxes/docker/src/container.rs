//! What a container is made from, and what it may do.

use bytesize::ByteSize;
use serde_json::{Value, json};
use tenon_linux::api::{escape, garbled};
use tenon_linux::settings;
use tenon_plugin_sandbox::driver::{Failure, Result};

use crate::engine;

/// What a package manager needs, and what ends the processes that it starts as other users.
const CAPABILITIES: [&str; 6] = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID"];

/// The limits have the names and the defaults of a local sandbox's.
pub(crate) fn describe(id: &str, image: &str) -> Result<Value> {
    let size = |key| settings::get(key, "a size").map(|it| it.unwrap_or(ByteSize::gib(2)).as_u64());
    let (memory, file_size) = (size("memory")?, size("file_size")?);
    Ok(json!({
        "Image": image,
        "Labels": { "tenon.sandbox": id },
        "Entrypoint": ["tail", "-f", "/dev/null"],
        "User": "0",
        "HostConfig": {
            // It reaps the processes that jobs leave.
            "Init": true,
            "NetworkMode": if settings::has_network()? { "bridge" } else { "none" },
            "Memory": memory,
            // This counts memory too, so there is no swap.
            "MemorySwap": memory,
            "PidsLimit": settings::get::<u32>("processes", "a number")?.unwrap_or(1024),
            "Ulimits": [{ "Name": "fsize", "Soft": file_size, "Hard": file_size }],
            "CapDrop": ["ALL"],
            "CapAdd": CAPABILITIES,
            "SecurityOpt": ["no-new-privileges"],
        },
    }))
}

pub(crate) fn pull(image: &str) -> Result<()> {
    // Without a tag or a digest, the Engine would pull every tag.
    let is_pinned = image.rsplit('/').next().is_some_and(|name| name.contains(':'));
    let tag = if is_pinned { "" } else { "&tag=latest" };
    let path = format!("/images/create?fromImage={}{tag}", escape(image));
    let progress = engine::ask("POST", &path, None)?.accepted()?;
    // A failure that comes after the status is one of the messages.
    for message in serde_json::Deserializer::from_reader(progress).into_iter::<Value>() {
        if let Some(why) = message.map_err(garbled)?["errorDetail"]["message"].as_str() {
            return Err(Failure::unavailable(format!("cannot pull `{image}`: {why}")));
        }
    }
    Ok(())
}
