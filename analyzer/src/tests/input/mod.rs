//! Input as people have it: bundles, archives and name files, and each thing that cannot be used.

mod arm64e;
mod bundles;
mod limits;
mod make;
mod names;
mod refusals;
