//! The stage's colours. Their values stand once, in the page's style sheet.

use swiftscope_model::Hue;

const TOKENS: &str = include_str!("../../../public/styles/tokens.css");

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
    /// Inside regions.
    Panel,
    /// Text.
    Text,
    /// Text that matters less, and outlines.
    Muted,
    /// What a thing is.
    Hue(Hue),
}

impl Color {
    /// The name of its CSS custom property, without the dashes.
    pub fn token(self) -> &'static str {
        match self {
            Self::Surface => "canvas",
            Self::Panel => "surface",
            Self::Text => "ink",
            Self::Muted => "ink-soft",
            Self::Hue(hue) => hue.key(),
        }
    }

    /// Its hex value. The style sheet declares the light theme first.
    pub fn value(self, theme: Theme) -> &'static str {
        let declaration = format!("--{}: ", self.token());
        let mut values = TOKENS.split(&declaration).skip(1).filter_map(|rest| rest.split(';').next());
        values.nth(usize::from(theme == Theme::Dark)).unwrap_or("gray")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_colour_is_in_the_style_sheet_for_both_themes() {
        let hues = [Hue::Value, Hue::Reference, Hue::Metadata, Hue::Code, Hue::Linkage, Hue::Padding];
        for color in
            [Color::Surface, Color::Panel, Color::Text, Color::Muted].into_iter().chain(hues.map(Color::Hue))
        {
            let [light, dark] = [Theme::Light, Theme::Dark].map(|theme| color.value(theme));
            assert!(
                light.starts_with('#') && dark.starts_with('#') && light != dark,
                "{color:?}: {light}, {dark}"
            );
        }
    }
}
