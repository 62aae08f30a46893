//! The name of a type, as the runtime writes it.

use swiftscope_demangle::{Style, demangle};

use super::structural::function;
use super::{Bindings, Key, Representation, Shape};
use crate::run::{Machine, Outcome, limits};
use crate::swift::context::{self, ContextKind};
use crate::swift::mangled;

/// A type that is made of its own parts again and again has a name that doubles each time.
const LONGEST_NAME: usize = 4096;

struct Printer<'a> {
    m: &'a Machine,
    is_qualified: bool,
    text: String,
    parts: usize,
}

impl Machine {
    /// `Swift.Array<main.Cat>`, or else `Array<Cat>`.
    pub fn type_name(&self, ty: u64, is_qualified: bool) -> Outcome<String> {
        let mut printer = Printer { m: self, is_qualified, text: String::new(), parts: 0 };
        printer.ty(ty).map(|()| printer.text)
    }
}

impl Printer<'_> {
    fn ty(&mut self, ty: u64) -> Outcome {
        self.parts += 1;
        if self.text.len() > LONGEST_NAME || self.parts > LONGEST_NAME / 8 {
            return Err(limits::too_many(LONGEST_NAME as u64, "characters in a type's name"));
        }
        match self.m.shape(ty)? {
            Shape::Struct | Shape::Class | Shape::Enum | Shape::Optional => {
                let descriptor = self.m.descriptor_of(ty)?.unwrap_or_default();
                self.context(descriptor, &Bindings::of_type(self.m, ty)?.types)?;
            }
            Shape::Tuple => {
                let elements = self.m.tuple_fields(ty)?;
                self.list(["(", ", ", ")"], &elements, |this, element| {
                    this.text.extend(element.name.iter().flat_map(|label| [label, ": "]));
                    this.ty(element.ty.clone()?)
                })?;
            }
            Shape::Function => self.function(ty)?,
            Shape::Existential => self.existential(ty)?,
            Shape::Metatype(instance) if self.m.shape(instance)? == Shape::Existential => {
                self.suffixed(instance, ".Protocol")?;
            }
            Shape::Metatype(instance) | Shape::ExistentialMetatype(instance) => {
                self.suffixed(instance, ".Type")?
            }
            Shape::Builtin => {
                if let Some((Key::Builtin(name), _)) = self.m.types.made.iter().find(|(_, made)| **made == ty)
                {
                    self.text += &demangle(&format!("$s{name}D"), Style::Full);
                }
            }
        }
        Ok(())
    }

    fn list<T>(
        &mut self,
        [open, between, close]: [&str; 3],
        items: &[T],
        print: impl Fn(&mut Self, &T) -> Outcome,
    ) -> Outcome {
        self.text += open;
        for (index, item) in items.iter().enumerate() {
            self.text += if index == 0 { "" } else { between };
            print(self, item)?;
        }
        self.text += close;
        Ok(())
    }

    fn suffixed(&mut self, ty: u64, suffix: &str) -> Outcome {
        let is_compound = match self.m.shape(ty)? {
            Shape::Existential => self.m.existential(ty)?.protocols.len() > 1,
            shape => shape == Shape::Function,
        };
        self.list(if is_compound { ["(", "", ")"] } else { [""; 3] }, &[ty], |this, ty| this.ty(*ty))?;
        self.text += suffix;
        Ok(())
    }

    /// A type or protocol, with each context around it and the arguments that each adds.
    fn context(&mut self, descriptor: u64, arguments: &[u64]) -> Outcome {
        let (loaded, address) = self.m.program.place(descriptor)?;
        let (image, mut used) = (&*loaded.image, 0);
        let (chain, start) = (context::ancestry(image, address)?, self.text.len());
        for (index, context) in chain.iter().enumerate() {
            let total = context.parameter_count(image)?.clamp(used, arguments.len());
            let own = &arguments[std::mem::replace(&mut used, total)..total];
            if !self.is_qualified && index + 1 < chain.len() {
                continue;
            }
            let name = match context.kind {
                ContextKind::Anonymous => format!("(unknown context at ${:x})", loaded.at(context.address)),
                ContextKind::Extension => {
                    let module = self.text.split_off(start);
                    let extended =
                        context::nominal_name(&mangled::type_at(image, context.extended_type(image)?)?);
                    format!("(extension in {module}):{extended}")
                }
                _ => context.name.into(),
            };
            self.text += if self.text.len() == start { "" } else { "." };
            self.text += &name;
            if context.kind != ContextKind::Anonymous && own.iter().any(|ty| *ty != 0) {
                self.list(["<", ", ", ">"], own, |this, ty| this.ty(*ty))?;
            }
        }
        Ok(())
    }

    fn function(&mut self, ty: u64) -> Outcome {
        let (m, flags) = (self.m, self.m.word(ty + 8)?);
        let count = flags & function::PARAMETERS;
        self.text += if flags & function::SENDABLE == 0 { "" } else { "@Sendable " };
        self.list(["(", ", ", ")"], &Vec::from_iter(0..count), |this, index| {
            let has_flags = flags & function::HAS_PARAMETER_FLAGS != 0;
            let own = if has_flags { m.half(ty + 24 + 8 * count + 4 * index)? } else { 0 };
            this.text += ["", "inout ", "__shared ", "__owned "][own as usize & 3];
            this.ty(m.pointer(ty + 24 + 8 * index)?)?;
            this.text += if own & 0x80 == 0 { "" } else { "..." };
            Ok(())
        })?;
        self.text += if flags & function::ASYNC == 0 { "" } else { " async" };
        self.text += if flags & function::THROWS == 0 { " -> " } else { " throws -> " };
        self.ty(m.pointer(ty + 16)?)
    }

    fn existential(&mut self, ty: u64) -> Outcome {
        let existential = self.m.existential(ty)?;
        if let Some(superclass) = existential.superclass {
            self.ty(superclass)?;
            self.text += " & ";
        }
        match (&existential.protocols[..], existential.representation) {
            ([], Representation::Class) if self.is_qualified => self.text += "Swift.AnyObject",
            ([], Representation::Class) => self.text += "AnyObject",
            ([], _) => self.text += "Any",
            (protocols, _) => self.list(["", " & ", ""], protocols, |this, it| this.context(*it, &[]))?,
        }
        Ok(())
    }
}
