//! The routes that carry calls skip the router, which would take a tenth of their time. Only a
//! request with nothing to decode comes this way, and it reaches the same code.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{Method, Uri};
use tenon_kernel::Principal;

use crate::extract::Upload;
use crate::{App, mcp, openai, routes};

pub(crate) enum ShortCut<'a> {
    Tool { workspace: &'a str, tool: &'a str },
    Mcp { workspace: &'a str },
    Chat { workspace: &'a str },
}

impl<'a> ShortCut<'a> {
    pub(crate) fn of(method: &Method, uri: &'a Uri) -> Option<Self> {
        let is_plain = method == Method::POST && uri.query().is_none();
        let path = uri.path().strip_prefix("/v1/workspaces/").filter(|_| is_plain)?;
        let mut parts =
            path.split('/').map(|part| Some(part).filter(|it| !it.is_empty() && !it.contains('%')));
        match (parts.next()??, parts.next()??, parts.next(), parts.next()) {
            (workspace, "tools", Some(Some(tool)), None) => Some(Self::Tool { workspace, tool }),
            (workspace, "mcp", None, None) => Some(Self::Mcp { workspace }),
            (workspace, "openai", Some(Some("chat")), Some(Some("completions"))) => {
                parts.next().is_none().then_some(Self::Chat { workspace })
            }
            _ => None,
        }
    }

    /// As the router has it.
    pub(crate) fn route(&self) -> &'static str {
        match self {
            Self::Tool { .. } => "/v1/workspaces/{workspace}/tools/{tool}",
            Self::Mcp { .. } => "/v1/workspaces/{workspace}/mcp",
            Self::Chat { .. } => "/v1/workspaces/{workspace}/openai/chat/completions",
        }
    }

    pub(crate) async fn take(
        self,
        app: &Arc<App>,
        who: &Principal,
        head: &Parts,
        body: Upload,
    ) -> Response {
        match self {
            Self::Tool { workspace, tool } => {
                routes::tools::call(app, who, (workspace, tool), false, body).await.into_response()
            }
            Self::Chat { workspace } => {
                // Boxed, so that a tool's call does not carry the room for it.
                let completing = openai::complete(app.clone(), who.clone(), workspace.into(), body);
                Box::pin(completing).await.into_response()
            }
            Self::Mcp { workspace } => {
                mcp::receive(app, who, workspace, head, body).await.into_response()
            }
        }
    }
}
