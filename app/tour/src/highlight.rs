//! Colours a line of Swift well enough for a slide. Comments and strings that span lines are not followed.

/// What a stretch of source is. As text, it is what style sheets call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs)]
pub enum Token {
    Plain,
    Keyword,
    Type,
    Literal,
    Comment,
}

const KEYWORDS: &str = "actor any as associatedtype async await borrowing break case catch class consume consuming \
    continue default defer deinit do dynamic else enum extension false fileprivate final for func guard if import \
    in indirect init inout internal is lazy let mutating nil nonisolated open override private protocol public \
    repeat return self some static struct subscript super switch throw throws true try typealias unowned var weak \
    where while";

/// The stretches of `line`, which together are all of it.
pub fn tokens(line: &str) -> impl Iterator<Item = (Token, &str)> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let (token, length) = first_token(rest)?;
        let (text, after) = rest.split_at(length);
        rest = after;
        Some((token, text))
    })
}

fn first_token(text: &str) -> Option<(Token, usize)> {
    let first = text.chars().next()?;
    let is_word = |c: char| c.is_alphanumeric() || "_@#$".contains(c);
    let until = |ends: &mut dyn FnMut(char) -> bool| {
        text.char_indices().skip(1).find(|&(_, c)| ends(c)).map_or(text.len(), |(at, _)| at)
    };
    if text.starts_with("//") {
        return Some((Token::Comment, text.len()));
    }
    if first == '"' {
        let mut escaped = false;
        let closing = until(&mut |c| {
            let closes = c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        });
        return Some((Token::Literal, (closing + 1).min(text.len())));
    }
    if !is_word(first) {
        return Some((Token::Plain, until(&mut |c| is_word(c) || c == '"' || c == '/')));
    }
    let word = &text[..until(&mut |c| !is_word(c))];
    let token = match first {
        '@' | '#' => Token::Keyword,
        _ if first.is_ascii_digit() => Token::Literal,
        _ if first.is_uppercase() => Token::Type,
        _ if KEYWORDS.split(' ').any(|keyword| keyword == word) => Token::Keyword,
        _ => Token::Plain,
    };
    Some((token, word.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_split_without_loss() {
        let line = r#"@objc let größe: Int = f("a\"//", 12) // "é"#;
        assert_eq!(tokens(line).map(|(_, text)| text).collect::<String>(), line);
        let coloured: Vec<_> = tokens(line).filter(|(token, _)| *token != Token::Plain).collect();
        let expected = [
            (Token::Keyword, "@objc"),
            (Token::Keyword, "let"),
            (Token::Type, "Int"),
            (Token::Literal, r#""a\"//""#),
            (Token::Literal, "12"),
            (Token::Comment, "// \"é"),
        ];
        assert_eq!(coloured, expected);
    }
}
