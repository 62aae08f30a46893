//! The function that someone means by an address, a symbol or words of its name.

use super::{FunctionId, Program};
use crate::analysis::functions::FunctionName;
use crate::image::Address;
use crate::{Error, Result};

const MOST_LISTED: usize = 20;

impl Program<'_> {
    /// The one function that fits best.
    pub async fn find(&self, typed: &str) -> Result<FunctionId> {
        let typed = typed.trim();
        let placed = self.images.iter().filter_map(|(subject, functions)| {
            let of_symbol = || {
                let symbols = subject.binary.names.symbols()?;
                let spellings = [typed, &format!("_{typed}"), typed.strip_prefix('_').unwrap_or(typed)];
                spellings.into_iter().find_map(|symbol| Some(symbols.named(symbol)?.address))
            };
            let address = Address::parse(&typed.to_lowercase()).or_else(of_symbol)?;
            Some(FunctionId { image: subject.binary.id, index: functions.bounds.containing(address)? })
        });
        let mut found: Vec<_> = placed.collect();
        if found.is_empty() {
            found = self.find_by_name(typed).await;
        }
        let describe = |id: &FunctionId| {
            let image = &self.subject(*id).binary.origin.name;
            format!("{} ({} in {image})", self.named(*id).name, self.start(*id))
        };
        match found[..] {
            [] => Err(Error::NotFound(format!("function that “{typed}” could mean"))),
            [only] => Ok(only),
            _ => Err(Error::SeveralFunctions {
                count: found.len(),
                first: found.iter().take(MOST_LISTED).map(describe).collect(),
            }),
        }
    }

    /// Those that have all the words. A whole name counts for more than a part, and that for more than the name of
    /// a closure or a thunk that has it within.
    async fn find_by_name(&self, typed: &str) -> Vec<FunctionId> {
        let words: Vec<_> = typed.split_whitespace().map(str::to_lowercase).collect();
        let (mut found, total) = (Vec::new(), self.all().count());
        for (done, id) in self.all().enumerate() {
            self.subject(id).job.tick("Reading names", done, total).await;
            let name = FunctionName::at(self.subject(id), self.start(id));
            let title = name.title();
            let qualified = format!("{}.{title}", name.module().unwrap_or_default());
            let searched = qualified.to_lowercase();
            if words.iter().all(|word| searched.contains(word)) {
                let base = qualified.split('(').next().filter(|base| !base.contains(' '));
                let is_declared =
                    base.is_some_and(|base| base.ends_with(&format!(".{typed}")) || base == typed);
                found.push(((title == typed || qualified == typed, is_declared), id));
            }
        }
        let best = found.iter().map(|(fit, _)| *fit).max();
        found.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, id)| id).collect()
    }
}
