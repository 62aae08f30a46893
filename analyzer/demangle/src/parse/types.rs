//! Types other than functions and those that depend on generic parameters.

use super::stack::Item;
use super::{Parser, Result};
use crate::tree::Id;
use crate::{Builtin, Kind, MetatypeRepresentation, NominalKind, Ownership, Sugar};

impl Parser<'_> {
    pub(super) fn nominal(&mut self, kind: NominalKind) -> Result<Id> {
        let name = self.pop_name()?;
        let context = self.pop_context()?;
        let nominal = self.tree.add(Kind::Nominal(kind), &[context, name])?;
        self.substitutions.push(nominal);
        Ok(nominal)
    }

    /// After `t`.
    pub(super) fn tuple(&mut self) -> Result<Id> {
        let elements = self.pop_list(|parser| {
            let variadic = parser.pop_mark(Item::Variadic);
            let label = parser.pop_optional(Kind::Identifier);
            let element = parser.pop_type()?;
            parser.tree.add(Kind::TupleElement { variadic }, &[element, label])
        })?;
        self.tree.add(Kind::Tuple, &elements)
    }

    pub(super) fn existential(&mut self, superclass: Id, any_object: bool) -> Result<Id> {
        let protocols = self.pop_list(Self::pop_protocol)?;
        self.add_headed(Kind::Existential { any_object }, superclass, protocols)
    }

    /// After `$`.
    pub(super) fn integer_type(&mut self) -> Result<Id> {
        let is_negative = self.input.eat(b'n');
        // An index, but one that can need all 64 bits.
        let value = match self.input.take_while(u8::is_ascii_digit)? {
            "" => Some(0),
            digits => digits.parse::<i128>().ok().and_then(|number| number.checked_add(1)),
        };
        self.input.expect(b'_')?;
        let value = value.and_then(|value| i64::try_from(if is_negative { -value } else { value }).ok());
        self.tree.add(Kind::Integer(value.ok_or(self.input.error())?), &[])
    }

    /// After `D`: a type, with the argument labels that the debugger wants if it is a function's.
    pub(super) fn debugger_type(&mut self) -> Result<Id> {
        let ty = self.pop_type()?;
        if !self.stack.is_empty() {
            self.pop_labels(ty)?;
        }
        Ok(ty)
    }

    /// After `B`.
    pub(super) fn builtin(&mut self) -> Result<Id> {
        let builtin = match self.input.byte()? {
            b'i' => Builtin::Int(self.width()?),
            b'f' => Builtin::Float(self.width()?),
            b'v' => {
                let count = self.width()?;
                return self.wrap_type(Kind::Builtin(Builtin::Vector(count)));
            }
            b'V' => return self.wrap_two_types(Kind::Builtin(Builtin::FixedArray)),
            b'A' => Builtin::ImplicitActor,
            b'b' => Builtin::BridgeObject,
            b'B' => Builtin::UnsafeValueBuffer,
            b'c' => Builtin::RawUnsafeContinuation,
            b'D' => Builtin::DefaultActorStorage,
            b'd' => Builtin::NonDefaultDistributedActorStorage,
            b'e' => Builtin::Executor,
            b'I' => Builtin::IntLiteral,
            b'j' => Builtin::Job,
            b'O' => Builtin::UnknownObject,
            b'o' => Builtin::NativeObject,
            b'P' => Builtin::PackIndex,
            b'p' => Builtin::RawPointer,
            b't' => Builtin::SilToken,
            b'w' => Builtin::Word,
            _ => return self.input.fail(),
        };
        self.tree.add(Kind::Builtin(builtin), &[])
    }

    fn width(&mut self) -> Result<u32> {
        let width = self.input.natural()?;
        self.input.expect(b'_')?;
        Ok(width)
    }

    /// After `X`.
    pub(super) fn special_type(&mut self) -> Result<Id> {
        match self.input.byte()? {
            b'w' => self.wrap_type(Kind::Reference(Ownership::Weak)),
            b'o' => self.wrap_type(Kind::Reference(Ownership::Unowned)),
            b'u' => self.wrap_type(Kind::Reference(Ownership::Unmanaged)),
            b'D' => self.wrap_type(Kind::DynamicSelf),
            b'p' => self.wrap_type(Kind::ExistentialMetatype(None)),
            b'M' => self.represented_metatype(Kind::Metatype),
            b'm' => self.represented_metatype(Kind::ExistentialMetatype),
            b'l' => self.existential(Id::ABSENT, true),
            b'c' => {
                let superclass = self.pop_type()?;
                self.existential(superclass, false)
            }
            b'P' => {
                let requirements =
                    self.pop_list(|parser| parser.pop(|kind| matches!(kind, Kind::Requirement(_))))?;
                let base = self.pop_type()?;
                self.add_headed(Kind::ConstrainedExistential, base, requirements)
            }
            b'j' => self.shaped_existential(),
            b'g' | b'G' => self.derived(2),
            b'b' => {
                let field = self.wrap_type(Kind::List)?;
                self.tree.add(Kind::SilBox, &[field])
            }
            b'x' => self.sil_box(Id::ABSENT, Id::ABSENT),
            b'X' => {
                let signature = self.pop(|kind| kind == Kind::Signature)?;
                let arguments = self.pop_type_list()?;
                self.sil_box(signature, arguments)
            }
            b'Y' => self.nominal(NominalKind::Unknown),
            b'Z' => {
                let arguments = self.pop_type_list()?;
                let name = self.pop_identifier()?;
                let parent = self.pop_context()?;
                self.tree.add(Kind::UnknownContext, &[parent, name, arguments])
            }
            b'e' => self.tree.add(Kind::ErrorType, &[]),
            b'S' => self.sugared_type(),
            code => self.special_function_type(code),
        }
    }

    fn represented_metatype(&mut self, kind: fn(Option<MetatypeRepresentation>) -> Kind) -> Result<Id> {
        let representation = match self.input.byte()? {
            b't' => MetatypeRepresentation::Thin,
            b'T' => MetatypeRepresentation::Thick,
            b'o' => MetatypeRepresentation::ObjC,
            _ => return self.input.fail(),
        };
        self.wrap_type(kind(Some(representation)))
    }

    /// A reference to the shape of a constrained existential, and the arguments of that shape.
    fn shaped_existential(&mut self) -> Result<Id> {
        self.pop_all(|kind| kind == Kind::Retroactive);
        let is_shape = |kind| matches!(kind, Kind::Unresolved(0x0a | 0x0b));
        let arguments = self.pop_all(|kind| kind.is_type() && !is_shape(kind));
        let shape = self.pop(is_shape)?;
        match self.tree.node(shape).child(0).present().map(|existential| existential.id) {
            Some(existential) => self.tree.substitute(existential, &arguments),
            None => self.add_headed(Kind::Bound, shape, arguments),
        }
    }

    fn sil_box(&mut self, signature: Id, arguments: Id) -> Result<Id> {
        let fields = self.pop_type_list()?;
        self.tree.add(Kind::SilBox, &[fields, signature, arguments])
    }

    fn sugared_type(&mut self) -> Result<Id> {
        match self.input.byte()? {
            b'q' => self.wrap_type(Kind::Sugar(Sugar::Optional)),
            b'a' => self.wrap_type(Kind::Sugar(Sugar::Array)),
            b'p' => self.wrap_type(Kind::Sugar(Sugar::Parentheses)),
            b'D' => self.wrap_two_types(Kind::Sugar(Sugar::Dictionary)),
            b'A' => self.wrap_two_types(Kind::Sugar(Sugar::InlineArray)),
            _ => self.input.fail(),
        }
    }

    fn wrap_two_types(&mut self, kind: Kind) -> Result<Id> {
        let second = self.pop_type()?;
        let first = self.pop_type()?;
        self.tree.add(kind, &[first, second])
    }

    fn pop_type_list(&mut self) -> Result<Id> {
        let types = self.pop_list(Self::pop_type)?;
        self.tree.add(Kind::List, &types)
    }
}
