use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Error, Ident, LitStr, Result};

/// What stands between the parentheses of `#[tool(…)]`.
#[derive(Default)]
pub(crate) struct Options {
    name: Option<LitStr>,
    pub(crate) read_only: bool,
    pub(crate) idempotent: bool,
}

impl Options {
    pub(crate) fn parse(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        if meta.path.is_ident("name") {
            self.name = Some(meta.value()?.parse()?);
        } else if meta.path.is_ident("read_only") {
            self.read_only = true;
        } else if meta.path.is_ident("idempotent") {
            self.idempotent = true;
        } else {
            return Err(meta.error("expected `read_only`, `idempotent` or `name = \"…\"`"));
        }
        Ok(())
    }

    pub(crate) fn tool_name(&self, function: &Ident) -> Result<String> {
        let (name, span) = match &self.name {
            Some(name) => (name.value(), name.span()),
            None => (function.unraw().to_string(), function.span()),
        };
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err(Error::new(
                span,
                "a tool's name has only ASCII letters, digits, `_` and `-`",
            ));
        }
        Ok(name)
    }
}
