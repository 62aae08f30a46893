//! A function's name in little room. It loses whole parts before it is cut in the middle.

use swiftscope_model::format;

/// The longest name in a block or a caption of the closure and task scenes.
const LONGEST_BRIEF: usize = 30;

/// A name that is short enough for both a block and a caption.
pub(super) fn brief(name: &str) -> String {
    fitted(name, LONGEST_BRIEF)
}

/// The name in at most `limit` characters, with its base name whole if that can be.
pub(super) fn fitted(name: &str, limit: usize) -> String {
    let name = name.replace('`', "'");
    let plain = match name.strip_prefix("specialized ") {
        Some(generic) => generic.split_once(" for <").map_or(generic, |(function, _)| function),
        None => &name,
    };
    let member = without_types(plain);
    let bare = without_labels(&member);
    let least = match (bare.split_once(" in "), bare.rsplit_once(" in ")) {
        (Some((inner, rest)), Some((_, outer))) if rest != outer => format!("{inner} in … {outer}"),
        _ => bare.clone(),
    };
    let forms = [name.as_str(), plain, &without_labels(plain), &member, &bare];
    let fitting = forms.into_iter().find(|form| form.chars().count() <= limit);
    fitting.map_or_else(|| format::shorten(&least, limit).into(), str::to_owned)
}

/// `Type.run(with:)` as `Type.run(…)`.
fn without_labels(name: &str) -> String {
    match name.rsplit_once('(').filter(|_| name.ends_with(":)")) {
        Some((base, _)) => format!("{base}(…)"),
        None => name.into(),
    }
}

/// `closure #1 in Type.run(with:)` as `closure #1 in run(with:)`. An accessor keeps its property.
fn without_types(name: &str) -> String {
    let start = name.rfind(' ').map_or(0, |space| space + 1);
    let (words, path) = name.split_at(start);
    let is_accessor = [".getter", ".setter", ".modify", ".read"].iter().any(|end| path.ends_with(end));
    let mut dots = path.rmatch_indices('.').skip(usize::from(is_accessor));
    match dots.next().filter(|_| is_accessor || path.ends_with(')')) {
        Some((dot, _)) if !path[dot..].starts_with(".init(") => format!("{words}{}", &path[dot + 1..]),
        _ => name.into(),
    }
}
