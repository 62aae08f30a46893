//! The names that Swift classes and protocols have in the Objective-C runtime (`_TtC4Shop4Cart`).
//!
//! They keep the prefix notation of Swift 3, so this is a recursive descent.

use super::identifier::{fixity, operator_text};
use super::substitution::core_type;
use super::{Parser, Result, punycode};
use crate::tree::Id;
use crate::{AccessorKind, DeclarationKind, Error, FunctionTraits, Kind, Modifier, NominalKind};

/// Nodes are made on the way back up, so the tree's own limit would come too late.
const MAX_DESCENT: u32 = 64;

impl Parser<'_> {
    /// After `_Tt`.
    pub(super) fn objc_name(&mut self) -> Result<Id> {
        let root = self.old_type(0)?;
        self.with_suffix(root)
    }

    fn old_type(&mut self, depth: u32) -> Result<Id> {
        let depth = descend(depth)?;
        match self.input.byte()? {
            b'S' => self.old_substitution(),
            b'P' if self.input.eat(b'M') => self.old_wrapped(Kind::ExistentialMetatype(None), depth),
            b'P' => {
                let protocols = self.old_list(depth, Self::old_protocol)?;
                self.add_headed(Kind::Existential { any_object: false }, Id::ABSENT, protocols)
            }
            b'G' => {
                let generic = self.old_type(depth)?;
                let arguments = self.old_list(depth, Self::old_type)?;
                self.add_headed(Kind::Bound, generic, arguments)
            }
            b'T' => {
                let elements = self.old_list(depth, Self::old_tuple_element)?;
                self.tree.add(Kind::Tuple, &elements)
            }
            b'F' | b'f' => {
                let (is_async, throws) = (self.input.eat(b'Z'), self.input.eat(b'z'));
                let traits = FunctionTraits { escaping: true, is_async, throws, ..FunctionTraits::default() };
                let operands = [self.old_type(depth)?, self.old_type(depth)?];
                self.tree.add(Kind::Function(traits), &operands)
            }
            b'M' => self.old_wrapped(Kind::Metatype(None), depth),
            b'R' => self.old_wrapped(Kind::Modified(Modifier::InOut), depth),
            code => self.old_nominal(code, depth),
        }
    }

    fn old_wrapped(&mut self, kind: Kind, depth: u32) -> Result<Id> {
        let inner = self.old_type(depth)?;
        self.tree.add(kind, &[inner])
    }

    fn old_list(&mut self, depth: u32, element: fn(&mut Self, u32) -> Result<Id>) -> Result<Vec<Id>> {
        let mut elements = Vec::new();
        while !self.input.eat(b'_') {
            elements.push(element(self, depth)?);
        }
        Ok(elements)
    }

    fn old_tuple_element(&mut self, depth: u32) -> Result<Id> {
        let has_label = self.input.peek().is_some_and(|byte| byte.is_ascii_digit());
        let label = if has_label { self.old_identifier()? } else { Id::ABSENT };
        let element = self.old_type(depth)?;
        self.tree.add(Kind::TupleElement { variadic: false }, &[element, label])
    }

    fn old_nominal(&mut self, code: u8, depth: u32) -> Result<Id> {
        let kind = match code {
            b'C' => NominalKind::Class,
            b'V' => NominalKind::Struct,
            b'O' => NominalKind::Enum,
            b'P' => NominalKind::Protocol,
            _ => return self.input.fail(),
        };
        let context = self.old_context(depth)?;
        self.old_member_type(kind, context)
    }

    fn old_protocol(&mut self, depth: u32) -> Result<Id> {
        let context = self.old_context(depth)?;
        if self.kind(context) == Kind::Nominal(NominalKind::Protocol) {
            return Ok(context);
        }
        self.old_member_type(NominalKind::Protocol, context)
    }

    fn old_member_type(&mut self, kind: NominalKind, context: Id) -> Result<Id> {
        let name = self.old_name()?;
        let nominal = self.tree.add(Kind::Nominal(kind), &[context, name])?;
        self.substitutions.push(nominal);
        Ok(nominal)
    }

    fn old_context(&mut self, depth: u32) -> Result<Id> {
        let depth = descend(depth)?;
        if self.input.peek().is_some_and(|byte| byte.is_ascii_digit() || byte == b'X') {
            let name = self.old_identifier()?;
            let module = self.tree.recast(name, Kind::Module)?;
            self.substitutions.push(module);
            return Ok(module);
        }
        match self.input.byte()? {
            b's' => self.tree.add_text(Kind::Module, "Swift"),
            b'S' => self.old_substitution(),
            b'E' => {
                let module = self.old_context(depth)?;
                let extended = self.old_context(depth)?;
                self.tree.add(Kind::Extension, &[extended, module, Id::ABSENT])
            }
            b'Z' => {
                let declaration = self.old_context(depth)?;
                self.tree.add(Kind::Static, &[declaration])
            }
            b'F' => self.old_function(depth),
            code => self.old_nominal(code, depth),
        }
    }

    /// The function around a local class.
    fn old_function(&mut self, depth: u32) -> Result<Id> {
        let context = self.old_context(depth)?;
        let accessor = self.input.eat_map(|code| match code {
            b'g' => Some(AccessorKind::Getter),
            b's' => Some(AccessorKind::Setter),
            _ => None,
        });
        let (kind, name) = if accessor.is_some() {
            (DeclarationKind::Variable, self.old_name()?)
        } else if self.input.eat(b'c') {
            (DeclarationKind::Initializer, Id::ABSENT)
        } else if self.input.eat(b'C') {
            (DeclarationKind::AllocatingInitializer, Id::ABSENT)
        } else if self.input.eat(b'U') {
            (DeclarationKind::Closure(self.input.index()?), Id::ABSENT)
        } else {
            (DeclarationKind::Function, self.old_name()?)
        };
        let ty = self.old_type(depth)?;
        let declaration = self.tree.add(Kind::Declaration(kind), &[context, name, Id::ABSENT, ty])?;
        accessor.map_or(Ok(declaration), |accessor| self.tree.add(Kind::Accessor(accessor), &[declaration]))
    }

    fn old_substitution(&mut self) -> Result<Id> {
        if self.input.eat(b'o') {
            return self.tree.add_text(Kind::Module, "__C");
        }
        if let Some((kind, name)) = self.input.eat_map(core_type) {
            return self.standard_type(kind, name);
        }
        let index = self.input.index()?;
        self.substitutions.get(index as usize).copied().ok_or(self.input.error())
    }

    fn old_name(&mut self) -> Result<Id> {
        if self.input.eat(b'P') {
            let discriminator = self.old_identifier()?;
            let name = self.old_identifier()?;
            return self.tree.add(Kind::PrivateName, &[name, discriminator]);
        }
        if self.input.eat(b'L') {
            let index = self.input.index()?;
            let name = self.old_identifier()?;
            return self.tree.add(Kind::LocalName(index), &[name]);
        }
        self.old_identifier()
    }

    fn old_identifier(&mut self) -> Result<Id> {
        let is_punycode = self.input.eat(b'X');
        let fixity = if self.input.eat(b'o') { self.input.eat_map(fixity) } else { None };
        let spelled = self.input.counted_text()?;
        let text = if is_punycode { punycode::decode(spelled) } else { Some(spelled.to_owned()) };
        let (kind, text) = match fixity {
            Some(fixity) => (Kind::Operator(fixity), text.as_deref().and_then(operator_text)),
            None => (Kind::Identifier, text),
        };
        self.tree.add_text(kind, &text.ok_or(self.input.error())?)
    }
}

fn descend(depth: u32) -> Result<u32> {
    if depth < MAX_DESCENT { Ok(depth + 1) } else { Err(Error::TooComplex) }
}
