//! The export trie, in which dyld finds a symbol even when the symbol table is stripped.

use object::Bytes;
use object::macho::{EXPORT_SYMBOL_FLAGS_KIND_ABSOLUTE, EXPORT_SYMBOL_FLAGS_REEXPORT};

/// How far past the image's header the symbol is. Only the nodes on its way are read, so no index is built.
pub(super) fn offset_of(trie: &[u8], mut symbol: &[u8]) -> Option<u64> {
    let mut node = Bytes(trie);
    loop {
        let terminal_size = usize::try_from(node.read_uleb128().ok()?).ok()?;
        let mut terminal = node.read_bytes(terminal_size).ok()?;
        if symbol.is_empty() {
            let elsewhere = EXPORT_SYMBOL_FLAGS_REEXPORT.0 | u64::from(EXPORT_SYMBOL_FLAGS_KIND_ABSOLUTE.0);
            let flags = terminal.read_uleb128().ok()?;
            return terminal.read_uleb128().ok().filter(|_| flags & elsewhere == 0);
        }
        let edges = *node.read::<u8>().ok()?;
        let mut edges = (0..edges).map_while(|_| Some((node.read_string().ok()?, node.read_uleb128().ok()?)));
        // Each step takes at least a byte of the symbol, so a damaged trie cannot lead in a circle.
        let (label, child) = edges.find(|(label, _)| !label.is_empty() && symbol.starts_with(label))?;
        symbol = &symbol[label.len()..];
        node = Bytes(trie.get(usize::try_from(child).ok()?..)?);
    }
}
