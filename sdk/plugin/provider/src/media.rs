use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};

use crate::{Failure, Media, Result};

impl Media {
    pub fn base64(&self) -> String {
        STANDARD.encode(&self.data)
    }

    pub fn data_url(&self) -> String {
        let mut url = format!("data:{};base64,", self.mime_type);
        STANDARD.encode_string(&self.data, &mut url);
        url
    }

    pub fn is_image(&self) -> bool {
        self.mime_type.starts_with("image/")
    }

    /// The usual ending of a file of this type, if it is one that vendors take.
    pub fn extension(&self) -> Option<&'static str> {
        let essence = self.mime_type.split(';').next()?;
        Some(match essence.split_once('/')?.1.trim().trim_start_matches("x-") {
            "wav" | "wave" => "wav",
            "mpeg" | "mp3" => "mp3",
            "mp4" => "mp4",
            "m4a" => "m4a",
            "ogg" | "opus" => "ogg",
            "flac" => "flac",
            "webm" => "webm",
            "pdf" => "pdf",
            _ => return None,
        })
    }

    /// Vendors tell a file's format by its name, so one without an ending is given one.
    pub fn file_name(&self) -> String {
        let name = self.name.as_deref().unwrap_or("file");
        match self.extension() {
            Some(extension) if !name.contains('.') => format!("{name}.{extension}"),
            _ => name.into(),
        }
    }
}

/// Decodes what a vendor sent.
pub fn from_base64(text: &str) -> Result<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT
        .decode(text)
        .map_err(|error| Failure::botched(format!("the reply holds bad base64: {error}")))
}
