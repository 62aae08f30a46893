//! The teaching app's source, and what the compiler made of it on the way to the binary.

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../../../public/samples/teaching/", $path)))),*]
    };
}

/// The text of the file at `path`.
pub fn text(path: &str) -> Result<&'static str, String> {
    let files = files![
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
    let file = files.into_iter().find(|(name, _)| *name == path);
    file.map(|(_, text)| text).ok_or_else(|| format!("The teaching app has no file `{path}`."))
}
