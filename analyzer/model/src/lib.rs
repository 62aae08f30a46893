//! What the analyzer and the page say to each other.
