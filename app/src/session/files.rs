//! The files of a drop or a picker, folders included.

use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, DataTransfer, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, HtmlInputElement,
};

/// Far above any app, and reached soon by a folder that links to itself.
const MOST_ENTRIES: usize = 500_000;

/// A file that has not been read.
pub type Dropped = swiftscope_state::File<Blob>;

/// The files chosen in an `<input type="file">`, which is emptied so that they can be chosen again.
pub fn picked_files(input: &HtmlInputElement) -> Vec<Dropped> {
    let Some(list) = input.files() else { return Vec::new() };
    let files = (0..list.length()).filter_map(|index| list.get(index)).map(|file| {
        let in_folder = Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|it| it.as_string());
        let path = in_folder.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name());
        Dropped { path, blob: file.into() }
    });
    let files = files.collect();
    input.set_value("");
    files
}

/// The files and the folders of a drop. Call it within the event, after which the browser takes them away.
pub(super) fn dropped_items(transfer: &DataTransfer) -> (Vec<Dropped>, Vec<FileSystemEntry>) {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let items = transfer.items();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match (item.webkit_get_as_entry(), item.get_as_file()) {
            (Ok(Some(entry)), _) if entry.is_directory() => folders.push(entry),
            (_, Ok(Some(file))) => files.push(Dropped { path: file.name(), blob: file.into() }),
            _ => {}
        }
    }
    (files, folders)
}

/// The files of a drop with every file under its folders, by path.
pub(super) async fn walk(
    mut files: Vec<Dropped>,
    mut folders: Vec<FileSystemEntry>,
) -> Result<Vec<Dropped>, String> {
    let mut seen = 0;
    while let Some(folder) = folders.pop() {
        let entries = list(folder.unchecked_ref()).await.map_err(|error| {
            format!("{} could not be read: {}", path_of(&folder), crate::browser::describe(&error))
        })?;
        seen += entries.len();
        if seen > MOST_ENTRIES {
            return Err("The folder holds over 500,000 files. Drop just the app instead.".into());
        }
        let (inner, plain): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.is_directory());
        folders.extend(inner);
        // All are asked for before any is awaited, which is far quicker for thousands of assets.
        let asked: Vec<_> = plain.iter().map(|entry| (path_of(entry), open(entry.unchecked_ref()))).collect();
        for (path, blob) in asked {
            // Only a link that leads nowhere fails here, and that is no part of the app.
            if let Ok(blob) = blob.await {
                files.push(Dropped { path, blob: blob.unchecked_into() });
            }
        }
    }
    tiny_sort::stable::sort_by(&mut files, |one, other| one.path.cmp(&other.path));
    Ok(files)
}

fn path_of(entry: &FileSystemEntry) -> String {
    entry.full_path().trim_start_matches('/').to_owned()
}

fn open(entry: &FileSystemFileEntry) -> JsFuture {
    Promise::new(&mut |resolve, reject| entry.file_with_callback_and_callback(&resolve, &reject)).into()
}

/// A reader gives its entries in batches, and then an empty one.
async fn list(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, JsValue> {
    let reader = folder.create_reader();
    let mut entries = Vec::new();
    loop {
        let batch = Promise::new(&mut |resolve, reject| {
            if let Err(error) = reader.read_entries_with_callback_and_callback(&resolve, &reject) {
                let _ = reject.call1(&JsValue::NULL, &error);
            }
        });
        let batch: Array = JsFuture::from(batch).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(entries);
        }
        entries.extend(batch.iter().map(JsCast::unchecked_into));
    }
}
