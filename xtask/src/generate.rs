//! The client SDKs' types, from the OpenAPI document of a host that is built from this checkout.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use anyhow::{Context, Result, ensure};

use crate::host::Host;
use crate::process::CommandExt as _;
use crate::scripts::Scripts;
use crate::web::{self, Web};
use crate::workspace::Workspace;

pub(crate) const PYTHON_CLIENT: &str = "sdk/python";
const PYTHON_TYPES: &str = "src/tenon_client/types.py";
const TYPESCRIPT_TYPES: &str = "src/schema.ts";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Write,
    Check,
}

pub(crate) fn run(workspace: &Workspace, mode: Mode) -> Result<()> {
    let host = Host::start(workspace, workspace.dev_host()?, "generate")?;
    let document = workspace.tools().join("openapi.json");
    fs::write(&document, document_of(&host)?)?;

    let (web, python) = (Web::install(workspace)?, Scripts::install(workspace, PYTHON_CLIENT)?);
    web.script(web::CLIENT, "generate").arg(&document).run()?;
    python.command("python").arg("scripts/generate.py").arg(&document).run()?;

    for (folder, copy, file) in [
        (web::CLIENT, web.root.join(web::CLIENT), TYPESCRIPT_TYPES),
        (PYTHON_CLIENT, python.copy(), PYTHON_TYPES),
    ] {
        let (kept, fresh) = (workspace.root.join(folder).join(file), fs::read(copy.join(file))?);
        if !fs::read(&kept).is_ok_and(|kept| kept == fresh) {
            ensure!(
                mode == Mode::Write,
                "{folder}/{file} is stale\nhint: run `cargo xtask generate`"
            );
            fs::write(kept, fresh)?;
            eprintln!("wrote {folder}/{file}");
        }
    }
    Ok(())
}

fn document_of(host: &Host) -> Result<String> {
    let (address, mut reply) = (host.url.trim_start_matches("http://"), String::new());
    let mut connection = TcpStream::connect(address)?;
    write!(connection, "GET /openapi.json HTTP/1.0\r\nHost: {address}\r\n\r\n")?;
    connection.read_to_string(&mut reply)?;
    Ok(reply.split_once("\r\n\r\n").context("the host sent no document")?.1.into())
}
