//! The words of an `any P`, and the value that they hold.

use swiftscope_model::Hue;

use super::value::{Form, Holds, Part, Reader, Target, Value};
use crate::run::Outcome;
use crate::run::types::Representation;
use crate::swift::context;
use crate::swift::sizes::{INLINE_BUFFER, WORD};

impl Reader<'_> {
    pub(super) fn existential(&mut self, address: u64, ty: u64) -> Outcome<Value> {
        let existential = self.machine.existential(ty)?;
        let is_opaque = existential.representation == Representation::Opaque;
        let first = self.machine.pointer(address)?;
        if self.machine.word(address.wrapping_add(if is_opaque { INLINE_BUFFER } else { 0 }))? == 0 {
            return Ok(Value::absent(Value::NOT_SET));
        }
        if !is_opaque && self.machine.is_freed(first) {
            return Ok(Value::absent("freed"));
        }
        let (at, held) = self.machine.open_existential(address, ty)?;
        let (name, size) = (self.type_name(held), self.machine.layout(held)?.size);
        let inner = if self.machine.is_freed(at) { Value::absent("freed") } else { self.value(at, held) };
        let mut pointer = Value::word("box", Hue::Reference);
        pointer.targets.push(Target { address: at, holds: Holds::Value { name: String::new(), ty: held } });
        let pointer =
            if self.machine.is_freed(at) { Value { bytes: Some(WORD), ..inner.clone() } } else { pointer };

        let (form, mut words) = match existential.representation {
            Representation::Error => return Ok(Value::around(inner.text, [&pointer])),
            Representation::Class => (Form::Object, vec![("object".into(), inner.clone())]),
            Representation::Opaque if at == address => (Form::Inline(size), buffer(&inner, size)),
            Representation::Opaque => {
                (Form::Boxed(size), vec![("buffer".into(), pointer), unused(), unused()])
            }
        };
        words.extend(is_opaque.then(|| ("type".into(), Value::word(name.clone(), Hue::Metadata))));
        for protocol in existential.protocols {
            let protocol = self.protocol_name(protocol).map(|protocol| format!("{name}: {protocol}"));
            words.push(("table".into(), Value::word(protocol.unwrap_or(name.clone()), Hue::Metadata)));
        }
        let whole = Value::around(inner.text, words.iter().map(|(_, value)| value));
        let parts =
            (0..).zip(words).map(|(index, (label, value))| Part { label, offset: index * WORD, value });
        Ok(Value { form, parts: parts.collect(), ..whole })
    }

    fn protocol_name(&self, descriptor: u64) -> Option<String> {
        let name = match self.machine.locate(descriptor) {
            Some((image, at)) => context::qualified_name(self.subject.with_image(image).image, at).ok()?,
            None => self.function_name(descriptor),
        };
        name.rsplit(['.', ' ']).next().map(Into::into)
    }
}

fn unused() -> (String, Value) {
    ("buffer".into(), Value::word("unused", Hue::Padding))
}

/// The three words of a buffer, each with the fields of the value that start in it.
fn buffer(value: &Value, size: u64) -> Vec<(String, Value)> {
    let whole =
        [Part { label: "buffer".into(), offset: 0, value: Value { parts: Vec::new(), ..value.clone() } }];
    let fields = if value.parts.is_empty() { &whole[..] } else { &value.parts };
    let word = |start: u64| {
        let within: Vec<_> = fields.iter().filter(|it| (start..start + WORD).contains(&it.offset)).collect();
        let join = |text: fn(&Part) -> &str| within.iter().map(|it| text(it)).collect::<Vec<_>>().join(", ");
        match (within.first(), fields.iter().rfind(|it| it.offset < start)) {
            _ if start >= size => unused(),
            (Some(first), _) => {
                let value = Value::around(join(|it| &it.value.text), within.iter().map(|it| &it.value));
                (join(|it| &it.label), Value { bytes: Some(WORD), hue: first.value.hue, ..value })
            }
            (None, Some(begun)) => (begun.label.clone(), Value::word("continued", begun.value.hue)),
            (None, None) => unused(),
        }
    };
    (0..INLINE_BUFFER).step_by(WORD as usize).map(word).collect()
}
