//! What is known of a value's bytes.

use std::fmt;
use std::rc::Rc;

use swiftscope_model::{Figure, Known, Unit, format};

use super::types::TypeId;
use super::{Declaration, EnumShape, ExistentialShape, SpareBits};
use crate::link::system::Source;
use crate::swift::sizes::{INLINE_BUFFER, WORD};

/// Why a layout is not in the binary. Most variants hold the name of the type to blame.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    /// A type of a library that was not dropped, usually the system's.
    External(Rc<str>),
    /// A protocol of such a library, which may or may not be class-bound.
    ExternalProtocol(Rc<str>),
    /// A superclass of such a library, or one written in Objective-C.
    Superclass(Rc<str>),
    /// A generic parameter or one of its associated types.
    Generic(Rc<str>),
    /// A type that was compiled without field records.
    NoReflection(Rc<str>),
    /// A type that only running code can name.
    RunTime(Rc<str>),
    /// A type that the binary names only by the code that builds it.
    Unnamed,
    /// A damaged record, or a type that contains itself or is nested too deeply.
    Unreadable(Rc<str>),
}

impl Unknown {
    /// The name of the type to blame.
    pub fn culprit(&self) -> &str {
        match self {
            Self::External(name)
            | Self::ExternalProtocol(name)
            | Self::Superclass(name)
            | Self::Generic(name)
            | Self::NoReflection(name)
            | Self::RunTime(name)
            | Self::Unreadable(name) => name,
            Self::Unnamed => "(named at run time)",
        }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.culprit();
        match self {
            Self::External(_) => write!(f, "the layout of {name} is in a library outside this app"),
            Self::ExternalProtocol(_) => write!(f, "the protocol {name} is in a library outside this app"),
            Self::Superclass(_) => write!(f, "the size of the superclass {name} is set at run time"),
            Self::Generic(_) => write!(f, "it depends on the generic argument {name}"),
            Self::NoReflection(_) => write!(f, "{name} has no reflection metadata"),
            Self::RunTime(_) => write!(f, "{name} is resolved only at run time"),
            Self::Unnamed => f.write_str("the binary names a part of it only by code that runs later"),
            Self::Unreadable(_) => write!(f, "the records of {name} are damaged or nested too deeply"),
        }
    }
}

/// How many of the models under a layout are named. Real types rest on a handful.
const MOST_MODELS: usize = 16;

/// A layout that no file of the app holds, and that is taken from elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    /// The qualified name of its type.
    pub name: Rc<str>,
    /// What it rests on.
    pub source: Source,
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({}, from {})", self.name, self.source.holds_for, self.source.origin)
    }
}

/// What a counted reference leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// An instance of a class.
    Object,
    /// The copy-on-write storage of an array, set or dictionary.
    Buffer,
    /// The copy-on-write storage of a string, which a short or literal string does without.
    Text,
    /// A closure's context, which follows the function pointer.
    Context,
    /// A box around one value.
    Box,
    /// The side table of a weakly held object.
    Weak,
    /// An object that is held `unowned`.
    Unowned,
}

/// What a value is made of.
#[derive(Clone, Debug, Default)]
pub enum Shape {
    /// Bits that are copied as they are.
    #[default]
    Plain,
    /// A pointer to metadata, and witness tables if it is existential.
    Metatype,
    /// A pointer to code.
    Code,
    /// A value that holds one counted reference.
    Reference(Referent),
    /// A struct or tuple.
    Fields(Vec<Field>),
    /// An enum.
    Enum(EnumShape),
    /// `any P`.
    Existential(ExistentialShape),
    /// Nothing says.
    Undescribed,
}

/// A stored property, or an element of a tuple.
#[derive(Clone, Debug)]
pub struct Field {
    /// None if the binary was built without field names.
    pub name: Option<Rc<str>>,
    /// None if it is laid out at run time.
    pub offset: Option<u64>,
    /// Whether it is a `var`.
    pub mutable: bool,
    /// The field's type.
    pub layout: Rc<Layout>,
}

impl Field {
    /// Its name, or a stand-in for it.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("(unnamed)")
    }
}

/// Why an existential container cannot hold a value in its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxReason {
    /// It is larger than three words.
    Size,
    /// It needs more than a word's alignment.
    Alignment,
    /// It cannot be moved by copying its bits.
    NotBitwiseTakable,
}

impl BoxReason {
    /// A few words for lists and reports.
    pub fn label(self) -> &'static str {
        match self {
            Self::Size => "larger than 24 bytes",
            Self::Alignment => "aligned to more than 8 bytes",
            Self::NotBitwiseTakable => "not bitwise-takable",
        }
    }
}

/// Where an existential container keeps a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In its buffer.
    Inline,
    /// In a box on the heap.
    Boxed(BoxReason),
}

/// The layout of one type. While [`unknown`](Self::unknown) is set, its numbers are lower bounds.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The type as source would write it, without modules.
    pub name: Rc<str>,
    /// The type's record, if an image of the app has it.
    pub declaration: Option<Declaration>,
    /// Bytes, without tail padding.
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
    /// Why the size is not exact.
    pub unknown: Option<Unknown>,
    /// Whether the binary states the size.
    pub stated: bool,
    /// The models that its size rests on; none if it is certain.
    pub modelled: Vec<Model>,
    /// The most references that a copy retains. An opaque existential counts as one, for its box.
    pub retains: u64,
    /// Whether some values take fewer, as `nil` does.
    pub retains_vary: bool,
    /// Why there may be more retains than were counted.
    pub hidden_retains: Option<Unknown>,
    /// Bytes of its size that hold nothing, those within its fields included.
    pub padding: u64,
    /// Why there may be more padding than was counted.
    pub hidden_padding: Option<Unknown>,
    /// Whether it can be moved by copying its bits. True until a part is known not to be.
    pub bitwise_takable: bool,
    /// False for `~Copyable` types.
    pub copyable: bool,
    /// How many bit patterns are no valid value.
    pub extra_inhabitants: u32,
    /// What it is made of.
    pub shape: Shape,
    /// Why it may have more extra inhabitants than were counted.
    pub(super) hidden_inhabitants: Option<Unknown>,
    /// The bits that no valid value sets.
    pub(super) spare_bits: SpareBits,
    /// Whether it can live in registers. Only then does an enum use its spare bits.
    pub(super) loadable: bool,
    /// How many levels of parts it has.
    pub(super) depth: u32,
    pub(super) ty: Option<TypeId>,
}

impl Layout {
    /// Plain bytes, every pattern of which is valid.
    pub fn plain(size: u64, alignment: u64) -> Self {
        Self {
            name: "".into(),
            declaration: None,
            size,
            alignment,
            unknown: None,
            stated: false,
            modelled: Vec::new(),
            hidden_inhabitants: None,
            retains: 0,
            retains_vary: false,
            hidden_retains: None,
            hidden_padding: None,
            depth: 0,
            ty: None,
            padding: 0,
            bitwise_takable: true,
            copyable: true,
            extra_inhabitants: 0,
            shape: Shape::Plain,
            spare_bits: SpareBits::default(),
            loadable: true,
        }
    }

    /// A type of which nothing is known.
    pub(super) fn undescribed(why: Unknown) -> Self {
        Self {
            unknown: Some(why.clone()),
            hidden_retains: Some(why.clone()),
            hidden_padding: Some(why),
            shape: Shape::Undescribed,
            spare_bits: SpareBits::undescribed(),
            ..Self::plain(0, 1)
        }
    }

    /// The size, if it is exact.
    pub fn exact_size(&self) -> Option<u64> {
        self.unknown.is_none().then_some(self.size)
    }

    /// The distance between elements of an array.
    pub fn stride(&self) -> u64 {
        align(self.size, self.alignment).max(1)
    }

    /// How the size is known.
    pub fn known(&self) -> Known {
        match (&self.unknown, self.stated) {
            (Some(_), _) => Known::Unknown,
            (None, true) => Known::Read,
            (None, false) => self.known_by_rules(),
        }
    }

    /// How a figure is known that the rules derive from its parts.
    pub fn known_by_rules(&self) -> Known {
        if self.modelled.is_empty() { Known::Computed } else { Known::Modelled }
    }

    /// What a modelled size rests on, as a clause.
    pub fn rests_on(&self) -> Option<String> {
        let models: Vec<_> = self.modelled.iter().map(ToString::to_string).collect();
        (self.known() == Known::Modelled)
            .then(|| format!("it rests on the layout of {}", models.join(" and of ")))
    }

    /// `bytes`, which is known as well as the size is.
    pub fn figure(&self, bytes: u64) -> Figure {
        match &self.unknown {
            Some(why) => Figure::unknown(Unit::Bytes, Some(bytes).filter(|_| self.size > 0), why.to_string()),
            None => Figure { reason: self.rests_on(), ..Figure::bytes(bytes, self.known()) },
        }
    }

    /// The retains of a copy.
    pub fn retains_figure(&self) -> Figure {
        self.counted_figure(self.retains, Unit::Count, self.hidden_retains.as_ref())
    }

    /// The padding within its size.
    pub fn padding_figure(&self) -> Figure {
        self.counted_figure(self.padding, Unit::Bytes, self.hidden_padding.as_ref())
    }

    /// The size in a sentence: `24 bytes` or `at least 184 bytes`.
    pub fn size_in_words(&self) -> String {
        match (&self.unknown, self.size) {
            (None, size) => format::counted(size, "byte"),
            (Some(_), 0) => "an unknown number of bytes".into(),
            (Some(_), size) => format!("at least {}", format::counted(size, "byte")),
        }
    }

    /// The retains of a copy in a sentence: `3 retains`, or `up to` or `at least` as many.
    pub fn retains_in_words(&self) -> String {
        format!("{}{}", self.retains_hedge(), format::counted(self.retains, "retain"))
    }

    /// The words that must come before a count of its references.
    pub fn retains_hedge(&self) -> &'static str {
        match (&self.hidden_retains, self.retains_vary) {
            (Some(_), _) => "at least ",
            (None, true) => "up to ",
            (None, false) => "",
        }
    }

    /// Where `any P` keeps it. A lower bound can prove a box, but never that there is none.
    pub fn storage(&self) -> Option<Storage> {
        if self.size > INLINE_BUFFER {
            Some(Storage::Boxed(BoxReason::Size))
        } else if self.alignment > WORD {
            Some(Storage::Boxed(BoxReason::Alignment))
        } else if !self.bitwise_takable {
            Some(Storage::Boxed(BoxReason::NotBitwiseTakable))
        } else {
            self.unknown.is_none().then_some(Storage::Inline)
        }
    }

    /// Where it starts in a heap box, or as the first element of an array's storage after `header` bytes.
    pub fn offset_after(&self, header: u64) -> u64 {
        align(header, self.alignment)
    }

    /// Its fields, if it is a struct or a tuple.
    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Fields(fields) => fields,
            _ => &[],
        }
    }

    fn counted_figure(&self, value: u64, unit: Unit, hidden: Option<&Unknown>) -> Figure {
        match hidden {
            Some(why) => Figure::unknown(unit, Some(value).filter(|&value| value > 0), why.to_string()),
            None => Figure { value: Some(value), unit, known: self.known_by_rules(), reason: None },
        }
    }

    /// Takes on what a whole inherits from any one of its parts.
    pub(super) fn absorb(&mut self, part: &Layout) {
        self.alignment = self.alignment.max(part.alignment);
        self.bitwise_takable &= part.bitwise_takable;
        self.loadable &= part.loadable;
        self.depth = self.depth.max(part.depth + 1);
        self.retains_vary |= part.retains_vary;
        self.unknown = self.unknown.take().or_else(|| part.unknown.clone());
        for model in &part.modelled {
            if self.modelled.len() < MOST_MODELS && !self.modelled.contains(model) {
                self.modelled.push(model.clone());
            }
        }
        self.hidden_inhabitants = self.hidden_inhabitants.take().or_else(|| part.hidden_inhabitants.clone());
        self.hidden_retains = self.hidden_retains.take().or_else(|| part.hidden_retains.clone());
        self.hidden_padding = self.hidden_padding.take().or_else(|| part.hidden_padding.clone());
    }
}

/// `offset`, rounded up to a multiple of `alignment`.
pub(super) fn align(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(offset)
}
