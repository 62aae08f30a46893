//! The texts among dropped files that the page keeps itself.

use swiftscope_model::{Document, DocumentKind, OpenFailure, Refusal, format};

use super::sniff::{HEAD_SIZE, document_kind};
use super::{DroppedFile, limits, profile};

/// Reads the order files, running orders and crash reports among the files, names the profiles, and
/// leaves the others alone.
pub fn read_documents(files: &[DroppedFile]) -> Result<Vec<Document>, OpenFailure> {
    let mut documents = Vec::new();
    for DroppedFile { path, bytes } in files {
        let head = bytes.head(HEAD_SIZE);
        let kind = head.read().ok().and_then(|head| document_kind(path, &head));
        let is_profile =
            || bytes.head(profile::HEAD_BYTES).read().is_ok_and(|it| profile::format_of(&it).is_some());
        let Some(kind) = kind.or_else(|| is_profile().then_some(DocumentKind::Profile)) else { continue };
        let (what, limit) = match kind {
            DocumentKind::OrderFile => ("an order file", limits::ORDER_FILE_BYTES),
            DocumentKind::RunningOrder => ("a running order", limits::ORDER_FILE_BYTES),
            DocumentKind::CrashReport => ("a crash report", limits::CRASH_REPORT_BYTES),
            DocumentKind::Profile => {
                documents.push(Document { path: path.clone(), kind, text: String::new() });
                continue;
            }
        };
        let refuse = |fault: String| {
            let message = format!("{path} is {what}, but {fault}.");
            OpenFailure {
                refused: vec![Refusal { path: path.clone(), message, lacks_image: false }],
                only_names: false,
            }
        };
        if bytes.len() > limit {
            return Err(refuse(format!("larger than the limit of {}", format::bytes(limit))));
        }
        let read = bytes.read().map_err(|error| refuse(format!("cannot be read: {error}")))?;
        let text = String::from_utf8(read.into_owned()).map_err(|_| refuse("not UTF-8 text".into()))?;
        documents.push(Document { path: path.clone(), kind, text });
    }
    Ok(documents)
}
