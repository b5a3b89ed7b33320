//! All that a call needs to know of its operation.
//!
//! It is stored, and no setting has a part in it: a dry run with other settings writes the same.

use serde::{Deserialize, Serialize};

use crate::body::Body;
use crate::credential::Credential;
use crate::style::Style;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Operation {
    /// In upper case.
    pub(crate) method: String,
    /// An absolute URL, where the document gives one.
    pub(crate) server: Option<String>,
    /// A template, as in `/pets/{id}`.
    pub(crate) path: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Option<Body>,
    pub(crate) credential: Option<Credential>,
    pub(crate) accept: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Parameter {
    /// Its key among the tool's arguments.
    pub(crate) argument: String,
    /// What the API calls it.
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Place {
    Path,
    Query,
    Header,
}
