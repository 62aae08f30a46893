//! Names for the entries of tables. They come from symbols, and a folded function has several.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{
    AccessorKind, Declaration, DeclarationKind, Node, ParameterConvention, Role, Style, Tree, demangle,
};

use super::Pointee;
use crate::Binary;
use crate::image::Address;
use crate::swift::context::without_module;
use crate::swift::member::{Member, MemberKind};

/// What an entry of a table is called. A stripped binary leaves all of it unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryName {
    /// The method or requirement alone, such as `speak()` or `legs.get`.
    pub member: Option<String>,
    /// The function in the entry, such as `Dog.speak()`.
    pub function: Option<String>,
    /// That function's symbol.
    pub symbol: Option<String>,
    /// A symbol that is certain to have the member's types, which that of a folded function is not.
    pub declaration: Option<String>,
}

/// What is known of an entry before its function's symbols are read.
pub(super) struct Expected<'a> {
    /// The qualified name of the type whose function it is.
    pub owner: Option<&'a str>,
    /// The protocol, if it is a witness.
    pub protocol: Option<&'a str>,
    /// The symbol of its method descriptor.
    pub descriptor: Option<String>,
    /// Its name, as another table of the same protocol gives it.
    pub hint: Option<&'a str>,
    /// Its flags.
    pub member: Option<Member>,
}

/// `speak()`, `legs.get` or `init(grams:)`: a member without its type, short enough for a cell.
pub fn member_name(declaration: &Declaration<'_>) -> Option<String> {
    let mut name = declaration.name()?.to_owned();
    if let Some(function) = declaration.function() {
        let labels =
            function.parameters.iter().map(|parameter| format!("{}:", parameter.label.unwrap_or("_")));
        name = format!("{name}({})", labels.collect::<String>());
    }
    let accessor = match declaration.accessor {
        None => return Some(name),
        Some(AccessorKind::Getter) => "get",
        Some(AccessorKind::Setter) => "set",
        Some(AccessorKind::Modify | AccessorKind::YieldingMutate) => "modify",
        Some(AccessorKind::Read | AccessorKind::YieldingBorrow) => "read",
        Some(AccessorKind::WillSet) => "willSet",
        Some(AccessorKind::DidSet) => "didSet",
        Some(_) => "accessor",
    };
    Some(format!("{name}.{accessor}"))
}

/// The flags that a declaration's entry in a table would have.
pub(super) fn member_of(declaration: &Declaration<'_>) -> Member {
    let kind = match (declaration.accessor, declaration.kind) {
        (Some(AccessorKind::Getter), _) => MemberKind::Getter,
        (Some(AccessorKind::Setter), _) => MemberKind::Setter,
        (Some(AccessorKind::Read | AccessorKind::YieldingBorrow), _) => MemberKind::Read,
        (Some(AccessorKind::Modify | AccessorKind::YieldingMutate), _) => MemberKind::Modify,
        (_, DeclarationKind::AllocatingInitializer | DeclarationKind::Initializer) => MemberKind::Initializer,
        _ => MemberKind::Method,
    };
    Member {
        kind,
        is_instance: !declaration.is_static && kind != MemberKind::Initializer,
        is_async: declaration.function().is_some_and(|function| function.traits.is_async),
        is_dynamic: false,
    }
}

/// The flags of the declaration that a symbol is, or is derived from.
pub fn member_of_symbol(symbol: &str) -> Option<Member> {
    let tree = Tree::symbol(symbol).ok()?;
    tree.root().declaration().filter(|_| !tree.root().has_role(Role::FieldOffset)).as_ref().map(member_of)
}

/// The [`member_name`] of the declaration that a symbol is, or is derived from.
pub fn declared_name(symbol: Option<&str>) -> Option<String> {
    member_name(&Tree::symbol(symbol?).ok()?.root().declaration()?)
}

/// A symbol as source reads.
pub fn simplified(symbol: &str) -> String {
    demangle(symbol, Style::Simplified).into_owned()
}

/// The same labels, with a number after each repeat, so that a link can name one overload.
pub fn distinct(labels: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = FxHashMap::<String, u32>::default();
    let number = |label: String| {
        let count = seen.entry(label.clone()).or_default();
        *count += 1;
        if *count == 1 { label } else { format!("{label} #{count}") }
    };
    labels.into_iter().map(number).collect()
}

/// The same names, with as much of their types as tells overloads apart. Each comes with a symbol that declares it.
pub fn overloads_apart<'s>(members: impl IntoIterator<Item = (String, Option<&'s str>)>) -> Vec<String> {
    let (mut names, symbols): (Vec<_>, Vec<_>) = members.into_iter().unzip();
    let spellings: [fn(&Declaration<'_>, &str) -> String; 2] =
        [with_parameters, |declaration, name| format!("{name}{}", result(declaration))];
    for spell in spellings {
        let mut counts = FxHashMap::<String, u32>::default();
        names.iter().for_each(|name| *counts.entry(name.clone()).or_default() += 1);
        for (name, symbol) in names.iter_mut().zip(&symbols).filter(|(name, _)| counts[*name] > 1) {
            let tree = symbol.and_then(|symbol| Tree::symbol(symbol).ok());
            if let Some(declaration) = tree.as_ref().and_then(|tree| tree.root().declaration())
                && declaration.function().is_some()
            {
                *name = spell(&declaration, name);
            }
        }
    }
    names
}

/// `visit(_: Token)` for `visit(_:)`.
pub fn with_parameters(function: &Declaration<'_>, name: &str) -> String {
    let parameters = function.function().map(|it| it.parameters).unwrap_or_default();
    let label = |label: Option<&str>| format!("{}:", label.unwrap_or("_"));
    let labels = format!("({})", parameters.iter().map(|it| label(it.label)).collect::<String>());
    let typed = parameters.iter().map(|it| {
        let convention = if it.convention == ParameterConvention::InOut { "inout " } else { "" };
        let repeats = if it.variadic { "..." } else { "" };
        format!("{} {convention}{}{repeats}", label(it.label), it.ty.print(Style::Simplified))
    });
    let typed = format!("({})", typed.collect::<Vec<_>>().join(", "));
    match name.rsplit_once(&labels) {
        Some((before, after)) => format!("{before}{typed}{after}"),
        None => format!("{name} {typed}"),
    }
}

/// What follows a function's parameters.
pub fn result(function: &Declaration<'_>) -> String {
    let describe = |it: swiftscope_demangle::Function<'_>| {
        format!(
            "{} -> {}",
            if it.traits.is_async { " async" } else { "" },
            it.result.print(Style::Simplified)
        )
    };
    function.function().map(describe).unwrap_or_default()
}

/// Names an entry by the symbol that belongs to it.
pub(super) fn name_entry(code: Pointee<'_>, expected: &Expected<'_>) -> EntryName {
    let declared = declared_name(expected.descriptor.as_deref()).or_else(|| expected.hint.map(Into::into));
    let mut fitting: Vec<_> = candidates(code, expected.owner).into_iter().map(Candidate::new).collect();
    fitting.retain(|candidate| candidate.fits(expected, declared.as_deref()));

    // Overloads share a name, but only one has the descriptor's mangling.
    let own = expected.descriptor.as_deref().and_then(|symbol| symbol.strip_suffix("Tq"));
    tiny_sort::stable::sort_by_key(&mut fitting, |candidate| {
        (Some(candidate.symbol.as_str()) != own, candidate.symbol.clone())
    });
    match fitting.first() {
        Some(first) if fitting.iter().all(|other| other.member == first.member) => EntryName {
            member: declared.or_else(|| first.member.clone()),
            function: Some(simplified(&first.symbol)),
            symbol: Some(first.symbol.clone()),
            declaration: expected.descriptor.clone().or((fitting.len() == 1).then(|| first.symbol.clone())),
        },
        Some(_) => EntryName::default(),
        None => {
            let qualified = |member| Some(format!("{}.{member}", without_module(expected.owner?)));
            let symbol = code.sole_symbol();
            let function =
                declared.as_deref().and_then(qualified).or_else(|| symbol.as_deref().map(simplified));
            EntryName { member: declared, function, symbol, declaration: expected.descriptor.clone() }
        }
    }
}

struct Candidate {
    symbol: String,
    member: Option<String>,
    flags: Option<Member>,
    owner: Option<String>,
    protocol: Option<String>,
    is_thunk_for_objc: bool,
}

impl Candidate {
    fn new(symbol: String) -> Self {
        let tree = Tree::symbol(&symbol).ok();
        let root = tree.as_ref().map(Tree::root);
        let declaration = root.and_then(Node::declaration);
        Self {
            member: declaration.as_ref().and_then(member_name),
            flags: declaration.as_ref().map(member_of),
            owner: root.and_then(owner_name),
            protocol: root
                .and_then(Node::conformance)
                .map(|conformance| conformance.protocol.qualified_name()),
            is_thunk_for_objc: root.is_some_and(|root| root.has_role(Role::ObjCThunk)),
            symbol,
        }
    }

    fn fits(&self, expected: &Expected<'_>, declared: Option<&str>) -> bool {
        let Some(flags) = self.flags.filter(|_| !self.is_thunk_for_objc) else { return false };
        let same_flags =
            |member: Member| member.kind == flags.kind && member.is_instance == flags.is_instance;
        expected.owner.is_none_or(|owner| self.owner.as_deref() == Some(owner))
            && self.protocol.as_deref() == expected.protocol
            && declared.is_none_or(|declared| self.member.as_deref() == Some(declared))
            && expected.member.is_none_or(same_flags)
    }
}

/// The qualified name of the type that a symbol belongs to.
pub(super) fn owner_name(symbol: Node<'_>) -> Option<String> {
    symbol.owner().map(Node::qualified_name)
}

/// The symbols of one address, by the type that each belongs to.
type ByOwner = FxHashMap<String, Vec<String>>;

/// Thousands of tables can share one folded function, which then has thousands of names.
#[derive(Default)]
struct Folded(RefCell<FxHashMap<Address, Rc<ByOwner>>>);

/// The symbols of a function that could belong to a type.
pub(super) fn candidates(code: Pointee<'_>, owner: Option<&str>) -> Vec<String> {
    match (code, owner) {
        (Pointee::At(binary, address), Some(owner)) if code.is_folded() => {
            by_owner(binary, address).get(owner).cloned().unwrap_or_default()
        }
        _ => code.sole_symbol().into_iter().collect(),
    }
}

fn by_owner(binary: &Binary, address: Address) -> Rc<ByOwner> {
    let folded = binary.shared::<Folded>();
    let mut folded = folded.0.borrow_mut();
    let group = || {
        let mut groups = ByOwner::default();
        for symbol in binary.names.at(address) {
            if let Some(owner) = Tree::symbol(symbol.name).ok().and_then(|tree| owner_name(tree.root())) {
                groups.entry(owner).or_default().push(symbol.name.into());
            }
        }
        Rc::new(groups)
    };
    Rc::clone(folded.entry(address).or_insert_with(group))
}
