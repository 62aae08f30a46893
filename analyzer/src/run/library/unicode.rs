//! What a string needs Unicode's tables for.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

use crate::run::{Machine, Outcome};

/// How many bytes are read at first to find a character, so that walking a long text is not quadratic.
const WINDOW: u64 = 128;

/// In the order of `ScalarProperty` in `Swift/Strings/Scalar.swift`.
const PROPERTIES: [fn(char) -> bool; 12] = [
    char::is_whitespace,
    char::is_alphabetic,
    char::is_numeric,
    char::is_uppercase,
    char::is_lowercase,
    |it| it.general_category() == GeneralCategory::TitlecaseLetter,
    |it| it.general_category_group() == GeneralCategoryGroup::Punctuation,
    |it| it.general_category_group() == GeneralCategoryGroup::Symbol,
    |it| it == '^' || it.general_category() == GeneralCategory::MathSymbol,
    |it| it.general_category() == GeneralCategory::CurrencySymbol,
    |it| it.general_category() == GeneralCategory::DecimalNumber,
    |it| matches!(it.general_category_group(), GeneralCategoryGroup::Letter | GeneralCategoryGroup::Mark),
];

pub(super) fn normalize(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// Gives -1, 0 or 1.
pub(super) fn compare(m: &mut Machine) -> Outcome {
    let order = normalize(&m.text_argument(0)?).cmp(&normalize(&m.text_argument(2)?));
    m.give(order as i64 as u64)
}

/// The length of a text's first character.
pub(super) fn first_character(m: &mut Machine) -> Outcome {
    let [start, length] = m.arguments();
    let mut first = |window: u64| -> Outcome<u64> {
        Ok(m.text_at(start, window.min(length))?.graphemes(true).next().map_or(0, str::len) as u64)
    };
    let found = match first(WINDOW)? {
        short if short < WINDOW / 2 => short,
        _ => first(length)?,
    };
    m.give(found)
}

/// The length of its last. That takes all of the text, since flags pair up from the start of their run.
pub(super) fn last_character(m: &mut Machine) -> Outcome {
    let found = m.text_argument(0)?.graphemes(true).next_back().map_or(0, str::len);
    m.give(found as u64)
}

pub(super) fn scalar_has(m: &mut Machine) -> Outcome {
    let [scalar, property] = m.arguments();
    let question = char::from_u32(scalar as u32).zip(PROPERTIES.get(usize::from(property as u8)));
    m.give(question.is_some_and(|(scalar, holds)| holds(scalar)).into())
}
