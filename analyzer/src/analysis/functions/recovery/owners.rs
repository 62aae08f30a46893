//! Types from callers.
//!
//! A closure belongs to the one function that takes its address. The compiler puts a type's witnesses after its
//! declarations, so any other function belongs to a type if it lies just before one of the type's members, and
//! only that type's code uses it.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Anchor, Recovered, Standing};
use crate::Subject;
use crate::analysis::functions::{Functions, Reference, Use};
use crate::analysis::{async_pointers, heap_metadata};
use crate::code::Undecodable;
use crate::image::Address;

const ASYNC_PART: &str = "async part of ";

/// A function whose uses of others are yet to be followed.
struct Lead {
    function: usize,
    /// What its closures are said to be in.
    place: Rc<str>,
    /// What it may be only the entrance to.
    stands_for: Option<Entrance>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entrance {
    Member,
    Closure,
}

/// The functions that use one.
#[derive(Clone, Copy)]
enum Users<'a> {
    None,
    /// Each is a member of that type, or lies just before one.
    Alike {
        owner: Option<&'a Rc<str>>,
        is_one: bool,
        /// How many of them are members themselves.
        members: u8,
    },
    Mixed,
}

struct Follower<'a> {
    functions: &'a Functions,
    members: Vec<&'a Anchor>,
    users: Vec<Users<'a>>,
    destructors: FxHashSet<Address>,
    async_entries: FxHashSet<Address>,
    known: Vec<Recovered>,
}

/// What is known of each function, from the anchors on.
pub(super) async fn of_callers(
    subject: Subject<'_>,
    functions: &Functions,
    anchors: &[Anchor],
    unnamed: &[bool],
) -> Vec<Recovered> {
    let count = functions.all.len();
    let mut follower = Follower {
        functions,
        members: anchors
            .iter()
            .filter(|it| matches!(it.standing, Standing::Member | Standing::Thunk))
            .collect(),
        users: vec![Users::None; count],
        destructors: heap_metadata::records(subject).await.0.iter().map(|it| it.destructor).collect(),
        async_entries: async_pointers::pointers(subject).await.by_entry.iter().map(|it| it.entry).collect(),
        known: vec![Recovered::default(); count],
    };
    let mut is_open: Vec<_> = (0..count)
        .map(|index| {
            unnamed[index]
                && functions.all[index].frame != Err(Undecodable::JumpTable)
                && !is_helper(functions, index)
        })
        .collect();
    for anchor in anchors {
        (follower.known[anchor.function], is_open[anchor.function]) = (anchor.says.clone(), false);
    }
    for user in 0..count {
        subject.job.tick("Recovering names", user, count).await;
        follower.note_uses(user);
    }

    let lead = |anchor: &&Anchor| {
        let Recovered { description, is_name, owner, .. } = anchor.says.clone();
        let stands_for = (anchor.standing == Standing::Thunk && is_name).then_some(Entrance::Member);
        Some(Lead {
            function: anchor.function,
            place: if is_name { description } else { owner }?,
            stands_for,
        })
    };
    let mut pending: VecDeque<_> = follower.members.iter().filter_map(lead).collect();
    let mut done = 0;
    while let Some(lead) = pending.pop_front() {
        subject.job.tick("Recovering names", done, count).await;
        done += 1;
        for reference in functions.references.of(lead.function) {
            if let Some(next) = is_open[reference.to()].then(|| follower.follow(&lead, *reference)).flatten()
            {
                is_open[next.function] = false;
                pending.push_back(next);
            }
        }
    }
    follower.known
}

impl<'a> Follower<'a> {
    /// The type of the first member at or after a function.
    fn next_owner(&self, function: usize) -> Option<&'a Rc<str>> {
        self.members.get(self.members.partition_point(|it| it.function < function))?.says.owner.as_ref()
    }

    fn note_uses(&mut self, user: usize) {
        let own = self.next_owner(user);
        let member = u8::from(self.members.binary_search_by_key(&user, |it| it.function).is_ok());
        let uses = self.functions.references.of(user).chunk_by(|one, other| one.to() == other.to());
        for used in uses.map(|same| same[0].to()).filter(|used| *used != user) {
            self.users[used] = match self.users[used] {
                Users::None => Users::Alike { owner: own, is_one: true, members: member },
                Users::Alike { owner, members, .. } if owner == own => {
                    Users::Alike { owner, is_one: false, members: members.saturating_add(member) }
                }
                _ => Users::Mixed,
            };
        }
    }

    fn follow(&mut self, lead: &Lead, reference: Reference) -> Option<Lead> {
        let (function, mut says) = (reference.to(), self.known[lead.function].clone());
        let Users::Alike { owner: of_users, is_one, members } = self.users[function] else { return None };
        let is_beside =
            self.next_owner(function) == says.owner.as_ref() && (is_one || of_users == says.owner.as_ref());
        let (user, start) =
            (self.functions.all[lead.function].traits, self.functions.bounds.range(function).start);
        let mut next = Lead { function, place: Rc::clone(&lead.place), stands_for: None };

        // What is left of a merged function passes on the addresses of what it called, not of closures.
        let is_part = is_one && reference.kind == Use::Address && (user.is_async || !user.forwards);
        // The optimizer may move a member's body to a specialization, which it puts after the witnesses.
        let is_behind = user.forwards
            && match lead.stands_for {
                Some(Entrance::Member) => members == 1 && reference.kind != Use::Address,
                Some(Entrance::Closure) => is_one && (is_beside || says.owner.is_none()),
                None => false,
            };
        let description = match (user.is_async, self.async_entries.contains(&start)) {
            _ if is_part && self.destructors.contains(&start) => {
                Some(format!("destructor of a context in {}", lead.place))
            }
            (true, false) if is_part && self.functions.all[function].traits.is_async => {
                Some(format!("{ASYNC_PART}{}", says.description.as_deref()?.trim_start_matches(ASYNC_PART)))
            }
            // Async code takes the address of each function that it awaits.
            (false, _) | (_, false) if is_part => {
                next.stands_for = Some(Entrance::Closure);
                Some(format!("closure in {}", lead.place))
            }
            _ if is_behind => None,
            _ => {
                next.place = says.owner.clone().filter(|_| is_beside)?;
                Some(format!("function in {}", next.place))
            }
        };
        match description {
            Some(description) => (says.description, says.is_name) = (Some(description.into()), false),
            None if lead.stands_for == Some(Entrance::Member) => {
                self.known[lead.function].description = Some(format!("thunk for {}", lead.place).into());
            }
            None => {}
        }
        self.known[function] = says;
        Some(next)
    }
}

/// Helpers are made for the types that a function uses, not for the one that it belongs to. What is left of a merged
/// helper only calls the shared code.
fn is_helper(functions: &Functions, index: usize) -> bool {
    let is_one = |index: usize| {
        let function = &functions.all[index];
        function.traits.is_accessor || function.is_value_operation || function.is_outlined
    };
    let mut calls = functions.references.of(index).iter().filter(|it| it.kind != Use::Address);
    is_one(index) || functions.all[index].traits.forwards && calls.any(|call| is_one(call.to()))
}
