//! The row that each list of a sample opens on. The top one is the costliest, which is seldom the clearest.

use swiftscope_model::ListKind::{self, Casts, Closures, Dispatch, Functions, Types};

use crate::Named;
use crate::Sample::{Debug, Large, Release};

/// Rows whose first scene teaches what their list is about.
pub const FIRST_ROWS: [Named; 11] = [
    Named(Debug, Types, "Order"),
    Named(Debug, Dispatch, "Latte"),
    Named(Debug, Functions, "issue(_:)"),
    Named(Debug, Closures, "receipt(for:note:)"),
    Named(Debug, Casts, "as any Priced"),
    Named(Release, Types, "Order"),
    Named(Release, Dispatch, "Latte"),
    Named(Release, Functions, "issue(_:)"),
    Named(Release, Closures, "receipt(for:note:)"),
    Named(Release, Casts, "as any Priced"),
    Named(Large, Dispatch, "CarouselViewModel"),
];

/// The title of the row that a list opens on in the sample with that key, unless that is its top one.
pub fn first_row(sample: &str, kind: ListKind) -> Option<&'static str> {
    FIRST_ROWS.iter().find(|row| row.0.key() == sample && row.1 == kind).map(|row| row.2)
}
