//! The types that an image's DWARF names and its metadata lacks, because the optimizer removed their records.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_demangle::{NominalKind, Tree, Type};

use super::summaries;
use crate::Subject;
use crate::link::system;

/// Their qualified names, sorted.
pub struct DebugOnlyTypes(pub Vec<String>);

/// Finds them among DWARF's strings, which hold each Swift type's mangled name: far less to read than its entries.
pub async fn debug_only_types(subject: Subject<'_>) -> Rc<DebugOnlyTypes> {
    let Subject { binary, image, job, .. } = subject;
    let find = async {
        let section = if image.is_macho() { "__debug_str" } else { ".debug_str" };
        let strings = binary.names.debug_image().and_then(|debug| debug.section(section)?.data().ok());
        let (rows, directory) = (summaries(subject).await, subject.directory());
        let listed: FxHashSet<_> = rows.0.iter().map(|row| row.name.as_str()).collect();
        let mut has_code = FxHashMap::default();
        let mut is_own = |module: &str| {
            let find = || {
                let prefix = format!("$s{}{module}", module.len());
                binary.names.iter().any(|symbol| image.unprefixed(symbol.name).starts_with(&prefix))
            };
            !system::has_module(module)
                && (directory.modules.contains(module)
                    || *has_code.entry(module.to_owned()).or_insert_with(find))
        };
        let (strings, mut names) = (strings.unwrap_or_default(), BTreeSet::new());
        for (index, end) in memchr::memmem::find_iter(strings, b"D\0").enumerate() {
            if index.is_multiple_of(256) {
                job.checkpoint("Reading debug information", end as u64, strings.len() as u64).await;
            }
            let start = memchr::memrchr(0, &strings[..end]).map_or(0, |zero| zero + 1);
            let Ok(Ok(tree)) = str::from_utf8(&strings[start..=end]).map(Tree::symbol) else { continue };
            let Some(node) = tree.root().layers().last() else { continue };
            let Type::Nominal(nominal) = node.as_type() else { continue };
            if !matches!(nominal.kind, NominalKind::Protocol | NominalKind::Alias)
                && !listed.contains(nominal.name.as_str())
                && node.module().is_some_and(&mut is_own)
                && subject.declaration_named(&nominal.name).is_none()
            {
                names.insert(nominal.name);
            }
        }
        DebugOnlyTypes(names.into_iter().collect())
    };
    binary.cached(find).await
}
