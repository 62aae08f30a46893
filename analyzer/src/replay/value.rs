//! Reads a value out of a machine, and writes it as Swift would.

use swiftscope_demangle::{Ownership, Style, demangle};
use swiftscope_model::{Hue, format};

use crate::Subject;
use crate::analysis::closures::closure_title;
use crate::run::types::{Field, Shape};
use crate::run::{Machine, Outcome, SCRIBBLE, referent};
use crate::swift::sizes::WORD;

/// How many parts of one value are read. A cell has room for far fewer.
const MOST_PARTS: u32 = 96;
const DEEPEST: u8 = 6;
pub(super) const MOST_FIELDS: usize = 12;

/// A value at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    /// As Swift would write it.
    pub text: String,
    pub bytes: Option<u64>,
    pub hue: Hue,
    pub form: Form,
    /// Its fields or its words.
    pub parts: Vec<Part>,
    /// What it points at.
    pub targets: Vec<Target>,
}

/// What kind of value it is, as far as drawing and telling go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Plain,
    Closure,
    /// An existential that holds its value in its buffer, of which that takes so many bytes.
    Inline(u64),
    /// One whose value of that size is in a box.
    Boxed(u64),
    /// One of a class, or an error.
    Object,
    /// A variable that lives in a box.
    InBox,
    /// There is no value to show, and the text says why.
    Absent,
}

/// A named piece of a value or of an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub label: String,
    pub offset: u64,
    pub value: Value,
}

/// An address that a value holds, with what the value knows of that place.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub address: u64,
    pub holds: Holds,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Holds {
    /// What its own metadata says.
    Described,
    /// A value of that type, at the very address.
    Value {
        name: String,
        ty: u64,
    },
    /// The elements of a collection of that type.
    Elements {
        ty: u64,
    },
    Text(String),
}

impl Value {
    pub const NOT_SET: &str = "not yet set";

    pub fn absent(why: &str) -> Self {
        Self { text: why.into(), hue: Hue::Padding, form: Form::Absent, ..Self::default() }
    }

    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// One word.
    pub(super) fn word(text: impl Into<String>, hue: Hue) -> Self {
        Self { hue, bytes: Some(WORD), ..Self::plain(text) }
    }

    /// One whose text is made of those of others, and that points at all that they do.
    pub(super) fn around<'a>(text: String, inner: impl IntoIterator<Item = &'a Self>) -> Self {
        let targets: Vec<_> = inner.into_iter().flat_map(|value| value.targets.clone()).collect();
        Self {
            hue: if targets.is_empty() { Hue::Value } else { Hue::Reference },
            targets,
            ..Self::plain(text)
        }
    }
}

/// Reads values. Asking a type about a value may run code, so it has a machine of its own.
pub struct Reader<'a> {
    pub(super) subject: Subject<'a>,
    pub machine: Machine,
    depth: u8,
    parts: u32,
}

impl<'a> Reader<'a> {
    pub fn new(subject: Subject<'a>, machine: &Machine) -> Self {
        let mut machine = machine.clone();
        // A leaf function may keep values just below the stack pointer.
        machine.scratch(128);
        Self { subject, machine, depth: 0, parts: 0 }
    }

    /// The value of that type at an address.
    pub fn value(&mut self, address: u64, ty: u64) -> Value {
        self.parts = if self.depth == 0 { 0 } else { self.parts + 1 };
        if self.depth == DEEPEST || self.parts > MOST_PARTS {
            return Value::plain("…");
        }
        self.depth += 1;
        let value = self.read(address, ty).unwrap_or_else(|_| Value::absent("unreadable"));
        self.depth -= 1;
        Value { bytes: self.machine.layout(ty).ok().map(|layout| layout.size), ..value }
    }

    /// The same for bytes that are in no memory. A register may hold fewer than a value has only if it is an integer.
    pub fn value_of_bytes(&mut self, bytes: &[u8], ty: u64) -> Value {
        let size = self.machine.layout(ty).map_or(u64::MAX, |layout| layout.size);
        if size > bytes.len() as u64 {
            return Value::absent("partly optimized out");
        }
        let address = self.machine.scratch(bytes.len() as u64);
        match self.machine.cpu.memory.write(address, bytes) {
            Ok(()) => self.value(address, ty),
            Err(_) => Value::absent("unreadable"),
        }
    }

    /// A field of the value or object at an address.
    pub(super) fn field(&mut self, base: u64, position: usize, field: &Field) -> Part {
        let address = base.wrapping_add(field.offset);
        let value = match (field.ownership, &field.ty) {
            (Some(ownership), _) => self.unowned(address, ownership),
            (None, Ok(ty)) => self.value(address, *ty),
            (None, Err(_)) => Value::absent("of unknown type"),
        };
        Part {
            label: field.name.clone().unwrap_or_else(|| position.to_string()),
            offset: field.offset,
            value,
        }
    }

    /// A weak or unowned reference.
    pub fn unowned(&mut self, address: u64, ownership: Ownership) -> Value {
        let read = |this: &mut Self| -> Outcome<Value> {
            let (word, is_weak) = (this.machine.word(address)?, ownership == Ownership::Weak);
            Ok(match this.machine.load_weak(address) {
                _ if word.to_le_bytes() == [SCRIBBLE; 8] => Value::absent(Value::NOT_SET),
                Ok(0) if is_weak => Value::plain("nil"),
                _ => {
                    let value = this.reference(word)?;
                    Value {
                        text: format!("{} {}", if is_weak { "weak" } else { "unowned" }, value.text),
                        ..value
                    }
                }
            })
        };
        Value { bytes: Some(WORD), ..read(self).unwrap_or_else(|_| Value::absent("unreadable")) }
    }

    pub fn type_name(&self, ty: u64) -> String {
        self.machine.type_name(ty, false).unwrap_or_else(|_| "a type".into())
    }

    fn read(&mut self, address: u64, ty: u64) -> Outcome<Value> {
        let (shape, size) = (self.machine.shape(ty)?, self.machine.layout(ty)?.size);
        let name = self.machine.type_name(ty, true)?;
        // A small number may equal the pattern by chance, and so is judged with the rest of its word.
        let (start, length) = match size {
            1..4 if name != "Swift.Bool" => (address & !(WORD - 1), WORD),
            _ => (address, size.min(256)),
        };
        if length > 0 && self.machine.cpu.memory.bytes(start, length)?.iter().all(|byte| *byte == SCRIBBLE) {
            return Ok(Value::absent(Value::NOT_SET));
        }
        match shape {
            Shape::Struct => match name.strip_prefix("Swift.").map(|name| self.standard(address, ty, name)) {
                Some(Ok(None)) | None => self.fields(address, ty, &self.type_name(ty)),
                Some(known) => Ok(known?.unwrap_or_default()),
            },
            Shape::Tuple => self.fields(address, ty, ""),
            Shape::Class => self.reference(self.machine.word(address)?),
            Shape::Enum | Shape::Optional => self.case(address, ty, shape),
            Shape::Function => self.closure(address, size),
            Shape::Existential => self.existential(address, ty),
            // Only a class's can hold another type than its own.
            Shape::Metatype(instance) if !matches!(self.machine.shape(instance)?, Shape::Class) => {
                Ok(Value::word(format!("{}.self", self.type_name(instance)), Hue::Metadata))
            }
            Shape::Metatype(_) | Shape::ExistentialMetatype(_) => Ok(Value::word(
                format!("{}.self", self.type_name(self.machine.pointer(address)?)),
                Hue::Metadata,
            )),
            Shape::Builtin if size == WORD && !self.machine.layout(ty)?.is_trivial() => {
                self.reference(self.machine.word(address)?)
            }
            Shape::Builtin if size <= WORD => Ok(Value::plain(format!("{:#x}", self.bits(address, size)?))),
            Shape::Builtin => Ok(Value::plain(format::counted(size, "byte"))),
        }
    }

    pub(super) fn bits(&self, address: u64, size: u64) -> Outcome<u64> {
        let mut bytes = [0; 8];
        self.machine.cpu.memory.read(address, &mut bytes[..size.min(WORD) as usize])?;
        Ok(u64::from_le_bytes(bytes))
    }

    fn fields(&mut self, address: u64, ty: u64, name: &str) -> Outcome<Value> {
        let fields = self.machine.fields(ty)?;
        let shown = fields.iter().take(MOST_FIELDS).enumerate();
        let parts: Vec<_> = shown.map(|(position, field)| self.field(address, position, field)).collect();
        let text = |(part, field): (&Part, &Field)| match field.name {
            Some(_) => format!("{}: {}", part.label, part.value.text),
            None => part.value.text.clone(),
        };
        let more = (fields.len() > MOST_FIELDS).then(|| "…".into());
        let texts: Vec<_> = parts.iter().zip(&fields).map(text).chain(more).collect();
        let whole = Value::around(format!("{name}({})", texts.join(", ")), parts.iter().map(|it| &it.value));
        Ok(Value { parts, ..whole })
    }

    /// A strong reference. Its text is the class of its object.
    pub(super) fn reference(&mut self, word: u64) -> Outcome<Value> {
        let Some(address) = referent(word) else { return Ok(Value::absent(Value::NOT_SET)) };
        if self.machine.is_freed(address) {
            return Ok(Value::absent("freed"));
        }
        let class = self.machine.class_of(word)?;
        let name =
            if self.machine.shape(class) == Ok(Shape::Class) { self.type_name(class) } else { "box".into() };
        Ok(match self.machine.object_at(address) {
            Some(_) => Value {
                targets: vec![Target { address, holds: Holds::Described }],
                ..Value::word(name, Hue::Reference)
            },
            None => Value::word(format!("{name}, not on the heap"), Hue::Reference),
        })
    }

    fn case(&mut self, address: u64, ty: u64, shape: Shape) -> Outcome<Value> {
        let case = self.machine.enum_case(address, ty)?;
        let name = case.name.unwrap_or_else(|| "(unnamed)".into());
        let Some((at, payload)) = case.payload else {
            return Ok(Value::plain(if shape == Shape::Optional {
                "nil".into()
            } else {
                format!(".{name}")
            }));
        };
        if self.machine.is_freed(at) {
            return Ok(Value::absent("freed"));
        }
        let inner = self.value(at, payload);
        let text = match self.machine.shape(payload)? {
            Shape::Tuple if inner.text.starts_with('(') => format!(".{name}{}", inner.text),
            _ => format!(".{name}({})", inner.text),
        };
        let serial = |address| self.machine.object_at(address).map(|object| object.serial);
        let is_indirect = serial(at).is_some() && serial(at) != serial(address);
        let boxed = Value {
            targets: vec![Target { address: at, holds: Holds::Value { name, ty: payload } }],
            ..Value::default()
        };
        Ok(Value::around(text, [if is_indirect { &boxed } else { &inner }]))
    }

    fn closure(&mut self, address: u64, size: u64) -> Outcome<Value> {
        let code = self.machine.pointer(address)?;
        if code == 0 {
            return Ok(Value::absent(Value::NOT_SET));
        }
        let name = self.function_name(code);
        if size == WORD {
            return Ok(Value::word(name, Hue::Code));
        }
        let word = self.machine.word(address.wrapping_add(WORD))?;
        let context = match referent(word) {
            None => Value::word("nil", Hue::Padding),
            Some(context) if self.machine.is_freed(context) || self.machine.object_at(context).is_some() => {
                let reference = self.reference(word)?;
                let text = if reference.form == Form::Absent { reference.text } else { "on the heap".into() };
                Value { text, bytes: Some(WORD), ..reference }
            }
            Some(_) => Value::word("on the stack", Hue::Linkage),
        };
        let whole = Value::around(name.clone(), [&context]);
        let part = |label: &str, offset, value| Part { label: label.into(), offset, value };
        let parts = vec![part("code", 0, Value::word(name, Hue::Code)), part("context", WORD, context)];
        Ok(Value { hue: Hue::Code, form: Form::Closure, parts, ..whole })
    }

    /// What the code at an address is called, through the forwarder of a closure.
    pub(super) fn function_name(&self, code: u64) -> String {
        let own = self
            .machine
            .locate(code)
            .and_then(|(image, at)| closure_title(self.subject.with_image(image), at));
        let name = own.or_else(|| Some(demangle(&self.machine.name_of(code)?, Style::Simplified).into()));
        let name = name.unwrap_or_else(|| format!("function at {code:#x}"));
        name.trim_start_matches("async function pointer to ").into()
    }
}
