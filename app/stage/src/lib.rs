//! Lays out scenes.
