//! A conformance's witness table, entry by entry.

use swiftscope_demangle::{Role, Style, Symbol, Tree};

use super::naming::{self, EntryName, Expected};
use super::pointee::Pointee;
use crate::analysis::conformances::UNKNOWN;
use crate::image::{Address, Pointer};
use crate::swift::conformance::Conformance;
use crate::swift::context::{self, without_module};
use crate::swift::mangled;
use crate::swift::member::{Member, MemberKind};
use crate::swift::protocol::Protocol;
use crate::{Result, Subject};

/// How far a table of unknown size is searched for witnesses.
const MOST_UNCOUNTED_WITNESSES: u64 = 1024;

/// How a witness table comes to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It is complete in the file.
    Static,
    /// The runtime copies it from a pattern, and adds what depends on the type.
    Instantiated,
    /// The runtime builds it from pairs of requirement and witness, since the protocol may gain requirements.
    Resilient,
}

impl Form {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::Static => "static",
            Self::Instantiated => "built at run time",
            Self::Resilient => "resilient",
        }
    }
}

/// One entry of a witness table.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    /// Its offset in bytes; none if only the protocol's library, which was not dropped, knows it.
    pub offset: Option<u64>,
    /// The requirement that it meets.
    pub requirement: Pointee<'a>,
    /// What it holds: a function, another table or a mangled name. Unknown if the runtime fills it in.
    pub value: Pointee<'a>,
    /// Whether the runtime takes it from the protocol's defaults.
    pub is_default: bool,
    flags: Option<Member>,
}

/// A conformance's witness table.
pub struct WitnessTable<'a> {
    /// The image that declares the conformance.
    pub subject: Subject<'a>,
    /// Its descriptor.
    pub conformance: Conformance<'a>,
    /// The protocol and the image that defines it, if the app has that.
    pub protocol: Option<(Subject<'a>, Protocol<'a>)>,
    /// How the table comes to be.
    pub form: Form,
    /// Its entries, after the word that points at the descriptor.
    pub entries: Vec<Witness<'a>>,
    /// Whether those are all. A protocol that was not dropped may have more requirements.
    pub is_complete: bool,
}

impl<'a> WitnessTable<'a> {
    /// The table of the conformance whose descriptor is at an address.
    pub fn read(subject: Subject<'a>, descriptor: Address) -> Result<Self> {
        let conformance = Conformance::read(subject.image, descriptor)?;
        let protocol = match subject.declaration_at(conformance.protocol()?) {
            Some(found) => {
                let home = subject.with_image(found.image);
                Some((home, Protocol::read(home.image, found.descriptor)?))
            }
            None => None,
        };
        let stored_words = conformance.generic_table()?.map(|mut table| table.u16()).transpose()?;
        // Only a table that is built from pairs has no pattern.
        let form = match stored_words {
            _ if conformance.has_resilient_witnesses() => Form::Resilient,
            Some(_) if conformance.witness_table.is_none() => Form::Resilient,
            Some(_) => Form::Instantiated,
            None => Form::Static,
        };
        let is_complete = protocol.is_some() || form == Form::Instantiated;
        let mut table = Self { subject, conformance, protocol, form, entries: Vec::new(), is_complete };
        table.list_requirements();
        table.read_stored(stored_words.map(|words| u64::from(words).saturating_sub(1)))?;
        table.read_pairs()?;
        Ok(table)
    }

    /// The qualified name of the type that conforms.
    pub fn type_name(&self) -> String {
        self.checked(self.conformance.conforming_type().and_then(|ty| self.subject.binary.name_of_type(ty)))
    }

    /// The qualified name of the protocol.
    pub fn protocol_name(&self) -> String {
        self.checked(
            self.conformance.protocol().and_then(|protocol| context::name_of(self.subject.image, protocol)),
        )
    }

    /// `Cookie: Priced`.
    pub fn title(&self) -> String {
        format!("{}: {}", without_module(&self.type_name()), without_module(&self.protocol_name()))
    }

    /// The descriptor of the type that conforms, if this image defines it.
    pub fn local_type(&self) -> Option<Address> {
        self.conformance.conforming_type().ok()?.local_descriptor()
    }

    /// Its `where` clauses, as source would write them.
    pub fn conditions(&self) -> Result<Vec<String>> {
        self.conformance
            .conditions()?
            .iter()
            .map(|condition| condition.describe(self.subject.image))
            .collect()
    }

    /// What each entry is called. `hints` names the protocol's requirements, for dead and folded witnesses.
    pub fn names(&self, hints: &[Option<String>]) -> Vec<EntryName> {
        let (owner, protocol) = (self.type_name(), self.protocol_name());
        let name = |(index, entry): (usize, &Witness<'_>)| {
            let hint = hints.get(index).and_then(Option::as_deref);
            let member = entry.member();
            if member.is_some_and(|member| !member.kind.is_function()) {
                let name = hint
                    .map(Into::into)
                    .or_else(|| entry.requirement.symbol().and_then(|symbol| requirement_name(&symbol)));
                return EntryName { member: name, ..entry.name_of_value(member) };
            }
            let expected = Expected {
                owner: (!entry.is_default).then_some(&owner),
                protocol: (!entry.is_default).then_some(&protocol),
                descriptor: entry.requirement.symbol_ending("Tq"),
                hint,
                member,
            };
            naming::name_entry(entry.value, &expected)
        };
        self.entries.iter().enumerate().map(name).collect()
    }

    fn checked(&self, name: Result<Option<String>>) -> String {
        let name = self.subject.binary.checked("the conformance", self.conformance.address, name);
        name.flatten().unwrap_or_else(|| UNKNOWN.into())
    }

    fn list_requirements(&mut self) {
        let Some((home, protocol)) = &self.protocol else { return };
        for (requirement, word) in protocol.requirements.iter().zip(1..) {
            let flags = Some(requirement.member);
            let default = requirement.default.filter(|_| self.form == Form::Resilient);
            self.entries.push(Witness {
                offset: Some(8 * word),
                requirement: Pointee::At(home.binary, requirement.address),
                value: default
                    .map_or(Pointee::Unknown, |default| value_of(*home, flags, Pointer::Local(default))),
                is_default: default.is_some(),
                flags,
            });
        }
    }

    /// Reads the table or its pattern.
    fn read_stored(&mut self, stated_count: Option<u64>) -> Result<()> {
        let Some(table) = self.conformance.witness_table else { return Ok(()) };
        let count = match (stated_count, &self.protocol) {
            (Some(count), Some(_)) => count.min(self.entries.len() as u64),
            (Some(count), None) => count,
            (None, Some(_)) => self.entries.len() as u64,
            (None, None) => self.count_by_symbols(table),
        };
        let mut words = self.subject.image.at(table + 8 * u64::from(count > 0))?;
        for index in 0..count as usize {
            if index == self.entries.len() {
                self.entries.push(Witness::unlisted(Some(8 * (index as u64 + 1)), Pointee::Unknown));
            }
            let (pointer, entry) = (words.pointer()?, &mut self.entries[index]);
            if pointer != Pointer::Null {
                (entry.value, entry.is_default) = (value_of(self.subject, entry.flags, pointer), false);
            }
        }
        Ok(())
    }

    /// Without the protocol, the table reaches at least to its last witness thunk before the next symbol.
    fn count_by_symbols(&self, table: Address) -> u64 {
        let Subject { binary, image, .. } = self.subject;
        if binary.names.first_at(table).is_none() {
            return 0;
        }
        let holds_thunk = |word: &u64| {
            let code =
                image.pointer(table + 8 * word).map(|pointer| Pointee::function(binary, pointer).address());
            code.ok()
                .flatten()
                .is_some_and(|code| binary.names.at(code).take(8).any(|symbol| symbol.name.ends_with("TW")))
        };
        let words = (1..=MOST_UNCOUNTED_WITNESSES)
            .take_while(|word| binary.names.at(table + 8 * word).next().is_none());
        words.filter(holds_thunk).last().unwrap_or(0)
    }

    /// Reads the resilient witnesses, each into the entry of its requirement.
    fn read_pairs(&mut self) -> Result<()> {
        for mut pair in self.conformance.resilient_witnesses()? {
            let (requirement, witness) = (pair.indirectable()?, pair.relative()?);
            let index = self.index_of(requirement).unwrap_or_else(|| {
                self.entries.push(Witness::unlisted(None, Pointee::of(self.subject.binary, requirement)));
                self.entries.len() - 1
            });
            let entry = &mut self.entries[index];
            let pointer = witness.map_or(Pointer::Null, Pointer::Local);
            (entry.value, entry.is_default) = (value_of(self.subject, entry.flags, pointer), false);
        }
        Ok(())
    }

    fn index_of(&self, requirement: Pointer<'_>) -> Option<usize> {
        let (home, protocol) = self.protocol.as_ref()?;
        let address = requirement.local().or_else(|| home.image.export(requirement.import()?))?;
        protocol.requirements.binary_search_by_key(&address, |requirement| requirement.address).ok()
    }
}

/// An entry whose flags are unknown is taken for a function if it leads to code.
fn value_of<'a>(subject: Subject<'a>, flags: Option<Member>, pointer: Pointer<'a>) -> Pointee<'a> {
    let is_tagged_name = pointer.local().is_some_and(|address| {
        address.0 % 2 == 1 && subject.image.section_at(address).is_some_and(|section| !section.is_code)
    });
    let is_function = flags.map_or(!is_tagged_name, |flags| flags.kind.is_function());
    match is_function.then(|| Pointee::function(subject.binary, pointer)) {
        None | Some(Pointee::Unknown) => Pointee::of(subject.binary, pointer),
        Some(function) => function,
    }
}

impl<'a> Witness<'a> {
    fn unlisted(offset: Option<u64>, requirement: Pointee<'a>) -> Self {
        Self { offset, requirement, value: Pointee::Unknown, is_default: false, flags: None }
    }

    /// What it is for: by the protocol's descriptor, or else by the names of its requirement and its witness.
    pub fn member(&self) -> Option<Member> {
        let of_symbol = |symbol: String| {
            let kind = match Tree::symbol(&symbol).ok()?.root().as_symbol() {
                Symbol::Derived { role: Role::BaseConformanceDescriptor | Role::WitnessTable, .. } => {
                    MemberKind::BaseProtocol
                }
                Symbol::Derived { role: Role::AssociatedTypeDescriptor, .. } => MemberKind::AssociatedType,
                Symbol::Derived { role: Role::AssociatedConformanceDescriptor, .. } => {
                    MemberKind::AssociatedConformance
                }
                _ => return naming::member_of_symbol(&symbol),
            };
            Some(Member { kind, is_instance: false, is_async: false, is_dynamic: false })
        };
        self.flags
            .or_else(|| self.requirement.symbol().or_else(|| self.value.sole_symbol()).and_then(of_symbol))
    }

    /// Whether a call can go through it.
    pub fn is_callable(&self) -> bool {
        self.value.is_live() && self.member().map_or(self.value.is_code(), |member| member.kind.is_function())
    }

    /// The type or the table that an entry names.
    fn name_of_value(&self, member: Option<Member>) -> EntryName {
        match (self.value, member.map(|member| member.kind)) {
            (Pointee::At(binary, tagged), Some(MemberKind::AssociatedType)) => {
                let ty = mangled::type_at(&binary.image, Address(tagged.0 & !1)).ok();
                EntryName {
                    function: ty.map(|ty| ty.root().print(Style::Simplified)),
                    ..EntryName::default()
                }
            }
            _ => {
                let symbol = self.value.symbol_ending("WP");
                EntryName {
                    function: symbol.as_deref().map(naming::simplified),
                    symbol,
                    ..EntryName::default()
                }
            }
        }
    }
}

/// `Element`, `Equatable` or `Iterator: IteratorProtocol`, from the symbol of such a requirement.
fn requirement_name(symbol: &str) -> Option<String> {
    let tree = Tree::symbol(symbol).ok()?;
    let operands: Vec<_> = tree.root().children().map(|operand| operand.print(Style::Simplified)).collect();
    match operands.as_slice() {
        [name] => name.rsplit('.').next().map(Into::into),
        [_, base] => Some(base.clone()),
        [_, path, protocol] => Some(format!("{}: {protocol}", path.rsplit('.').next()?)),
        _ => None,
    }
}
