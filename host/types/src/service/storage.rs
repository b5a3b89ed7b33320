//! The terms of `tenon:service/storage`, whose WIT explains each field.

use serde::{Deserialize, Serialize};

/// JSON as a guest wrote it, which need not be valid.
pub type Json = String;

#[derive(Clone, Debug)]
pub struct Stored {
    pub key: String,
    pub value: Json,
    pub version: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub collection: String,
    pub index: Option<String>,
    pub equal: Vec<Json>,
    pub from: Option<Json>,
    pub below: Option<Json>,
    pub descending: bool,
    pub after: Option<String>,
    pub limit: u32,
}

#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<String>,
}

pub struct Search {
    pub collection: String,
    pub filters: Vec<(String, Json)>,
    pub limit: u32,
    pub probe: Probe,
}

pub enum Probe {
    Text(String),
    Vector(Vec<f32>),
}

pub struct Edge {
    pub label: String,
    pub source: String,
    pub target: String,
    pub data: Json,
}

pub struct EdgeQuery {
    pub label: String,
    pub source: Option<String>,
    pub target: Option<String>,
    pub after: Option<String>,
    pub limit: u32,
}

/// A moment in milliseconds, and its value.
pub type Point = (u64, f64);

pub struct Span {
    pub series: String,
    pub key: String,
    pub from: u64,
    pub below: u64,
}

pub struct Window {
    pub start: u64,
    pub count: u64,
    pub sum: f64,
    pub min: f64,
    pub max: f64,
    pub first: f64,
    pub last: f64,
}

pub struct Read {
    pub collection: String,
    pub key: String,
    pub version: u64,
}

pub enum Mutation {
    Put { collection: String, key: String, value: Json, vector: Option<Vec<f32>> },
    Delete { collection: String, key: String },
    Link(Edge),
    Unlink { label: String, source: String, target: String },
    Append { series: String, key: String, points: Vec<Point> },
    KeepBlob { name: String, sha256: String },
    DeleteBlob { name: String },
    Publish { topic: String, data: Json, audience: Audience },
    SetTimer { name: String, at: u64, data: Json },
    CancelTimer { name: String },
}

/// This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Admins,
    Members,
    Only(Vec<String>),
}

impl Mutation {
    /// The bytes that it adds. `None` where it only frees some.
    pub fn size(&self) -> Option<u64> {
        let bytes = match self {
            Self::Put { key, value, vector, .. } => {
                key.len() + value.len() + vector.as_deref().map_or(0, size_of_val)
            }
            Self::Link(it) => it.label.len() + it.source.len() + it.target.len() + it.data.len(),
            Self::Append { key, points, .. } => key.len() + size_of_val(&points[..]),
            Self::KeepBlob { name, sha256 } => name.len() + sha256.len(),
            Self::Publish { topic: name, data, .. } | Self::SetTimer { name, data, .. } => {
                name.len() + data.len()
            }
            Self::Delete { .. }
            | Self::Unlink { .. }
            | Self::DeleteBlob { .. }
            | Self::CancelTimer { .. } => return None,
        };
        Some(bytes as u64)
    }
}
