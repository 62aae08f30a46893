//! The stage's colours. Their values stand once, in the page's style sheet.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use swiftscope_model::Hue;

/// Each custom property's colours, the light theme's first.
static TOKENS: LazyLock<HashMap<&str, Vec<Rgb>>> = LazyLock::new(|| {
    let mut tokens: HashMap<_, Vec<_>> = HashMap::new();
    for line in include_str!("../../../public/styles/tokens.css").lines() {
        let Some((name, value)) = line.trim().trim_start_matches('-').split_once(": #") else { continue };
        let [_, red, green, blue] = u32::from_str_radix(&value[..6], 16).unwrap_or(0).to_be_bytes();
        tokens.entry(name).or_default().push(Rgb([red, green, blue]));
    }
    tokens
});

/// Light or dark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Theme {
    Light,
    Dark,
}

/// A colour, by what it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    /// Behind the stage and inside blocks.
    Surface,
    /// Behind source, and a page that holds nothing.
    Panel,
    /// Rules, and what is left out of a highlight.
    Line,
    /// Text.
    Text,
    /// Text that matters less, and outlines.
    Muted,
    /// Keywords, and the mark on a line of source.
    Accent,
    /// Literals in source.
    Literal,
    /// What a thing is.
    Hue(Hue),
    /// Text on a tint of that.
    Ink(Hue),
    /// A fill of that, on which text has the colour of the surface.
    Solid(Hue),
    /// A page of a main band or of another, from 0 for the emptiest to 255 for the fullest.
    Heat(bool, u8),
    /// Text on that.
    OnHeat(bool, u8),
}

impl Color {
    /// What it is in a theme.
    pub fn rgb(self, theme: Theme) -> Rgb {
        let token = |name: &str| TOKENS[name][theme as usize];
        match self {
            Self::Surface => token("canvas"),
            Self::Panel => token("surface"),
            Self::Line => token("line"),
            Self::Text => token("ink"),
            Self::Muted => token("ink-soft"),
            Self::Accent => token("accent"),
            Self::Literal => token("warning"),
            Self::Hue(hue) => token(hue.key()),
            Self::Ink(hue) => token(&format!("{}-ink", hue.key())),
            Self::Solid(hue) => token(&format!("{}-solid", hue.key())),
            Self::Heat(is_main, level) => {
                let [low, middle, high] = match is_main {
                    true => ["heat-low", "heat-middle", "heat-high"].map(token),
                    false => [
                        token("linkage-fill").mix(token("linkage"), 0.45),
                        token("linkage"),
                        token("linkage-ink"),
                    ],
                };
                let level = f64::from(level) / 127.5;
                if level < 1.0 { low.mix(middle, level) } else { middle.mix(high, level - 1.0) }
            }
            Self::OnHeat(is_main, level) => Self::Heat(is_main, level).rgb(theme).ink(),
        }
    }
}

/// Red, green and blue. It displays as CSS writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    fn mix(self, other: Self, share: f64) -> Self {
        Self(
            [0, 1, 2]
                .map(|at| crate::tween::lerp(self.0[at].into(), other.0[at].into(), share).round() as u8),
        )
    }

    /// Its relative luminance, as WCAG defines that.
    fn luminance(self) -> f64 {
        let [red, green, blue] =
            self.0.map(|channel| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4));
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    /// Black or white, whichever stands out more on this colour. That is always over 4.5:1.
    fn ink(self) -> Self {
        Self([if self.luminance() > 0.179 { 0 } else { 255 }; 3])
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::Color::{Accent, Heat, Line, Literal, Muted, Panel, Surface, Text};
    use super::*;

    #[test]
    fn every_colour_is_in_the_style_sheet_for_both_themes() {
        let plain = [Surface, Panel, Line, Text, Muted, Accent, Literal, Heat(true, 0), Heat(false, 255)];
        for color in plain.into_iter().chain(Hue::VARIANTS.iter().copied().map(Color::Hue)) {
            assert_ne!(color.rgb(Theme::Light), color.rgb(Theme::Dark), "{color:?}");
        }
        assert_eq!(Surface.rgb(Theme::Light).to_string(), "#ffffff");
    }

    #[test]
    fn text_on_a_cell_has_a_contrast_of_four_and_a_half() {
        for (theme, &hue) in
            [Theme::Light, Theme::Dark].into_iter().flat_map(|it| std::iter::repeat(it).zip(Hue::VARIANTS))
        {
            let tint = |share| Surface.rgb(theme).mix(Color::Hue(hue).rgb(theme), share);
            for (text, ground) in
                [(Color::Ink(hue), tint(0.22)), (Text, tint(0.4)), (Surface, Color::Solid(hue).rgb(theme))]
            {
                let [one, other] = [text.rgb(theme), ground].map(|color| color.luminance() + 0.05);
                assert!(one.max(other) / one.min(other) >= 4.5, "{text:?} on {hue:?}, {theme:?}");
            }
        }
    }
}
