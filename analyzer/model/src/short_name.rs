//! The one way to fit a Swift name into little room.

use crate::format::shorten;

/// The name of a type or a function, or a line of code that ends in one, in at most `limit` characters.
///
/// It loses whole parts, those that say least first. Only then is it cut in the middle.
pub fn short_name(name: &str, limit: usize) -> String {
    let simplifications: [fn(&str) -> Option<String>; 6] = [
        unspecialized,
        without_address,
        without_arguments,
        without_labels,
        without_outer_type,
        without_middle_word,
    ];
    let mut name = name.to_owned();
    for simplify in simplifications {
        while name.chars().nth(limit).is_some()
            && let Some(simpler) = simplify(&name)
        {
            name = simpler;
        }
    }
    shorten(&name, limit).into()
}

fn unspecialized(name: &str) -> Option<String> {
    let (before, generic) = name.split_once("specialized ")?;
    Some(format!("{before}{}", generic.split_once(" for <").map_or(generic, |(function, _)| function)))
}

/// `closure in Till, at 0x4a20` as `closure in Till`.
fn without_address(name: &str) -> Option<String> {
    name.rsplit_once(", at 0x").map(|(description, _)| description.into())
}

/// `Box<Int, [String]>?` as `Box<…>?`.
fn without_arguments(name: &str) -> Option<String> {
    let (mut depth, mut start) = (0usize, 0);
    for (at, bracket) in name.match_indices(['<', '>']).filter(|(at, _)| !name[..*at].ends_with('-')) {
        match (bracket, depth) {
            ("<", 0) => (depth, start) = (1, at + 1),
            ("<", _) => depth += 1,
            (_, 1) if name[start..at].chars().count() > 1 => {
                return Some(format!("{}…{}", &name[..start], &name[at..]));
            }
            _ => depth = depth.saturating_sub(1),
        }
    }
    None
}

/// `run(with:)` as `run(…)`.
fn without_labels(name: &str) -> Option<String> {
    let (call, rest) = name.split_once(":)")?;
    Some(format!("{}(…){rest}", call.rsplit_once('(')?.0))
}

/// `closure #1 in Outer.Inner.run()` as `closure #1 in Inner.run()`. An initializer keeps its type.
fn without_outer_type(name: &str) -> Option<String> {
    let (words, path) = name.split_at(name.rfind(' ').map_or(0, |space| space + 1));
    let (outer, inner) = path.split_once('.')?;
    let is_type =
        outer.trim_start_matches('_').starts_with(char::is_uppercase) && !outer.contains(['(', '[']);
    let is_member = inner.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let says_little = ["init(", "init<", "deinit", "__", "Type"].iter().any(|start| inner.starts_with(start));
    (is_type && is_member && !says_little).then(|| format!("{words}{inner}"))
}

/// `type metadata accessor for Voucher` as `type metadata accessor … Voucher`, and so on down to the last word.
fn without_middle_word(name: &str) -> Option<String> {
    let (words, last) = name.rsplit_once(' ').filter(|_| !name.starts_with(['(', '[']))?;
    let (kept, _) = words.trim_end_matches(" …").rsplit_once(' ')?;
    Some(format!("{kept} … {last}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_parts_go_before_any_word_is_cut() {
        for (name, limit, short) in [
            ("Till.ring(up:)", 14, "Till.ring(up:)"),
            ("specialized parade(_:) for <Fish>", 20, "parade(_:)"),
            ("Binding<Array<(Int) -> Int>>?", 14, "Binding<…>?"),
            ("Checkout.Till.ring(up:with:)", 14, "Till.ring(…)"),
            ("static Task<>.yield()", 16, "static yield()"),
            ("ContentView.body.getter", 12, "body.getter"),
            ("Checkout.Receipt.init(lines:)", 16, "Receipt.init(…)"),
            ("bl type metadata accessor for Voucher", 26, "bl type metadata … Voucher"),
            ("closure #1 in closure #2 in Till.ring()", 22, "closure #1 in … ring()"),
            ("closure in Till, at 0x100004a20", 20, "closure in Till"),
            ("297.6 KiB", 8, "297.…KiB"),
            ("Größenordnung", 8, "Größ…ung"),
        ] {
            assert_eq!(short_name(name, limit), short);
        }
    }
}
