//! Reads a value from text, written as in Swift, into the machine's memory. Names of types and labels may be left out.

use super::form::{Form, Kind, Member};
use crate::run::{Halt, Machine, Outcome};

/// `String(_builtinStringLiteral:utf8CodeUnitCount:isASCII:)`
const STRING_LITERAL: &str = "$sSS21_builtinStringLiteral17utf8CodeUnitCount7isASCIISSBp_BwBi1_tcfC";
/// `_allocateUninitializedArray(_:)`
const ARRAY_LITERAL: &str = "$ss27_allocateUninitializedArrayySayxG_BptBwlF";
/// Text that was copied from a slide has the second kind.
const QUOTES: [(char, char); 2] = [('"', '"'), ('“', '”')];

/// The address of the value that `text` spells.
pub fn store(m: &mut Machine, form: &Form, text: &str) -> Outcome<u64> {
    let address = m.permanent(form.size)?;
    let mut reader = Reader { m, rest: text, is_nested: false };
    reader.value(form, address)?;
    if reader.rest.trim().is_empty() { Ok(address) } else { reader.expected("the end") }
}

struct Reader<'a> {
    m: &'a mut Machine,
    rest: &'a str,
    /// If not, a string needs no quotes and a list no brackets, both of which a shell would take.
    is_nested: bool,
}

impl<'a> Reader<'a> {
    fn value(&mut self, form: &Form, address: u64) -> Outcome {
        let bytes = match &form.kind {
            Kind::Integer { is_signed } => self.integer(form.size, *is_signed)?,
            Kind::Float => self.float(form.size)?,
            Kind::Bool => vec![self.word_as("true or false", |word| word.parse::<bool>().ok())?.into()],
            Kind::String | Kind::Character => {
                let text = self.text()?;
                if matches!(form.kind, Kind::Character) && text.chars().count() != 1 {
                    return Err(Halt::Stopped("it is not one Unicode scalar".into()));
                }
                let arguments =
                    [self.m.constant(text.as_bytes())?, text.len() as u64, text.is_ascii().into()];
                let string = self.m.call(self.m.library_symbol(STRING_LITERAL), &arguments)?;
                return self.m.set_words(address, &string);
            }
            Kind::Optional(wrapped) => {
                let before = self.rest;
                let is_some = self.word() != "nil";
                if is_some {
                    self.rest = before;
                    self.value(wrapped, address)?;
                }
                return self.m.set_is_some(address, wrapped.ty, is_some);
            }
            Kind::Array(element) => return self.array(element, address),
            Kind::Fields { members, .. } => return self.fields(&form.name, members, address),
            Kind::Cases(cases) => self.word_as("one of its cases", |word| {
                let name = word.rsplit('.').next()?;
                cases.iter().find(|case| case.0 == name).map(|case| case.1.clone())
            })?,
        };
        Ok(self.m.cpu.memory.write(address, &bytes)?)
    }

    fn integer(&mut self, size: u64, is_signed: bool) -> Outcome<Vec<u8>> {
        let size = size.clamp(1, 8) as usize;
        let count = 1i128 << (8 * size);
        let range = if is_signed { -count / 2..count / 2 } else { 0..count };
        let value =
            self.word_as(&format!("a whole number from {} to {}", range.start, range.end - 1), |word| {
                let prefixes = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter();
                let mut based =
                    prefixes.filter(|(prefix, _)| word.trim_start_matches('-').starts_with(prefix));
                let (prefix, radix) = based.next().unwrap_or(("", 10));
                let digits = word.replacen(prefix, "", 1).replace('_', "");
                i128::from_str_radix(&digits, radix).ok().filter(|value| range.contains(value))
            })?;
        Ok(value.to_le_bytes()[..size].into())
    }

    fn float(&mut self, size: u64) -> Outcome<Vec<u8>> {
        self.word_as("a number", |word| match (word.replace('_', ""), size) {
            (digits, 4) => Some(digits.parse::<f32>().ok()?.to_le_bytes().into()),
            (digits, _) => Some(digits.parse::<f64>().ok()?.to_le_bytes().into()),
        })
    }

    fn text(&mut self) -> Outcome<String> {
        let Some((_, close)) = QUOTES.into_iter().find(|(open, _)| self.eat(*open)) else {
            return if self.is_nested {
                self.expected("a string in quotes")
            } else {
                Ok(std::mem::take(&mut self.rest).into())
            };
        };
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        let fault = |why: &str| Halt::Stopped(why.into());
        loop {
            match characters.next().ok_or_else(|| fault("its closing quote is missing"))? {
                '\\' => text.push(escaped(&mut characters).ok_or_else(|| fault("it has an unknown escape"))?),
                character if character == close => break,
                character => text.push(character),
            }
        }
        self.rest = characters.as_str();
        Ok(text)
    }

    fn array(&mut self, element: &Form, address: u64) -> Outcome {
        let mut values = Vec::new();
        self.list(['[', ']'], |this| {
            values.push(this.m.permanent(element.size)?);
            this.value(element, values[values.len() - 1])
        })?;
        let [array, first] =
            self.m.call(self.m.library_symbol(ARRAY_LITERAL), &[values.len() as u64, element.ty])?;
        let stride = self.m.layout(element.ty)?.stride();
        for (index, value) in (0u64..).zip(values) {
            self.m.copy_bytes(first.wrapping_add(index.wrapping_mul(stride)), value, element.size)?;
        }
        self.m.set_word(address, array)
    }

    fn fields(&mut self, name: &str, members: &[Member], address: u64) -> Outcome {
        // Whatever comes before the bracket names the type, with or without its module and arguments.
        if let Some((head, _)) = self.rest.split_once('(')
            && let head = head.trim()
            && (head == name || head == ".init" || head.rsplit('.').next() == name.split('<').next())
        {
            self.rest = &self.rest.trim_start()[head.len()..];
        }
        let mut missing = Vec::from_iter(members);
        self.list(['(', ')'], |this| {
            let before = this.rest;
            let label = this.word();
            let position = if this.eat(':') {
                missing.iter().position(|member| member.label.as_deref() == Some(label))
            } else {
                this.rest = before;
                (!missing.is_empty()).then_some(0)
            };
            let Some(position) = position else {
                this.rest = before;
                return this.expected(if missing.is_empty() {
                    "no more fields"
                } else {
                    "another of its fields"
                });
            };
            let member = missing.remove(position);
            this.value(&member.form, address.wrapping_add(member.offset))
        })?;
        match missing.first() {
            Some(Member { label: Some(label), .. }) => Err(Halt::Stopped(format!("`{label}` is missing"))),
            Some(_) => Err(Halt::Stopped("an element is missing".into())),
            None => Ok(()),
        }
    }

    fn list(&mut self, [open, close]: [char; 2], mut item: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        let is_bracketed = self.eat(open);
        if std::mem::replace(&mut self.is_nested, true) && !is_bracketed {
            return self.expected(&format!("`{open}`"));
        }
        while !self.rest.trim().is_empty() && !self.rest.trim_start().starts_with(close) {
            item(self)?;
            if !self.eat(',') {
                break;
            }
        }
        if !is_bracketed || self.eat(close) { Ok(()) } else { self.expected(&format!("`,` or `{close}`")) }
    }

    fn eat(&mut self, character: char) -> bool {
        self.rest.trim_start().strip_prefix(character).inspect(|rest| self.rest = rest).is_some()
    }

    /// A number or a name.
    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|it: char| it.is_whitespace() || ",:()[]\"".contains(it)).unwrap_or(text.len());
        self.rest = &text[end..];
        &text[..end]
    }

    fn word_as<T>(&mut self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Outcome<T> {
        let before = self.rest;
        parse(self.word()).map_or_else(
            || {
                self.rest = before;
                self.expected(what)
            },
            Ok,
        )
    }

    fn expected<T>(&self, what: &str) -> Outcome<T> {
        Err(Halt::Stopped(match self.rest.trim() {
            "" => format!("expected {what}"),
            rest => format!("expected {what} at `{}`", swiftscope_model::format::shorten(rest, 30)),
        }))
    }
}

/// The character that what follows a backslash stands for.
fn escaped(characters: &mut std::str::Chars<'_>) -> Option<char> {
    Some(match characters.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        'u' => {
            let (digits, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
            *characters = rest.chars();
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
        }
        same @ ('\\' | '"' | '\'') => same,
        _ => return None,
    })
}
