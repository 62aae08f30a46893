//! The functions that an image's metadata points at, and those that have kept their symbols.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use swiftscope_demangle::{Style, Symbol, Tree};

use super::{Anchor, Recovered, Standing};
use crate::Subject;
use crate::analysis::conformances;
use crate::analysis::dispatch::{Pointee, WitnessTable};
use crate::analysis::functions::Functions;
use crate::code::Decoder;
use crate::image::Address;
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::method::{MethodLists, Side};
use crate::swift::context::{self, C_MODULE, without_module};
use crate::swift::member::Member;
use crate::swift::protocol::Protocol;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::swift::type_functions::{self, TypeFunction};
use crate::swift::vtable::ClassTables;

const TASK: &str = "Recovering names";

/// The anchors, by position. A damaged record gives none, and is left to the analysis that needs it to report.
pub(super) async fn find(subject: Subject<'_>, functions: &Functions, unnamed: &[bool]) -> Vec<Anchor> {
    let Subject { binary, job, .. } = subject;
    let decoder = subject.decoder(&functions.bounds);
    let mut finder = Finder { subject, decoder, unnamed, modules: FxHashSet::default(), found: Vec::new() };
    let types = binary.type_descriptors();
    for (index, descriptor) in types.iter().enumerate() {
        job.tick(TASK, index, types.len()).await;
        finder.add_type(*descriptor);
    }
    for descriptor in binary.protocol_descriptors() {
        finder.add_protocol(descriptor);
    }
    let (records, attribution) =
        (conformances::records(subject).await, conformances::attribution(subject).await);
    for (index, record) in records.0.iter().enumerate() {
        job.tick(TASK, index, records.0.len()).await;
        finder.add_conformance(record.descriptor, attribution.modules.name_of(index));
    }
    let objc = binary.objc_records();
    for (index, class) in objc.classes.iter().enumerate() {
        job.tick(TASK, index, objc.classes.len()).await;
        finder.add_objc_class(*class);
    }
    for category in &objc.categories {
        finder.add_category(*category);
    }
    for index in (0..unnamed.len()).filter(|index| !unnamed[*index]) {
        job.tick(TASK, index, unnamed.len()).await;
        // Parsing every symbol would take long, and only these can lend anything.
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter();
        let mut near = neighbours.chain(functions.references.of(index).iter().map(|it| it.to()));
        if near.any(|other| unnamed.get(other) == Some(&true)) {
            finder.add_symbol(index);
        }
    }
    let mut found = finder.found;
    tiny_sort::stable::sort_by_key(&mut found, |anchor| anchor.function);
    found.chunk_by(|one, other| one.function == other.function).map(agreed).collect()
}

/// The linker folds functions with the same code. What their records agree on still holds.
fn agreed(claims: &[Anchor]) -> Anchor {
    let first = &claims[0];
    let common = |part: fn(&Recovered) -> &Option<Rc<str>>| {
        part(&first.says)
            .clone()
            .filter(|_| claims.iter().all(|other| part(&other.says) == part(&first.says)))
    };
    let (description, owner, module) =
        (common(|it| &it.description), common(|it| &it.owner), common(|it| &it.module));
    if description.is_some() {
        return Anchor { says: Recovered { owner, module, ..first.says.clone() }, ..*first };
    }
    let description = owner.as_ref().map(|owner| format!("function in {owner}").into());
    let standing = if owner.is_some() { first.standing } else { Standing::Support };
    Anchor {
        function: first.function,
        standing,
        says: Recovered { description, is_name: false, owner, module },
    }
}

/// The type or protocol that some functions belong to.
#[derive(Clone)]
struct Owner {
    name: Rc<str>,
    module: Option<Rc<str>>,
}

struct Finder<'a> {
    subject: Subject<'a>,
    decoder: Decoder<'a>,
    unnamed: &'a [bool],
    /// Those that declare a type or a protocol of the image.
    modules: FxHashSet<Rc<str>>,
    found: Vec<Anchor>,
}

impl Finder<'_> {
    /// `describe` gives what the function is, and whether that is its name.
    fn add(
        &mut self,
        code: Option<Address>,
        standing: Standing,
        owner: &Owner,
        describe: impl FnOnce() -> (String, bool),
    ) {
        let Some(function) = code.and_then(|code| self.decoder.bounds.starting_at(code)) else { return };
        if self.unnamed[function] {
            let (description, is_name) = describe();
            let Owner { name, module } = owner.clone();
            let says =
                Recovered { description: Some(description.into()), is_name, owner: Some(name), module };
            self.found.push(Anchor { function, standing, says });
        }
    }

    fn owner(&mut self, descriptor: Address) -> Option<Owner> {
        let image = self.subject.image;
        let module = context::module_of(image, descriptor).ok()?.filter(|module| *module != C_MODULE);
        self.modules.extend(module.filter(|module| !self.modules.contains(*module)).map(Rc::from));
        let name = without_module(&context::qualified_name(image, descriptor).ok()?).into();
        Some(Owner { name, module: module.and_then(|module| self.modules.get(module).cloned()) })
    }

    fn implementation(&self, entry: Option<Address>) -> Option<Address> {
        Pointee::implementation(self.subject.binary, entry).address_in(self.subject.binary)
    }

    fn add_type(&mut self, descriptor: Address) -> Option<()> {
        let Subject { binary, image, .. } = self.subject;
        let (ty, owner) = (TypeDescriptor::read(image, descriptor).ok()?, self.owner(descriptor)?);
        let name = &owner.name;
        let metadata = binary.objc_records().by_descriptor.get(&descriptor).copied();
        // The accessor of finished metadata only returns its address.
        let metadata =
            metadata.or_else(|| self.decoder.trace_at(ty.accessor?)?.returns.first()?.results[0].address());
        for (code, function) in type_functions::of(image, &ty, metadata) {
            let standing =
                if function == TypeFunction::Destructor { Standing::Member } else { Standing::Support };
            self.add(Some(code), standing, &owner, || {
                let name = match function {
                    TypeFunction::Accessor => format!("type metadata accessor for {name}"),
                    TypeFunction::Instantiation => format!("type metadata instantiation function for {name}"),
                    TypeFunction::Completion => format!("type metadata completion function for {name}"),
                    TypeFunction::Destructor => format!("{name}.__deallocating_deinit"),
                    TypeFunction::ValueWitness(witness) => format!("{witness} value witness for {name}"),
                };
                (name, true)
            });
        }

        let tables = ty.class().and_then(|_| ClassTables::read(&ty).ok())?;
        for method in tables.methods {
            let descriptor = Pointee::At(binary, method.address);
            let code = self.implementation(method.implementation);
            self.add(code, Standing::Member, &owner, || member(descriptor, Some(method.member), name));
        }
        for method in tables.overrides {
            let code = self.implementation(method.implementation);
            self.add(code, Standing::Member, &owner, || {
                member(Pointee::of(binary, method.method), None, name)
            });
        }
        Some(())
    }

    fn add_protocol(&mut self, descriptor: Address) -> Option<()> {
        let Subject { binary, image, .. } = self.subject;
        let owner = self.owner(descriptor)?;
        for requirement in Protocol::read(image, descriptor).ok()?.requirements {
            let code =
                self.implementation(requirement.default.filter(|_| requirement.member.kind.is_function()));
            let descriptor = Pointee::At(binary, requirement.address);
            self.add(code, Standing::Thunk, &owner, || {
                member(descriptor, Some(requirement.member), &owner.name)
            });
        }
        Some(())
    }

    fn add_conformance(&mut self, descriptor: Address, module: &str) -> Option<()> {
        let Subject { binary, image, .. } = self.subject;
        let table = WitnessTable::read(self.subject, descriptor).ok()?;
        // Where the image has the modules of both the type and the protocol, either may declare the conformance.
        let of_protocol =
            table.conformance.protocol().ok()?.local().and_then(|it| context::module_of(image, it).ok()?);
        let is_certain =
            !table.conformance.is_synthesized() && of_protocol.is_none_or(|other| other == module);
        let owner = Owner {
            name: without_module(&table.conformance.conforming_type().ok()?.name(image).ok()??).into(),
            module: self.modules.get(module).filter(|_| is_certain).cloned(),
        };
        for entry in table.entries.iter().filter(|entry| !entry.is_default) {
            self.add(entry.value.address_in(binary), Standing::Thunk, &owner, || {
                match member(entry.requirement, entry.member(), &owner.name) {
                    (kind, false) => {
                        (format!("{kind} for {}", without_module(&table.protocol_name())), false)
                    }
                    named => named,
                }
            });
        }
        Some(())
    }

    fn add_objc_class(&mut self, address: Address) -> Option<()> {
        let class = Class::read(self.subject.image, address).ok()?;
        match class.descriptor.and_then(|descriptor| self.owner(descriptor)) {
            Some(owner) => self.add_methods(class.methods, Standing::Thunk, &owner),
            None => self.add_methods(
                class.methods,
                Standing::Foreign,
                &Owner { name: class.name.into(), module: None },
            ),
        }
        Some(())
    }

    /// A category does not say which language it was written in.
    fn add_category(&mut self, address: Address) -> Option<()> {
        let image = self.subject.image;
        let category = Category::read(image, address).ok()?;
        let class = match category.class.local() {
            Some(class) => context::objc_class_name(Class::read(image, class).ok()?.name),
            None => context::imported_name(category.class.import()?),
        };
        self.add_methods(
            category.methods,
            Standing::Support,
            &Owner { name: without_module(&class).into(), module: None },
        );
        Some(())
    }

    fn add_methods(&mut self, lists: MethodLists, standing: Standing, owner: &Owner) {
        for side in Side::BOTH {
            for method in lists.of(self.subject.image, side).unwrap_or_default().methods {
                let name = || (format!("{}[{} {}]", side.sign(), owner.name, method.selector), true);
                self.add(method.implementation.local(), standing, owner, name);
            }
        }
    }

    fn add_symbol(&mut self, function: usize) -> Option<()> {
        let Subject { binary, image, .. } = self.subject;
        let start = self.decoder.bounds.range(function).start;
        let tree = Tree::symbol(image.unprefixed(&Pointee::At(binary, start).sole_symbol()?)).ok()?;
        let root = tree.root();
        let module = self.modules.get(root.module()?)?.clone();
        let declaration = root.declaration();
        let standing = match (declaration, root.as_symbol()) {
            (Some(_), Symbol::Declaration(_) | Symbol::AsyncPartial { .. } | Symbol::WitnessThunk { .. }) => {
                Standing::Member
            }
            // Other modules make their own specializations, accessors and outlined copies.
            _ => return None,
        };
        let owner = root.owner().map(|owner| without_module(&owner.qualified_name()).into());
        let description = declaration.map(|declaration| declaration.node.print(Style::Simplified).into());
        let says = Recovered { description, is_name: true, owner, module: Some(module) };
        self.found.push(Anchor { function, standing, says });
        Some(())
    }
}

/// A type's own form of the method or requirement with that descriptor. Only a symbol, which an import always has,
/// gives it a name; otherwise its flags give its kind.
fn member(descriptor: Pointee<'_>, flags: Option<Member>, owner: &str) -> (String, bool) {
    let name = || {
        let tree = Tree::symbol(&descriptor.symbol()?).ok()?;
        let declaration = tree.root().declaration()?;
        let declarer = format!("{}.", declaration.context.print(Style::Simplified));
        let name = declaration.node.print(Style::Simplified);
        name.contains(&declarer).then(|| name.replacen(&declarer, &format!("{owner}."), 1))
    };
    let kind = || format!("{} of {owner}", flags.map_or_else(|| "method".into(), Member::describe));
    name().map_or_else(|| (kind(), false), |name| (name, true))
}
