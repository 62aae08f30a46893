//! The theme's colours, as the style sheet has them.

use std::fmt;

use leptos::prelude::{document, window};
use swiftscope_model::BandKind;

/// Red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Colour([u8; 3]);

impl Colour {
    const BLACK: Self = Self([0; 3]);
    const WHITE: Self = Self([255; 3]);

    fn parse(hex: &str) -> Option<Self> {
        let [_, red, green, blue] =
            u32::from_str_radix(hex.trim().strip_prefix('#')?, 16).ok()?.to_be_bytes();
        Some(Self([red, green, blue]))
    }

    /// This colour at 0, and `other` at 1.
    pub fn mix(self, other: Self, share: f64) -> Self {
        let channel = |index: usize| {
            let (from, to) = (f64::from(self.0[index]), f64::from(other.0[index]));
            (from + (to - from) * share.clamp(0.0, 1.0)).round() as u8
        };
        Self([0, 1, 2].map(channel))
    }

    /// Black or white, whichever stands out more on this colour. That is always over 4.5:1.
    pub fn ink(self) -> Self {
        let [red, green, blue] =
            self.0.map(|channel| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4));
        if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 { Self::BLACK } else { Self::WHITE }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[derive(Clone, PartialEq)]
pub struct Palette {
    pub canvas: Colour,
    pub empty: Colour,
    pub line: Colour,
    pub ink: Colour,
    pub ink_soft: Colour,
    descriptors: [Colour; 3],
    pointers: [Colour; 3],
}

impl Palette {
    pub fn of_page() -> Self {
        let style = document().document_element().and_then(|root| window().get_computed_style(&root).ok()?);
        let token = |name: &str| {
            let value = style.as_ref().and_then(|style| style.get_property_value(name).ok());
            value.as_deref().and_then(Colour::parse).unwrap_or_default()
        };
        let (pale, strong) = (token("--linkage-fill"), token("--linkage"));
        Self {
            canvas: token("--canvas"),
            empty: token("--surface"),
            line: token("--line"),
            ink: token("--ink"),
            ink_soft: token("--ink-soft"),
            descriptors: ["--heat-low", "--heat-middle", "--heat-high"].map(token),
            pointers: [pale.mix(strong, 0.45), strong, token("--linkage-ink")],
        }
    }

    /// The colour of a page that is not empty, from 0 for the emptiest to 1 for the fullest.
    pub fn heat(&self, kind: BandKind, level: f64) -> Colour {
        let [low, middle, high] =
            if kind == BandKind::Descriptors { self.descriptors } else { self.pointers };
        if level < 0.5 { low.mix(middle, level * 2.0) } else { middle.mix(high, level * 2.0 - 1.0) }
    }
}
