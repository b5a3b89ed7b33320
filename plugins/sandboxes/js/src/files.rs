//! `files`: text files in the sandbox's folder.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::{fs, io};

use boa_engine::{Context, JsNativeError, JsObject, JsResult, JsString, JsValue};

use crate::globals::{functions, text};

const ROOT: &str = "/workspace";

thread_local! {
    static CURRENT: RefCell<PathBuf> = RefCell::new(ROOT.into());
}

pub(crate) fn object(folder: Option<&str>, context: &mut Context) -> JsObject {
    CURRENT.with_borrow_mut(|current| current.extend(folder));
    functions(&[("read", read), ("write", write), ("list", list), ("remove", remove)], context)
}

fn at<T>(path: &str, work: impl FnOnce(&Path) -> io::Result<T>) -> JsResult<T> {
    work(&CURRENT.with_borrow(|current| current.join(path))).map_err(|cause| {
        let cause = match Path::new(ROOT).exists() {
            true => cause.to_string(),
            false => "this sandbox has no folder; its driver needs `--allow-files write`".into(),
        };
        JsNativeError::error().with_message(format!("{path}: {cause}")).into()
    })
}

fn read(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let bytes = at(&text(values, 0, context)?, |path| fs::read(path))?;
    Ok(JsString::from(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')).into())
}

fn write(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    if !values.get(1).is_some_and(JsValue::is_string) {
        let message = "a file's content is a string; for data, use JSON.stringify";
        return Err(JsNativeError::typ().with_message(message).into());
    }
    let (path, content) = (text(values, 0, context)?, text(values, 1, context)?);
    at(&path, |path| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, content).map(|()| JsValue::undefined())
    })
}

/// A folder's name ends in `/`.
fn list(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let folder = if values.is_empty() { ".".into() } else { text(values, 0, context)? };
    let name = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        let end = if entry.file_type()?.is_dir() { "/" } else { "" };
        Ok(format!("{}{end}", entry.file_name().to_string_lossy()))
    };
    let mut names: Vec<String> = at(&folder, |path| fs::read_dir(path)?.map(name).collect())?;
    names.sort();
    JsValue::from_json(&names.into(), context)
}

fn remove(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    at(&text(values, 0, context)?, |path| fs::remove_file(path).map(|()| JsValue::undefined()))
}
