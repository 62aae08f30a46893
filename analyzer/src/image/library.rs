//! The libraries that an image names in its load commands.

/// A library that an image links: `LC_LOAD_DYLIB` and its kin, or `DT_NEEDED`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkedLibrary {
    /// Its install name or soname, such as `@rpath/Kit.framework/Kit` or `libswiftCore.so`.
    pub name: String,
    /// Whether the image loads without it.
    pub is_weak: bool,
    /// Whether its symbols count as the image's own exports.
    pub is_reexported: bool,
}

impl LinkedLibrary {
    /// The last part of its name, such as `Kit`.
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}
