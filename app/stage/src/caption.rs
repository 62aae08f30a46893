//! Captions, in which text between backticks is code.

use crate::metrics::{CHAR, FONT_SIZE, fit, length};

/// The stretches of a caption in order, each with whether it is code.
pub fn spans(caption: &str) -> impl Iterator<Item = (&str, bool)> {
    caption
        .split('`')
        .enumerate()
        .map(|(index, text)| (text, index % 2 == 1))
        .filter(|(text, _)| !text.is_empty())
}

/// The most width that `text` takes, in font sizes. Prose is measured by the widest of its fonts, DejaVu Sans.
pub fn width(text: &str, is_code: bool, is_bold: bool) -> f64 {
    if is_code {
        return length(text) as f64 * CHAR / FONT_SIZE;
    }
    let letter = |letter: char| match letter {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '’' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '-' => 0.41,
        'm' | 'w' | 'M' | 'W' => 0.97,
        'a'..='z' | '0'..='9' => 0.63,
        'A'..='Z' => 0.76,
        _ => 1.0,
    };
    text.chars().map(letter).sum::<f64>() * if is_bold { 1.15 } else { 1.0 }
}

/// A caption in lines of at most `room` font sizes, each made of stretches like those of [`spans`].
pub fn lines(caption: &str, room: f64, is_bold: bool) -> Vec<Vec<(String, bool)>> {
    let mut lines: Vec<Vec<(String, bool)>> = Vec::new();
    let mut used = 0.0;
    let mut after_space = true;
    for (text, code) in spans(caption) {
        for word in text.split_inclusive(char::is_whitespace) {
            let word = fit(word, (room / if code { CHAR / FONT_SIZE } else { 1.0 }) as usize);
            let wanted = width(&word, code, is_bold);
            // Punctuation stays with the code before it, which leaves room for that.
            let kept = f64::from(code && !word.ends_with(' '));
            if lines.is_empty() || ((after_space || wanted > 2.0) && used + wanted + kept > room) {
                lines.push(Vec::new());
                used = 0.0;
            }
            used += wanted;
            after_space = word.ends_with(' ');
            if let Some(line) = lines.last_mut() {
                match line.last_mut() {
                    Some((last, was_code)) if *was_code == code => last.push_str(&word),
                    _ => line.push((word, code)),
                }
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_words_and_keep_code_marked() {
        let lines = lines("It calls `swift_retain`, then returns.", 9.0, false);
        let marked = |line: &Vec<(String, bool)>| {
            line.iter()
                .map(|(text, code)| if *code { format!("<{text}>") } else { text.clone() })
                .collect::<String>()
        };
        assert_eq!(
            lines.iter().map(marked).collect::<Vec<_>>(),
            ["It calls ", "<swift_retain>, ", "then returns."]
        );
    }
}
