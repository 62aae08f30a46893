//! Matches the sized things of two builds by name. Things that share a name are a multiset.

use std::cmp::{Ordering, Reverse};

use crate::report::measure::Measured;

/// A thing that is not the same in both builds.
#[derive(Clone, Copy, Debug)]
pub struct Differing<'a> {
    /// None if it was added.
    pub old: Option<Measured<'a>>,
    /// None if it was removed.
    pub new: Option<Measured<'a>>,
}

impl<'a> Differing<'a> {
    /// The side that has its name, the new if both do.
    pub fn named(&self) -> Option<Measured<'a>> {
        [self.new, self.old].into_iter().flatten().find(|thing| thing.name.is_some())
    }

    /// Its sizes, if it is in both builds.
    pub fn sizes(&self) -> Option<(u64, u64)> {
        Some((self.old?.bytes, self.new?.bytes))
    }

    /// Whether it is a type that was certainly inline, and is certainly boxed.
    pub fn is_newly_boxed(&self) -> bool {
        self.old.zip(self.new).is_some_and(|(old, new)| (old.boxed, new.boxed) == (Some(false), Some(true)))
    }
}

/// How the things of two builds pair up.
#[derive(Default)]
pub struct Matched<'a> {
    /// Everything that is not the same in both.
    pub differing: Vec<Differing<'a>>,
    /// How many cannot be compared, since an earlier release knew less of their size than is known now.
    pub newly_sized: u64,
}

/// Matches the old things with the new. `outdated` is the side, 0 or 1, that an earlier release read, if one did.
pub fn matched(mut sides: [Vec<Measured<'_>>; 2], outdated: Option<usize>) -> Matched<'_> {
    // Equal things go first, so that only what really changed is paired up, largest with largest.
    let size = |thing: &Measured<'_>| (thing.key, Reverse(thing.bytes), thing.boxed);
    let newly_sized = outdated.map_or(0, |outdated| {
        take_pairs(&mut sides, |thing, _| (size(thing), thing.at_least), |_, _| ());
        take_newly_sized(&mut sides, outdated)
    });
    take_pairs(&mut sides, |thing, _| size(thing), |_, _| ());
    let mut differing = Vec::new();
    let changed = |old, new| differing.push(Differing { old: Some(old), new: Some(new) });
    take_pairs(&mut sides, |thing, side| thing.key.ok_or(side), changed);
    if outdated.is_some() {
        take_pairs(
            &mut sides,
            |thing, side| (thing.module, thing.name.map(own_name).ok_or(side), thing.bytes),
            |_, _| (),
        );
    }
    // A function without a symbol may be any of its size that has one in the other build.
    take_pairs(&mut sides, |thing, side| (thing.bytes, thing.key.is_some() == (side == 0)), |_, _| ());

    let [removed, added] = sides;
    differing.extend(removed.into_iter().map(|old| Differing { old: Some(old), new: None }));
    differing.extend(added.into_iter().map(|new| Differing { old: None, new: Some(new) }));
    Matched { differing, newly_sized }
}

/// A name without what is around it, which one release may spell out further than another.
pub(super) fn own_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Takes out each lower bound of the outdated side with the smallest namesake that it is a bound of.
fn take_newly_sized(sides: &mut [Vec<Measured<'_>>; 2], outdated: usize) -> u64 {
    let place = |thing: &Measured<'_>| (thing.key, thing.bytes);
    let [bounds, current] = [outdated, 1 - outdated].map(|side| {
        let mut things = std::mem::take(&mut sides[side]);
        tiny_sort::stable::sort_by_key(&mut things, place);
        things
    });
    let (mut current, mut taken) = (current.into_iter().peekable(), 0);
    for bound in bounds {
        sides[1 - outdated].extend(std::iter::from_fn(|| current.next_if(|it| place(it) < place(&bound))));
        match current.next_if(|it| bound.at_least && it.key == bound.key) {
            Some(_) => taken += 1,
            None => sides[outdated].push(bound),
        }
    }
    sides[1 - outdated].extend(current);
    taken
}

/// Takes out each pair, one from either side, to which `key` gives the same. It is told the side, 0 or 1.
fn take_pairs<'a, K: Ord>(
    sides: &mut [Vec<Measured<'a>>; 2],
    key: impl Fn(&Measured<'a>, usize) -> K,
    mut take: impl FnMut(Measured<'a>, Measured<'a>),
) {
    let [mut old, mut new] = [0, 1].map(|side| {
        let mut things = std::mem::take(&mut sides[side]);
        tiny_sort::stable::sort_by_key(&mut things, |thing| key(thing, side));
        things.into_iter().peekable()
    });
    while let (Some(&one), Some(&other)) = (old.peek(), new.peek()) {
        match key(&one, 0).cmp(&key(&other, 1)) {
            Ordering::Less => sides[0].extend(old.next()),
            Ordering::Greater => sides[1].extend(new.next()),
            Ordering::Equal => {
                take(one, other);
                old.next();
                new.next();
            }
        }
    }
    sides[0].extend(old);
    sides[1].extend(new);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::inventory::Key;

    /// An empty name stands for a function without a symbol.
    fn changes(old: &[(&'static str, u64)], new: &[(&'static str, u64)]) -> Vec<(Option<u64>, Option<u64>)> {
        let thing = |&(name, bytes): &(&'static str, u64)| Measured {
            key: (!name.is_empty()).then(|| Key::of(name)),
            name: Some(name),
            image: "I",
            module: "M",
            bytes,
            at_least: false,
            fixed_bytes: None,
            boxed: None,
            id: None,
        };
        let found = matched([old, new].map(|side| side.iter().map(thing).collect()), None).differing;
        found.iter().map(|it| (it.old.map(|old| old.bytes), it.new.map(|new| new.bytes))).collect()
    }

    #[test]
    fn repeated_names_are_multisets() {
        assert_eq!(changes(&[("f", 8), ("f", 16)], &[("f", 16), ("f", 8)]), []);
        assert_eq!(changes(&[("f", 8), ("f", 16)], &[("f", 16), ("f", 32)]), [(Some(8), Some(32))]);
        assert_eq!(changes(&[("f", 8)], &[("f", 8), ("f", 8)]), [(None, Some(8))]);
    }

    #[test]
    fn what_an_earlier_release_read_or_named_less_fully_is_no_change() {
        let thing = |name: &'static str, bytes, at_least| {
            let key = (!name.is_empty()).then(|| Key::of(name));
            Measured { name: Some(name), at_least, ..Measured::small_frame("I", bytes, key) }
        };
        let old = vec![thing("", 32, true), thing("", 32, false), thing("A.Local", 8, false)];
        let new = vec![thing("", 32, false), thing("", 216, false), thing("A.f().Local", 8, false)];
        let found = matched([old.clone(), new.clone()], Some(0));
        assert_eq!((found.differing.len(), found.newly_sized), (0, 1));
        assert_eq!(matched([old, new], None).differing.len(), 4);
    }

    #[test]
    fn only_a_function_without_a_symbol_is_matched_by_size() {
        assert_eq!(changes(&[("", 8), ("f", 16)], &[("g", 8), ("", 16)]), []);
        assert_eq!(changes(&[("", 8)], &[("", 16)]), [(Some(8), None), (None, Some(16))]);
        assert_eq!(changes(&[("f", 8)], &[("g", 8)]), [(Some(8), None), (None, Some(8))]);
    }
}
