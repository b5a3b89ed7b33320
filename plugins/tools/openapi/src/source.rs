//! Gets the document's bytes, from a server or from the workspace.

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use tenon_plugin::http::{self, Deadline, Request, StatusCode, header};
use tenon_plugin::workspace::Workspace;
use tenon_plugin::{Context, Result, bail, ensure};
use url::Url;

const LARGEST_MIB: usize = 16;
const MOST_REDIRECTS: usize = 5;
/// Leaves time to parse within the 30 s that the host gives a listing.
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct Source {
    pub(crate) bytes: Vec<u8>,
    /// Where it came from in the end, which is what its relative URLs start from.
    pub(crate) url: Option<Url>,
}

impl Source {
    pub(crate) fn read(spec: &str) -> Result<Self> {
        if spec.contains("://") {
            return Self::download(Url::parse(spec).context("the setting `spec` is not a URL")?);
        }
        let workspace = Workspace::open()
            .context("a file needs `--allow-files read`, and a URL starts with https://")?;
        let file = File::open(workspace.resolve(spec)?.path());
        let file = file.with_context(|| format!("cannot open `{spec}` in the workspace"))?;
        Ok(Self { bytes: read_whole(file)?, url: None })
    }

    fn download(mut url: Url) -> Result<Self> {
        let deadline = Deadline::after(PATIENCE);
        for _ in 0..=MOST_REDIRECTS {
            let request = Request::get(url.as_str())
                .header(header::ACCEPT, "application/json, application/yaml, */*;q=0.5")
                .header(header::USER_AGENT, crate::request::USER_AGENT)
                .extension(deadline);
            let (head, body) = http::send(request.body([])?)?.into_parts();
            let location = head.headers.get(header::LOCATION).and_then(|it| it.to_str().ok());
            match (head.status, location) {
                (status, _) if status.is_success() => {
                    return Ok(Self { bytes: read_whole(body)?, url: Some(url) });
                }
                (status, Some(location)) if status.is_redirection() => {
                    url = url.join(location).context("it redirects to what is not a URL")?;
                }
                (status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN), _) => bail!(
                    "its server answered {status}; no secret is sent for a document, \
                     so save it in the workspace and give its path"
                ),
                (status, _) => bail!("its server answered {status}"),
            }
        }
        bail!("it redirects more than {MOST_REDIRECTS} times")
    }
}

fn read_whole(content: impl Read) -> Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), LARGEST_MIB << 20);
    content.take(most as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= most, "it is larger than {LARGEST_MIB} MiB");
    Ok(bytes)
}
