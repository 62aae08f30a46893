//! The samples' source, and what the compiler made of some of it on the way to the binary.

macro_rules! files {
    ($folder:literal: $($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../../../public/samples/", $folder, "/", $path)))),*]
    };
}

/// The text of the file at `path`.
pub fn text(path: &str) -> Result<&'static str, String> {
    let lessons = files![
        "lessons":
        "Arrays.swift",
        "Closures.swift",
        "Existentials.swift",
        "Frames.swift",
        "Tables.swift",
        "Tasks.swift",
        "main.swift",
    ];
    let teaching = files![
        "teaching":
        "Cafe.swift",
        "Casts.swift",
        "Drinks.swift",
        "Kitchen.swift",
        "Loyalty.swift",
        "Menu.swift",
        "Orders.swift",
        "Rewards.swift",
        "Sales.swift",
        "Screens.swift",
        "Till.swift",
        "debug/takeaway.s",
        "debug/vtable.sil",
        "debug/vtable.s",
        "release/takeaway.sil",
        "release/takeaway.ll",
        "release/takeaway.s",
        "release/vtable.sil",
        "release/vtable.s",
    ];
    let file = teaching.into_iter().chain(lessons).find(|(name, _)| *name == path);
    file.map(|(_, text)| text).ok_or_else(|| format!("The samples have no file `{path}`."))
}
