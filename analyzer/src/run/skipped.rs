//! Code that a real launch would have run before a run's start, and whose absence must not pass for a result.

use swiftscope_demangle::{Style, Tree};
use swiftscope_model::format;

use super::{Ended, Ending, Machine, loader};
use crate::Subject;
use crate::analysis::launch::startup;
use crate::image::Symbol;

/// For a run that starts at a function: makes the variables that top-level code would have set unreadable.
pub fn guard_globals(subject: Subject<'_>, m: &mut Machine) {
    let Some(symbols) = subject.binary.names.symbols().filter(|_| loader::entry_point(subject).is_ok())
    else {
        return;
    };
    let is_zero_filled = |data: &[u8]| data.is_empty();
    for section in subject.image.sections().iter().filter(|it| it.data().is_ok_and(is_zero_filled)) {
        let all = Vec::from_iter(symbols.within(section.address..section.end()));
        // Any other global sets itself when first used, and has a token to say that it has.
        let tokens = Vec::from_iter(all.iter().filter_map(|symbol| symbol.name.strip_suffix("_Wz")));
        for (index, symbol) in all.iter().enumerate() {
            let Some(stem) = symbol.name.strip_suffix("vp") else { continue };
            let has_addressor = || symbols.named(&format!("{stem}vau")).is_some();
            if !tokens.iter().any(|token| stem.starts_with(token)) && !has_addressor() {
                let next = all[index..].iter().map(|it| it.address).find(|it| *it > symbol.address);
                let loaded = &m.program.own[0];
                m.cpu.memory.guard(loaded.at(symbol.address)..loaded.at(next.unwrap_or(section.end())));
            }
        }
    }
}

/// Why a run stopped, if it was for reading such a variable.
pub fn unset_global(subject: Subject<'_>, m: &Machine, address: u64) -> Option<String> {
    let (_, start) = m.locate(m.cpu.memory.guard_at(address)?.start)?;
    let Symbol { name, .. } = subject.binary.names.symbols()?.at(start).find(|it| it.name.ends_with("vp"))?;
    let name = Tree::symbol(subject.image.unprefixed(name)).ok()?.root().print(Style::Simplified);
    Some(format!("it reads `{name}`, which the program's top-level code sets. Start at the entry point"))
}

/// Adds to an ending that the image has initializers or `+load` methods of its own, since none is run.
pub async fn note_initializers(subject: Subject<'_>, ending: &mut Ending) {
    let count = startup::count_own(subject).await;
    if count > 0 && ending.kind != Ended::Stopped {
        let functions = format::counted(count as u64, "function");
        let note = format!("the image has {functions} to run as it loads, whose effects are missing");
        ending.reason = Some(ending.reason.take().map_or(note.clone(), |reason| format!("{reason}; {note}")));
    }
}
