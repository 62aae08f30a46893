//! What the images' records say, with the addresses that they have in memory. Each is read once.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::Tree;

use crate::image::Address;
use crate::run::program::{Loaded, Program};
use crate::run::{Halt, Outcome};
use crate::swift::conformance::{Conformance, TypeReference};
use crate::swift::context::{self, Context, ContextKind};
use crate::swift::generics::{Constraint, GenericContext, Requirement};
use crate::swift::mangled;
use crate::swift::sections::{self, SwiftSection};
use crate::swift::type_descriptor::{Shape, TypeDescriptor};

const KEY_ARGUMENT: u8 = 0x80;
const PARAMETER_KIND: u8 = 0x3f;

#[derive(Default)]
pub struct Records {
    nominals: RefCell<FxHashMap<u64, Rc<Nominal>>>,
    names: RefCell<FxHashMap<u64, Rc<Tree>>>,
    /// The descriptors of types and protocols by qualified name: the library's, and the app's.
    declarations: [OnceCell<FxHashMap<String, u64>>; 2],
    /// By the conforming type's descriptor: each protocol, with the conformance's descriptor.
    conformances: OnceCell<FxHashMap<u64, Vec<(u64, u64)>>>,
}

/// The descriptor of a struct, enum or class.
pub struct Nominal {
    pub name: String,
    pub accessor: u64,
    pub generics: Generics,
    /// Where its metadata has its generic arguments.
    pub arguments_offset: u64,
}

/// The generic parameters of a context.
#[derive(Default)]
pub struct Generics {
    /// For each, whether it is passed. One that a `where` makes concrete is not.
    pub is_key: Vec<bool>,
    /// Where each depth starts among them.
    pub depths: Vec<usize>,
    pub conditions: Vec<Condition>,
}

/// A clause of a `where`, about the type with that mangled name.
#[derive(Clone, Copy)]
pub struct Condition {
    pub subject: u64,
    pub demand: Demand,
}

#[derive(Clone, Copy)]
pub enum Demand {
    /// With its descriptor. Only this kind is passed an argument, which is the witness table.
    Protocol(u64),
    /// With a mangled name.
    SameType(u64),
    BaseClass(u64),
    AnyObject,
}

impl Generics {
    /// How many types are passed.
    pub fn key_types(&self) -> u64 {
        self.is_key.iter().filter(|is_key| **is_key).count() as u64
    }

    /// How many words are: the types, then the witness tables.
    pub fn key_arguments(&self) -> u64 {
        let tables = self.conditions.iter().filter(|it| matches!(it.demand, Demand::Protocol(_)));
        self.key_types() + tables.count() as u64
    }

    /// With the parameters' bytes, and a running total of them for each context.
    pub fn new(parameters: &[u8], totals: impl IntoIterator<Item = usize>) -> Outcome<Self> {
        if parameters.iter().any(|parameter| parameter & PARAMETER_KIND != 0) {
            return Err(Halt::unmodelled("a generic type with a parameter pack or a value"));
        }
        let mut depths: Vec<_> = std::iter::once(0).chain(totals).collect();
        depths.dedup();
        let is_key = parameters.iter().map(|parameter| parameter & KEY_ARGUMENT != 0).collect();
        Ok(Self { is_key, depths, conditions: Vec::new() })
    }
}

pub fn conditions(loaded: &Loaded, requirements: Vec<Requirement<'_>>) -> Outcome<Vec<Condition>> {
    let mut conditions = Vec::new();
    for Requirement { subject, constraint } in requirements {
        let demand = match constraint {
            Constraint::Protocol(protocol) => Demand::Protocol(loaded.value_of(protocol)),
            Constraint::SameType(other) => Demand::SameType(loaded.at(other)),
            Constraint::BaseClass(class) => Demand::BaseClass(loaded.at(class)),
            Constraint::AnyObject => Demand::AnyObject,
            Constraint::ObjcProtocol(_) => return Err(Halt::unmodelled("an Objective-C protocol")),
            Constraint::SameConformance | Constraint::SameShape(_) | Constraint::Inverted(_) => continue,
        };
        conditions.push(Condition { subject: loaded.at(subject), demand });
    }
    Ok(conditions)
}

impl Program {
    pub fn type_descriptor(&self, descriptor: u64) -> Outcome<(&Loaded, TypeDescriptor<'_>)> {
        let (loaded, address) = self.place(descriptor)?;
        Ok((loaded, TypeDescriptor::read(&loaded.image, address)?))
    }

    pub fn context(&self, descriptor: u64) -> Outcome<Context<'_>> {
        let (loaded, address) = self.place(descriptor)?;
        Ok(Context::read(&loaded.image, address)?)
    }

    pub fn nominal(&self, descriptor: u64) -> Outcome<Rc<Nominal>> {
        if let Some(known) = self.records.nominals.borrow().get(&descriptor) {
            return Ok(Rc::clone(known));
        }
        let (loaded, read) = self.type_descriptor(descriptor)?;
        let first_word = match read.shape {
            Shape::Class(class) => {
                let resilient =
                    || Halt::unmodelled(format_args!("the resilient superclass of {}", read.context.name));
                class.metadata_bounds.ok_or_else(resilient)?.1.saturating_sub(class.immediate_members)
            }
            _ => 2,
        };
        let nominal = Rc::new(Nominal {
            name: read.context.name.into(),
            accessor: loaded.optional(read.accessor),
            generics: self.generics(descriptor)?,
            arguments_offset: 8 * u64::from(first_word),
        });
        self.records.nominals.borrow_mut().insert(descriptor, Rc::clone(&nominal));
        Ok(nominal)
    }

    /// The generic parameters of a context of any kind.
    pub fn generics(&self, descriptor: u64) -> Outcome<Generics> {
        let (loaded, address) = self.place(descriptor)?;
        let chain = context::ancestry(&loaded.image, address)?;
        let Some(mut header) = chain[chain.len() - 1].generic_header(&loaded.image)? else {
            return Ok(Generics::default());
        };
        let GenericContext { parameters, requirements } = GenericContext::read(&mut header)?;
        let totals = chain.iter().map(|context| context.parameter_count(&loaded.image));
        let generics = Generics::new(parameters, totals.collect::<Result<Vec<_>, _>>()?)?;
        let requirements = requirements.into_iter().map(Requirement::read).collect::<Result<_, _>>()?;
        Ok(Generics { conditions: conditions(loaded, requirements)?, ..generics })
    }

    /// The mangled name at an address, parsed, with the image that its tokens are addresses of.
    pub fn type_name(&self, name: u64) -> Outcome<(&Loaded, Rc<Tree>)> {
        let (loaded, address) = self.place(name)?;
        if let Some(known) = self.records.names.borrow().get(&name) {
            return Ok((loaded, Rc::clone(known)));
        }
        let tree = Rc::new(mangled::type_at(&loaded.image, address)?);
        self.records.names.borrow_mut().insert(name, Rc::clone(&tree));
        Ok((loaded, tree))
    }

    /// The descriptor of the type or protocol with a qualified name. A local type goes by its module and own name.
    pub fn declaration(&self, name: &str) -> Option<u64> {
        let [library, own] = &self.records.declarations;
        let in_app = |name: &str| own.get_or_init(|| declarations(&self.own)).get(name).copied();
        let local = || Some(format!("{}.{}", name.split_once('.')?.0, name.rsplit_once(").")?.1));
        let library = library.get_or_init(|| declarations(std::slice::from_ref(&self.library)));
        library.get(name).copied().or_else(|| in_app(name)).or_else(|| in_app(&local()?))
    }

    /// The protocols that a type declares a conformance to, each with that conformance's descriptor.
    pub fn conformances_of(&self, descriptor: u64) -> &[(u64, u64)] {
        let all = self.records.conformances.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for loaded in self.images() {
                let records = SwiftSection::Conformances.records(&loaded.image).into_iter().flatten();
                for address in records.filter_map(|mut record| record.relative().ok()?) {
                    if let Some((ty, protocol)) = conformance(loaded, address) {
                        all.entry(ty).or_default().push((protocol, loaded.at(address)));
                    }
                }
            }
            all
        });
        all.get(&descriptor).map_or(&[], Vec::as_slice)
    }
}

fn conformance(loaded: &Loaded, address: Address) -> Option<(u64, u64)> {
    let conformance = Conformance::read(&loaded.image, address).ok()?;
    let TypeReference::Descriptor(ty) = conformance.conforming_type().ok()? else { return None };
    Some((loaded.value_of(ty), loaded.value_of(conformance.protocol().ok()?)))
}

/// Private and local types can share a name with others. Such a name means the one that is neither, or else none.
fn declarations(images: &[Loaded]) -> FxHashMap<String, u64> {
    let (mut open, mut hidden) = (FxHashMap::default(), FxHashMap::<String, Option<u64>>::default());
    for loaded in images {
        let lists = [SwiftSection::Types, SwiftSection::NoncopyableTypes, SwiftSection::Protocols];
        let records = lists.into_iter().flat_map(|list| list.records(&loaded.image).into_iter().flatten());
        for descriptor in records.filter_map(|record| sections::descriptor_of(record).ok()?) {
            let Ok(chain) = context::ancestry(&loaded.image, descriptor) else { continue };
            let Ok(name) = context::name_of_chain(&loaded.image, &chain) else { continue };
            if chain.iter().any(|context| context.kind == ContextKind::Anonymous) {
                hidden.entry(name).and_modify(|it| *it = None).or_insert(Some(loaded.at(descriptor)));
            } else {
                open.entry(name).or_insert(loaded.at(descriptor));
            }
        }
    }
    hidden.into_iter().filter_map(|(name, descriptor)| Some((name, descriptor?))).chain(open).collect()
}
