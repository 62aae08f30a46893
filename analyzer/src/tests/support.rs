//! What the analyzer's tests share: opening fixtures and the corpus, and asking questions of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::job::finish;
use crate::{App, DroppedFile, Subject};
use swiftscope_model::{
    Cell, Detail, Link, ListKind, ListPage, ListQuery, Request, Response, Scene, Selection,
};

/// A path from the root of the checkout, such as `public/samples/large.ipa`.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A path under `fixtures/`.
pub fn fixture(path: &str) -> PathBuf {
    checkout("fixtures").join(path)
}

/// The corpus input with that id.
pub fn corpus(id: &str) -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").unwrap_or_else(|| variable("HOME").unwrap().join(".cache"));
    let path = variable("SWIFTSCOPE_CORPUS").unwrap_or_else(|| cache.join("swiftscope/corpus")).join(id);
    assert!(path.exists(), "{} is missing: scripts/test fetches the corpus", path.display());
    path
}

/// The rows of a tab-separated file with a heading line.
pub fn table(path: &Path) -> Vec<HashMap<String, String>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(path).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

/// The ids of the corpus inputs that are single binaries.
pub fn corpus_binaries() -> Vec<String> {
    let rows = table(&fixture("corpus/manifest.tsv"));
    rows.into_iter().filter(|row| row["conformances"] != "-").map(|row| row["id"].clone()).collect()
}

/// A file or a folder as a browser hands it over: with symbolic links followed.
pub fn dropped(path: &Path) -> Vec<DroppedFile> {
    fn walk(path: &Path, name: String, files: &mut Vec<DroppedFile>) {
        if path.is_dir() {
            for entry in std::fs::read_dir(path).unwrap().map(Result::unwrap) {
                walk(&entry.path(), format!("{name}/{}", entry.file_name().display()), files);
            }
        } else {
            files.push(DroppedFile { path: name, bytes: std::fs::read(path).unwrap().into() });
        }
    }
    let mut files = Vec::new();
    walk(path, path.canonicalize().unwrap().file_name().unwrap().display().to_string(), &mut files);
    files
}

/// Opens files.
pub fn open_files(files: Vec<DroppedFile>) -> App {
    finish(async |job| App::open(files, None, job).await).unwrap()
}

/// Opens a file or a folder.
pub fn open(path: impl AsRef<Path>) -> App {
    open_files(dropped(path.as_ref()))
}

/// Runs an analysis of the main image: `analyze(&app, async |subject| records(subject).await)`.
pub fn analyze<T>(app: &App, work: impl AsyncFnOnce(Subject<'_>) -> T) -> T {
    finish(async |job| work(Subject::new(app, 0, job).unwrap()).await)
}

/// Answers a request.
pub fn ask(app: &App, request: Request) -> crate::Result<Response> {
    finish(async |job| crate::query::answer(crate::report::Build::App(app), request, job).await)
}

/// Every row of one of the main image's lists that matches `search`.
pub fn list(app: &App, kind: ListKind, search: &str) -> ListPage {
    let selection = Selection { search: search.into(), ..Selection::default() };
    let query = ListQuery::top(usize::MAX, vec![0], kind, selection);
    finish(async |job| crate::view::list(app, &query, job).await).unwrap()
}

/// A link to the first row with exactly that title.
pub fn link_to(app: &App, kind: ListKind, title: &str) -> Link {
    let row = list(app, kind, title).rows.into_iter().find(|row| row.title == title);
    Link::to(0, kind, row.unwrap_or_else(|| panic!("no row is called {title}")).id)
}

/// The detail of a link's item.
pub fn detail(app: &App, link: &Link) -> Detail {
    let Response::Detail(detail) = ask(app, Request::Detail(link.item.clone())).unwrap() else {
        unreachable!()
    };
    detail
}

/// A link's scene.
pub fn scene(app: &App, link: &Link) -> Scene {
    let Response::Scene(scene) = ask(app, Request::Scene(link.clone())).unwrap() else { unreachable!() };
    scene
}

/// A scene as compact text for snapshots: each step's caption, and the lines that it adds or changes.
pub fn outline(scene: &Scene) -> String {
    let mut text = format!("{}\n", scene.title);
    let mut previous = Vec::new();
    for step in &scene.steps {
        let mut lines = Vec::new();
        for block in &step.blocks {
            lines.push(format!(
                "[{}] {} {} ({})",
                block.region,
                block.title,
                block.note,
                block.known.label()
            ));
            lines.extend(block.cells.iter().map(|Cell { id, margin, label, value, known, .. }| {
                format!("  {id}: {margin} {label} = {value} ({})", known.label())
            }));
        }
        lines.extend(step.arrows.iter().map(|arrow| format!("{} -> {}", arrow.from, arrow.to)));
        lines.extend(step.counters.iter().map(|counter| format!("{}: {}", counter.label, counter.value)));
        text += &format!("\n# {}: {}\n", step.key, step.caption);
        text.extend(
            lines
                .iter()
                .filter(|line| !previous.contains(*line))
                .map(|line| format!("{}\n", line.trim_end())),
        );
        previous = lines;
    }
    text
}

/// The teaching sample's `debug` or `release` build.
pub fn teaching(build: &str) -> App {
    open(checkout(&format!("public/samples/teaching-{build}.zip")))
}
