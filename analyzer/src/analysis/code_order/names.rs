//! From the lines of an order file to functions, and back.

use rustc_hash::FxHashMap;

use crate::Subject;
use crate::analysis::linker::spellings;
use crate::analysis::order_file::lines;
use crate::image::Address;

/// Each name of a function, with all that have it: a linker moves every local symbol of a name that is listed.
pub struct FunctionNames<'a> {
    subject: Subject<'a>,
    starts: FxHashMap<&'a str, Vec<Address>>,
}

impl<'a> FunctionNames<'a> {
    /// Reads the image's symbols.
    pub async fn of(subject: Subject<'a>) -> Self {
        let (bounds, mut starts) = (subject.bounds().await, FxHashMap::<_, Vec<_>>::default());
        for index in 0..bounds.len() {
            subject.job.tick("Reading names", index, bounds.len()).await;
            let start = bounds.range(index).start;
            for name in subject.binary.names.at(start).flat_map(|symbol| spellings(symbol.name)) {
                starts.entry(name).or_default().push(start);
            }
        }
        Self { subject, starts }
    }

    /// The functions that a linker takes a symbol to mean.
    pub fn called(&self, symbol: &str) -> &[Address] {
        self.starts.get(symbol).map_or(&[], Vec::as_slice)
    }

    /// The same for a tracing tool's symbol, which may lack Mach-O's underscore.
    pub fn traced_as(&self, symbol: &str) -> &[Address] {
        match self.called(symbol) {
            [] if self.subject.image.is_macho() => self.called(&format!("_{symbol}")),
            found => found,
        }
    }

    /// The functions that an order file names, in its order.
    pub fn listed_in(&self, order_file: &str) -> Vec<Address> {
        let lines = lines::parse(order_file, self.subject.image.arch);
        lines.flat_map(|line| self.called(line.symbol)).copied().collect()
    }

    /// The symbol to list for a function: of its aliases, the one that moves the fewest others.
    pub fn symbol(&self, start: Address) -> Option<&'a str> {
        let Subject { binary, image, .. } = self.subject;
        let names = binary.names.at(start).map(|symbol| symbol.name);
        let names = names.filter(|name| lines::can_list(name, image.arch));
        names.min_by_key(|name| (self.called(name).len(), *name))
    }
}
