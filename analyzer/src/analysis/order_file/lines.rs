//! Order files as people save them.

use rustc_hash::FxHashSet;
use swiftscope_model::Arch;

const ARCH_PREFIXES: &[&str] = &["arm64", "arm64e", "x86_64", "arm", "armv7", "i386", "ppc", "ppc64"];

/// A line that names a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// Its number, from 1.
    pub number: usize,
    /// The symbol, without its prefixes.
    pub symbol: &'a str,
    /// The object file that the line is limited to.
    pub object: Option<&'a str>,
}

/// A linker would take a byte-order mark for part of the first name.
fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The lines that apply to an architecture, without comments and blank lines.
pub fn parse(text: &str, arch: Arch) -> impl Iterator<Item = Line<'_>> {
    without_mark(text).lines().zip(1..).filter_map(move |(line, number)| {
        let mut rest = line.split('#').next()?.trim();
        if let Some((prefix, after)) =
            rest.split_once(':').filter(|(prefix, _)| ARCH_PREFIXES.contains(prefix))
        {
            // Linkers have no `arm64e:`; `arm64:` covers both.
            if prefix != arch.name() && (prefix, arch) != ("arm64", Arch::Arm64e) {
                return None;
            }
            rest = after;
        }
        let object_end = [".o:", ".o):"].iter().find_map(|end| Some(rest.find(end)? + end.len()));
        let object = object_end.map(|end| &rest[..end - 1]);
        let symbol = rest[object_end.unwrap_or(0)..].trim();
        (!symbol.is_empty()).then_some(Line { number, symbol, object })
    })
}

/// Whether a line of just that name means it, and not a comment, a prefix or two lines.
pub fn can_list(name: &str, arch: Arch) -> bool {
    // Apple's linker calls each function that it has folded `<deduplicated_symbol>`.
    !name.starts_with('<')
        && !name.contains(char::is_control)
        && parse(name, arch).map(|line| line.symbol).eq([name])
}

/// `existing` unchanged, then each of `names` that it lacks, once, with its line ends.
pub fn merged<'a>(existing: &'a str, names: impl Iterator<Item = &'a str>, arch: Arch) -> String {
    let line_end = if existing.contains("\r\n") { "\r\n" } else { "\n" };
    let mut listed: FxHashSet<_> =
        parse(existing, arch).filter(|line| line.object.is_none()).map(|line| line.symbol).collect();
    let mut text = without_mark(existing).to_owned();
    for name in names.filter(|name| listed.insert(name)) {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push_str(line_end);
        }
        text.push_str(name);
        text.push_str(line_end);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_and_comments_are_not_names() {
        let text = "\u{feff}_a\r\n\r\n# note\nx86_64:_b\narm64:lib.a(x.o):_c # hot\n-[View set:to:]\n";
        let lines: Vec<_> =
            parse(text, Arch::Arm64).map(|line| (line.number, line.object, line.symbol)).collect();
        assert_eq!(lines, [(1, None, "_a"), (5, Some("lib.a(x.o)"), "_c"), (6, None, "-[View set:to:]")]);
    }

    #[test]
    fn the_users_lines_stay_first_and_are_not_repeated() {
        let merge = |existing| merged(existing, ["_a", "_b", "_a"].into_iter(), Arch::Arm64);
        assert_eq!(merge(""), "_a\n_b\n");
        assert_eq!(merge("# mine\r\n_main\r\n_b"), "# mine\r\n_main\r\n_b\r\n_a\r\n");
        assert_eq!(merge("x86_64:_a\n"), "x86_64:_a\n_a\n_b\n");
        assert_eq!(merge("_main\n_a\n_b\n"), "_main\n_a\n_b\n");
    }
}
