//! What `launch` says of one process.

use swiftscope_model::format::{code, count, shorten};
use swiftscope_model::{AppSummary, CodePages, ImageId, Launch, LaunchCost, Process, ProcessLaunch};

use super::Column::{Name, Number, Words};
use super::Document;

const LONGEST_NAME: usize = 48;

/// The ranking is the answer, so it stays short enough to be read at once.
const MOST_RANKED: usize = 10;

/// The largest costs, then the images, what runs before `main`, the casts and the code that ran, in tables of at
/// most `limit` rows.
pub fn launch(app: &AppSummary, process: &Process, launch: &ProcessLaunch, limit: usize) -> Document {
    let name = |image: ImageId| app.images[image].name.clone();
    let among_several = |image| if launch.images.len() > 1 { name(image) } else { String::new() };
    let optional = |figure: Option<u64>| figure.map(count).unwrap_or_default();
    let brief = |text: &str| shorten(text, LONGEST_NAME).into_owned();
    let mut document = Document::of_process(app, process);
    document.say(launch.summary());

    let row = |cost: LaunchCost| {
        let what = cost.name.as_deref().map_or_else(|| name(cost.image), brief);
        [cost.amount(), cost.kind.label().into(), what, brief(&cost.note)]
    };
    let columns = [Number("Largest first"), Words("Kind"), Name("What"), Name("Note")];
    document.table(columns, launch.ranked().into_iter().map(row), limit.min(MOST_RANKED), 0);

    let row = |(image, launch): &(ImageId, Launch)| {
        [
            launch.fixup_pages.map_or("unknown".into(), count),
            count(launch.scan_pages),
            optional(launch.code_pages.as_ref().map(|pages| pages.before)),
            count(launch.initializers.len() as u64),
            count(launch.load_methods.len() as u64),
            name(*image),
            if launch.is_at_launch() { first_few(&launch.linked_by) } else { "(not at launch)".into() },
        ]
    };
    let columns = [
        Number("Fixup pages"),
        Number("Scan pages"),
        Number("Code pages"),
        Number("Initializers"),
        Number("+load"),
        Name("Image"),
        Name("Linked by"),
    ];
    document.table(columns, launch.images.iter().map(row), limit, launch.images.len());

    let functions = launch.startup();
    let rows = functions.iter().map(|(image, _, function)| {
        let calls = function.calls_in_brief().map_or("unknown".into(), |calls| first_few(&calls));
        [optional(function.samples), brief(&function.title()), among_several(*image), calls]
    });
    let columns = [Number("Samples"), Name("Runs as its image loads"), Name("Image"), Name("Calls")];
    document.table(columns, rows, limit, functions.len());

    let casts = launch.casts();
    let rows = casts.iter().map(|(image, cast)| {
        [optional(cast.samples), brief(&cast.title()), among_several(*image), brief(&cast.place())]
    });
    let listed: u64 = casts.iter().take(limit).map(|(_, cast)| cast.sites).sum();
    let columns = [Number("Samples"), Name("Can start a scan"), Name("Image"), Name("In")];
    document.table(columns, rows, limit, limit.min(casts.len()) + (launch.cast_sites() - listed) as usize);

    let ran = launch.images.iter().filter_map(|(image, launch)| Some((*image, launch.code_pages.as_ref()?)));
    ran.clone().take(limit).for_each(|(image, pages)| document.code_pages(&name(image), pages));
    document.say(match ran.count() {
        0 => "With `--profile`, it ranks by samples and counts the pages of the code that ran.",
        _ => "`swiftscope order-file` with the same `--profile` writes the order file.",
    });
    document
}

impl Document {
    fn code_pages(&mut self, image: &str, pages: &CodePages) {
        self.heading(format!("The code that ran in {}", code(image)));
        self.say(format!("{} {}", pages.summary(), pages.notes.join(" ")));
    }
}

/// As many whole names as fit a cell, and at least one.
fn first_few(names: &[impl AsRef<str>]) -> String {
    let mut cell = String::new();
    for (shown, name) in names.iter().map(AsRef::as_ref).enumerate() {
        if shown > 0 && cell.len() + name.len() > LONGEST_NAME {
            return format!("{cell} and {} more", names.len() - shown);
        }
        cell.extend([if shown > 0 { ", " } else { "" }, &shorten(name, LONGEST_NAME)]);
    }
    cell
}
