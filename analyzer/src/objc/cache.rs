//! The method cache that `objc_msgSend` probes, as objc4's `objc-cache.mm` sets it up.

use swiftscope_model::Arch;

/// How many buckets a cache starts with.
pub fn first_size(arch: Arch) -> u64 {
    if arch.is_arm() { 2 } else { 4 }
}

/// The bucket of such a cache in which the search for the selector at that address starts.
pub fn first_bucket(arch: Arch, selector: u64) -> u64 {
    let hash = if arch.is_arm() { selector ^ selector >> 7 } else { selector };
    hash & (first_size(arch) - 1)
}
