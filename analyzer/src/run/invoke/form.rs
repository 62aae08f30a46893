//! The types whose values can be typed, and how each is written.

use crate::Subject;
use crate::run::types::Shape;
use crate::run::{Halt, Machine, Outcome};
use crate::swift::type_descriptor::Shape as Declared;
use crate::swift::value_witness::ENUM_FUNCTIONS;

/// A type can hold an array of itself.
const MOST_PARTS: u32 = 256;
const DEEPEST: u32 = 12;
const MOST_CASES: u32 = 4096;

pub struct Form {
    pub ty: u64,
    pub name: String,
    pub size: u64,
    pub kind: Kind,
}

pub enum Kind {
    Integer {
        is_signed: bool,
    },
    Float,
    Bool,
    String,
    Character,
    Optional(Box<Form>),
    Array(Box<Form>),
    /// A struct or a tuple.
    Fields {
        is_struct: bool,
        members: Vec<Member>,
    },
    /// An enum without payloads: each case's name and bytes.
    Cases(Vec<(String, Vec<u8>)>),
}

pub struct Member {
    pub label: Option<String>,
    pub offset: u64,
    pub form: Form,
}

impl Form {
    pub fn of(subject: Subject<'_>, m: &mut Machine, ty: u64) -> Outcome<Self> {
        Walk { subject, m, parts: 0 }.form(ty, 0)
    }

    /// A value, as Swift would write it.
    pub fn example(&self) -> String {
        match &self.kind {
            Kind::Integer { .. } => "3".into(),
            Kind::Float => "1.5".into(),
            Kind::Bool => "true".into(),
            Kind::String => "\"text\"".into(),
            Kind::Character => "\"a\"".into(),
            Kind::Optional(wrapped) => wrapped.example(),
            Kind::Array(element) => format!("[{}]", element.example()),
            Kind::Fields { is_struct, members } => {
                let member = |Member { label, form, .. }: &Member| match label {
                    Some(label) => format!("{label}: {}", form.example()),
                    None => form.example(),
                };
                let name = if *is_struct { self.name.as_str() } else { "" };
                format!("{name}({})", Vec::from_iter(members.iter().map(member)).join(", "))
            }
            Kind::Cases(cases) => cases.first().map(|(name, _)| format!(".{name}")).unwrap_or_default(),
        }
    }
}

struct Walk<'a, 'm> {
    subject: Subject<'a>,
    m: &'m mut Machine,
    parts: u32,
}

impl Walk<'_, '_> {
    fn form(&mut self, ty: u64, depth: u32) -> Outcome<Form> {
        let (name, qualified) = (self.m.type_name(ty, false)?, self.m.type_name(ty, true)?);
        let refusal = |why| Err(Halt::Stopped(format!("a value of type {name} {why}")));
        self.parts += 1;
        if self.parts > MOST_PARTS || depth > DEEPEST {
            return refusal("has too many parts to type");
        }
        let standard = qualified.strip_prefix("Swift.").map(|name| name.split('<').next().unwrap_or(name));
        let mut argument = || {
            let argument = self.m.generic_arguments(ty)?.first().copied().unwrap_or_default();
            self.form(argument, depth + 1).map(Box::new)
        };
        let kind = match standard {
            Some("Int" | "Int8" | "Int16" | "Int32" | "Int64") => Kind::Integer { is_signed: true },
            Some("UInt" | "UInt8" | "UInt16" | "UInt32" | "UInt64") => Kind::Integer { is_signed: false },
            Some("Double" | "Float") => Kind::Float,
            Some("Bool") => Kind::Bool,
            Some("String") => Kind::String,
            Some("Character") => Kind::Character,
            Some("Optional") => Kind::Optional(argument()?),
            Some("Array") => Kind::Array(argument()?),
            Some(_) => return refusal("cannot be typed"),
            None if self.may_be_resilient(ty)? => {
                return refusal(
                    "is passed in a way that a binary built for library evolution does not state",
                );
            }
            None => match self.m.shape(ty)? {
                shape @ (Shape::Struct | Shape::Tuple) => {
                    Kind::Fields { is_struct: shape == Shape::Struct, members: self.members(ty, depth)? }
                }
                Shape::Enum => match self.cases(ty)? {
                    cases if cases.is_empty() => return refusal("cannot be typed"),
                    cases => Kind::Cases(cases),
                },
                _ => return refusal("cannot be typed"),
            },
        };
        let size = self.m.layout(ty)?.size;
        if matches!(&kind, Kind::Fields { members, .. } if members.is_empty() && size > 0) {
            return refusal("has no reflection metadata");
        }
        Ok(Form { ty, name, size, kind })
    }

    fn members(&mut self, ty: u64, depth: u32) -> Outcome<Vec<Member>> {
        let fields = self.m.fields(ty)?.into_iter();
        fields
            .map(|field| {
                Ok(Member { form: self.form(field.ty?, depth + 1)?, label: field.name, offset: field.offset })
            })
            .collect()
    }

    /// None, if any has a payload or lacks a name.
    fn cases(&mut self, ty: u64) -> Outcome<Vec<(String, Vec<u8>)>> {
        let descriptor = self.m.descriptor_of(ty)?.unwrap_or_default();
        let Declared::Enum { payload_cases: 0, empty_cases: count @ ..=MOST_CASES, .. } =
            self.m.program.type_descriptor(descriptor)?.1.shape
        else {
            return Ok(Vec::new());
        };
        let [.., (inject, _)] = ENUM_FUNCTIONS;
        let (inject, size) =
            (self.m.word(self.m.witness_table_of(ty)? + inject as u64)?, self.m.layout(ty)?.size);
        let (value, mut cases) = (self.m.permanent(size)?, Vec::new());
        for tag in 0..count {
            self.m.call(inject, &[value, tag.into(), ty])?;
            let Some(name) = self.m.enum_case(value, ty)?.name else { return Ok(Vec::new()) };
            cases.push((name, self.m.cpu.memory.bytes(value, size)?));
        }
        Ok(cases)
    }

    /// With library evolution, a public type goes by address unless it is `@frozen`, which leaves no trace.
    fn may_be_resilient(&self, ty: u64) -> Outcome<bool> {
        let place = self.m.descriptor_of(ty)?.and_then(|descriptor| self.m.locate(descriptor));
        let Some((image, descriptor)) = place else { return Ok(false) };
        let Subject { binary, image, .. } = self.subject.with_image(image);
        let symbols = image.symbols()?;
        let evolves = || {
            // Only such a library has dispatch thunks, and constants for its enums' cases.
            let is_mark = |name: &str| name.ends_with("Tj") || name.ends_with("WC");
            *binary
                .shared::<Evolution>()
                .0
                .get_or_init(|| symbols.iter().any(|it| it.is_exported && is_mark(it.name)))
        };
        Ok(symbols.at(descriptor).any(|symbol| symbol.is_exported) && evolves())
    }
}

/// Whether an image was built for library evolution.
#[derive(Default)]
struct Evolution(std::cell::OnceCell<bool>);
