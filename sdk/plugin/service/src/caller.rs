use crate::bindings::context;
pub use crate::bindings::context::Caller;

/// On whose behalf this call runs.
pub fn caller() -> Caller {
    context::current()
}

impl Caller {
    /// An admin of the workspace has called the method themselves, with no agent or plugin between.
    pub fn is_admin(&self) -> bool {
        self.kind == "admin"
    }

    /// The call is an HTTP request with no token.
    pub fn is_anonymous(&self) -> bool {
        self.kind == "anonymous"
    }
}
