//! Every method of a type that symbols or metadata reveal, with the ways in which a call can reach it.

use swiftscope_demangle::{Role, Tree};
use swiftscope_model::Choice;

use super::catalog::{Catalog, catalog};
use super::messages::{Listed, level_of};
use super::naming::{self, EntryName};
use super::symbols::{Declared, Functions, functions};
use super::{Id, Origin, Pointee, Vtable, WitnessTable};
use crate::image::Address;
use crate::objc::method::Side;
use crate::swift::context::{self, Context, ContextKind, without_module};
use crate::swift::member::Member;
use crate::{Result, Subject};

/// A way in which a call can reach a method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// By its address.
    Static,
    /// Through the slot at this position in the class's vtable.
    Vtable(usize),
    /// Through the entry at this position in the table of this conformance.
    Witness(Address, usize),
    /// By this selector.
    Message(Side, String),
}

impl Route {
    /// What the reader sees.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Static => "static",
            Self::Vtable(_) => "vtable",
            Self::Witness(..) => "witness",
            Self::Message(..) => "message",
        }
    }
}

/// A method, accessor or initializer.
#[derive(Clone)]
pub struct Method<'a> {
    /// Its name without its type, or its kind if it has no symbol.
    pub name: String,
    /// Its symbol.
    pub symbol: Option<String>,
    /// Its code, or the thunk that stands for it.
    pub code: Pointee<'a>,
    /// What it is.
    pub flags: Option<Member>,
    /// How a call can reach it.
    pub routes: Vec<Route>,
    /// Why, in a sentence for each route.
    pub evidence: Vec<String>,
}

/// The methods of the type or the protocol extensions whose descriptor is at an address.
pub async fn methods(subject: Subject<'_>, descriptor: Address) -> Result<Vec<Method<'_>>> {
    let (catalog, functions) = (catalog(subject).await, functions(subject).await);
    let kind = Context::read(subject.image, descriptor)?.kind;
    let mut declared = functions.members(subject, &context::qualified_name(subject.image, descriptor)?);
    // Private types of different files may share a name, but not a discriminator.
    let own_symbol = subject.binary.names.first_at(descriptor);
    if let Some(discriminator) = own_symbol.and_then(private_discriminator) {
        declared.retain(|member| member.symbol.contains(discriminator));
    }

    let mut list = Methods {
        subject,
        methods: declared.iter().map(|member| Method::declared(subject, member)).collect(),
    };
    if kind == ContextKind::Class {
        list.add_slots(&Vtable::read(subject, descriptor)?);
        let level = level_of(subject, Id::Class(descriptor))?;
        for listed in level.iter().flat_map(|level| Side::BOTH.map(|side| level.methods(side))).flatten() {
            list.add_message(listed);
        }
    }
    for (method, member) in list.methods.iter_mut().zip(&declared) {
        method.explain_direct_call(member, kind);
    }
    for entry in catalog.conformances_of(descriptor) {
        if let Ok(table) = WitnessTable::read(subject, entry.descriptor) {
            list.add_witnesses(&table, &catalog, &functions);
        }
    }
    Ok(list.methods)
}

/// The 32 hexadecimal digits by which a mangled name tells one file's private declarations from another's.
fn private_discriminator(symbol: &str) -> Option<&str> {
    let digits = |(start, _)| symbol.get(start + 1..start + 33);
    symbol
        .match_indices('_')
        .filter_map(digits)
        .find(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// What stands for an entry without a name: its kind and its offset, or else its position.
fn entry_label(name: &EntryName, member: Option<Member>, offset: Option<u64>, position: usize) -> String {
    name.member.clone().unwrap_or_else(|| {
        let kind = member.map_or("entry", |member| member.kind.label());
        offset.map_or_else(|| format!("{kind} {}", position + 1), |offset| format!("{kind} +{offset}"))
    })
}

/// What links and the reader call each slot. No two are the same.
pub fn slot_labels(vtable: &Vtable<'_>, names: &[EntryName]) -> Vec<Choice> {
    labels(names, vtable.slots.iter().map(|slot| (slot.member, slot.offset)))
}

/// What links and the reader call each witness. No two are the same.
pub fn witness_labels(table: &WitnessTable<'_>, names: &[EntryName]) -> Vec<Choice> {
    labels(names, table.entries.iter().map(|entry| (entry.member(), entry.offset)))
}

/// Links tell overloads apart by number, and the reader by their types.
fn labels(names: &[EntryName], entries: impl Iterator<Item = (Option<Member>, Option<u64>)>) -> Vec<Choice> {
    let entries = names.iter().zip(entries).enumerate();
    let plain: Vec<_> =
        entries.map(|(at, (name, (member, offset)))| entry_label(name, member, offset, at)).collect();
    let typed =
        naming::overloads_apart(plain.iter().cloned().zip(names.iter().map(|it| it.declaration.as_deref())));
    naming::distinct(plain)
        .into_iter()
        .zip(naming::distinct(typed))
        .map(|(key, label)| Choice { key, label })
        .collect()
}

/// The one declaration that a witness thunk can stand for. Among overloads, names do not say which.
fn sole_match<'d>(declared: &'d [Declared], name: &str, member: Option<Member>) -> Option<&'d Declared> {
    let mut matching =
        declared.iter().filter(|candidate| is_alike(&candidate.member, Some(candidate.flags), name, member));
    matching.next().filter(|_| matching.next().is_none())
}

fn is_alike(name: &str, flags: Option<Member>, other: &str, other_flags: Option<Member>) -> bool {
    name == other && flags.zip(other_flags).is_none_or(|(one, other)| one.is_instance == other.is_instance)
}

struct Methods<'a> {
    subject: Subject<'a>,
    methods: Vec<Method<'a>>,
}

impl<'a> Methods<'a> {
    /// The method with that symbol, or else `new`, added to the list.
    fn find_or_add(&mut self, symbol: Option<&str>, new: Method<'a>) -> &mut Method<'a> {
        let known = symbol.and_then(|symbol| {
            self.methods.iter().position(|method| method.symbol.as_deref() == Some(symbol))
        });
        let position = known.unwrap_or_else(|| {
            self.methods.push(new);
            self.methods.len() - 1
        });
        &mut self.methods[position]
    }

    fn add_slots(&mut self, vtable: &Vtable<'a>) {
        for (position, (slot, name)) in vtable.slots.iter().zip(vtable.names()).enumerate() {
            if slot.origin == Origin::Inherited {
                continue;
            }
            let label = entry_label(&name, slot.member, slot.offset, position);
            let method = self.find_or_add(
                name.symbol.as_deref(),
                Method::new(label, name.symbol.clone(), slot.code, slot.member),
            );
            let place =
                slot.offset.map_or_else(|| "a slot".into(), |offset| format!("the slot at +{offset}"));
            let verb = if slot.origin == Origin::New { "Has" } else { "Overrides" };
            if slot.code.is_dead() {
                method
                    .evidence
                    .push(format!("{verb} {place}, which is dead: any call is direct or inlined."));
            } else {
                method.reach(Route::Vtable(position), format!("{verb} {place}."));
            }
            if slot.member.is_some_and(|member| member.is_dynamic) {
                method.evidence.push("It is `dynamic` without `@objc`: replaceable, but no message.".into());
            }
        }
    }

    fn add_message(&mut self, listed: Listed<'a>) {
        let Listed { method: entry, side, category, code, .. } = listed;
        let thunk = self.thunk_of(code, entry.selector);
        let own = Method::new(listed.signed(), thunk.clone(), code, None);
        let method = self.find_or_add(thunk.as_deref().and_then(|thunk| thunk.strip_suffix("To")), own);
        let has_slot = method.routes.iter().any(|route| matches!(route, Route::Vtable(_)));
        let how = match category {
            _ if has_slot => "`@objc`: Objective-C sends",
            Some(_) => "`@objc` in an extension: callers send",
            None => "`@objc` with no slot: callers can send",
        };
        method.reach(Route::Message(side, entry.selector.into()), format!("{how} `{}`.", entry.selector));
    }

    /// The symbol of an `@objc` thunk. If it is folded, only the selector's likeness to a name tells which.
    fn thunk_of(&self, code: Pointee<'_>, selector: &str) -> Option<String> {
        let is_named_alike = |symbol: &&str| {
            let own = symbol.strip_suffix("To");
            let method = self.methods.iter().find(|method| own.is_some() && method.symbol.as_deref() == own);
            method.is_some_and(|method| method.name.split(['(', '.']).next() == selector.split(':').next())
        };
        let folded = || {
            self.subject
                .binary
                .names
                .at(code.address()?)
                .map(|symbol| symbol.name)
                .find(is_named_alike)
                .map(Into::into)
        };
        let is_thunk =
            |symbol: &String| Tree::symbol(symbol).is_ok_and(|tree| tree.root().has_role(Role::ObjCThunk));
        code.sole_symbol().or_else(folded).filter(is_thunk)
    }

    fn add_witnesses(&mut self, table: &WitnessTable<'a>, catalog: &Catalog, functions: &Functions) {
        let qualified = table.protocol_name();
        let protocol = without_module(&qualified);
        let extension = functions.members(self.subject, &qualified);
        let names = table.names(&catalog.hints_for(table));
        let own_count = self.methods.len();
        for (position, (entry, name)) in
            table.entries.iter().zip(&names).enumerate().filter(|(_, (entry, _))| entry.is_callable())
        {
            let (route, member) = (Route::Witness(table.conformance.address, position), entry.member());
            let label = entry_label(name, member, entry.offset, position);
            let is_own = |method: &&mut Method<'_>| {
                name.member.is_some()
                    && !method.is_only_witness()
                    && is_alike(&method.name, method.flags, &label, member)
            };
            let mut own: Vec<_> = self.methods[..own_count].iter_mut().filter(is_own).collect();
            if let [method] = own.as_mut_slice() {
                method.reach(route, format!("Meets a requirement of `{protocol}`."));
                continue;
            }
            let how = if entry.is_default {
                format!("The default for a requirement of `{protocol}`.")
            } else if own.is_empty() && sole_match(&extension, &label, member).is_some() {
                format!(
                    "A requirement of `{protocol}`. An extension has a default, and this type has no symbol of that name."
                )
            } else {
                format!("The thunk for a requirement of `{protocol}`.")
            };
            let mut thunk = Method::new(label, name.symbol.clone(), entry.value, member);
            thunk.reach(route, how);
            self.methods.push(thunk);
        }
        // Without every requirement's name, a method of the extension might be one of them.
        if table.is_complete && names.iter().all(|name| name.member.is_some()) {
            let is_required =
                |name: &str| names.iter().any(|required| required.member.as_deref() == Some(name));
            for method in self.methods[..own_count].iter_mut().filter(|method| !is_required(&method.name)) {
                if sole_match(&extension, &method.name, method.flags).is_some() {
                    method.evidence.push(format!("`{protocol}` has it only in an extension, so no call through the protocol comes here."));
                }
            }
        }
    }
}

impl<'a> Method<'a> {
    fn new(name: String, symbol: Option<String>, code: Pointee<'a>, flags: Option<Member>) -> Self {
        Self { name, symbol, code, flags, routes: Vec::new(), evidence: Vec::new() }
    }

    fn declared(subject: Subject<'a>, member: &Declared) -> Self {
        let code = Pointee::At(subject.binary, member.address);
        Self::new(member.member.clone(), Some(member.symbol.clone()), code, Some(member.flags))
    }

    fn reach(&mut self, route: Route, evidence: String) {
        self.routes.push(route);
        self.evidence.push(evidence);
    }

    fn is_only_witness(&self) -> bool {
        !self.routes.is_empty() && self.routes.iter().all(|route| matches!(route, Route::Witness(..)))
    }

    /// Names cannot tell `final` from an extension in the class's own module, so the evidence says both.
    fn explain_direct_call(&mut self, member: &Declared, owner: ContextKind) {
        let evidence = match owner {
            _ if !self.routes.is_empty() => return,
            ContextKind::Protocol => "In a protocol extension: no table has it.",
            ContextKind::Class if member.in_extension => "In an extension, which adds no slot.",
            ContextKind::Class => "No live slot: `final`, in an extension, or never overridden.",
            _ => "A value type has no subclasses.",
        };
        self.reach(Route::Static, evidence.into());
    }

    /// Its name with its type's, such as `Drink.addShot()`.
    pub fn full_name(&self) -> String {
        self.symbol.as_deref().map_or_else(|| self.name.clone(), naming::simplified)
    }
}
