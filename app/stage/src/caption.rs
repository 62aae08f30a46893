//! Captions, in which text between backticks is code.

/// The stretches of a caption in order, each with whether it is code.
pub fn spans(caption: &str) -> impl Iterator<Item = (&str, bool)> {
    caption
        .split('`')
        .enumerate()
        .map(|(index, text)| (text, index % 2 == 1))
        .filter(|(text, _)| !text.is_empty())
}

/// A caption in lines of at most `room` characters, each made of stretches like those of [`spans`].
pub fn lines(caption: &str, room: usize) -> Vec<Vec<(String, bool)>> {
    use crate::metrics::{fit, length};

    let mut lines: Vec<Vec<(String, bool)>> = Vec::new();
    let mut used = 0;
    let mut after_space = true;
    for (text, code) in spans(caption) {
        for word in text.split_inclusive(' ') {
            let word = fit(word, room);
            // Punctuation stays with the code before it.
            if lines.is_empty() || (after_space && used + length(&word) > room) {
                lines.push(Vec::new());
                used = 0;
            }
            used += length(&word);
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
        let lines = lines("It calls `swift_retain`, then returns.", 16);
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
