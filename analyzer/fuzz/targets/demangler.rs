//! Symbols and type names, with every printer and view.
#![no_main]

use swiftscope_demangle::{Resolved, Style, Tree};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let trees =
        [Tree::symbol(&String::from_utf8_lossy(bytes)), Tree::type_name(bytes, |_| Resolved::Unresolved)];
    for tree in trees.iter().flatten() {
        let root = tree.root();
        let _ = [Style::Full, Style::Simplified, Style::Stable].map(|style| root.print(style));
        let _ = (root.as_type(), root.as_symbol(), root.module(), root.owner());
        let _ = root.declaration().map(|declaration| (declaration.function(), declaration.signature()));
    }
});
