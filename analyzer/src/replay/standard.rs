//! The standard library's numbers, strings and collections, which read better as literals than as their fields.

use swiftscope_model::Hue;

use super::value::{Holds, Part, Reader, Target, Value};
use crate::run::{Outcome, referent};
use crate::swift::sizes::WORD;

const MOST_ELEMENTS: usize = 8;
const LONGEST_TEXT: usize = 80;

/// The first few elements of a collection.
pub struct Elements {
    pub count: u64,
    /// An array's.
    pub capacity: Option<u64>,
    /// Each under its index or its key, with its offset in the storage.
    pub first: Vec<Part>,
}

impl Reader<'_> {
    /// The value of the standard type with that name, if it has a literal.
    pub(super) fn standard(&mut self, address: u64, ty: u64, name: &str) -> Outcome<Option<Value>> {
        let size = self.machine.layout(ty)?.size;
        let (bits, spare) = (self.bits(address, size)?, 64 - 8 * size.clamp(1, WORD));
        let text = match name.split_once('<').map_or(name, |(base, _)| base) {
            _ if name.contains(">.") => return Ok(None),
            "Int" | "Int8" | "Int16" | "Int32" | "Int64" => ((bits << spare) as i64 >> spare).to_string(),
            "UInt" | "UInt8" | "UInt16" | "UInt32" | "UInt64" => bits.to_string(),
            "Bool" => (bits & 1 == 1).to_string(),
            "Double" => format!("{:?}", f64::from_bits(bits)),
            "Float" => format!("{:?}", f32::from_bits(bits as u32)),
            "String" | "Character" => return self.string(address).map(Some),
            "Array" | "ContiguousArray" | "Set" | "Dictionary" => return self.collection(bits, ty).map(Some),
            base @ ("Range" | "ClosedRange") => {
                let fields = self.machine.fields(ty)?;
                let bounds: Vec<_> =
                    fields.iter().map(|field| self.field(address, 0, field).value.text).collect();
                bounds.join(if base == "Range" { "..<" } else { "..." })
            }
            base if base.starts_with("Unsafe") && size == WORD => format!("{bits:#x}"),
            _ => return Ok(None),
        };
        Ok(Some(Value::plain(text)))
    }

    fn string(&mut self, address: u64) -> Outcome<Value> {
        let words = [self.machine.word(address)?, self.machine.word(address.wrapping_add(WORD))?];
        let storage = referent(words[1]);
        if words[1] == 0 {
            return Ok(Value::absent(Value::NOT_SET));
        } else if storage.is_some_and(|storage| self.machine.is_freed(storage)) {
            return Ok(Value::absent("freed"));
        }
        let whole = self.machine.read_string(words)?;
        let mut text: String = whole.chars().take(LONGEST_TEXT).collect();
        text.extend((text.len() < whole.len()).then_some('…'));
        let text = format!("{text:?}").replace("\\'", "'");
        let target = storage.map(|address| Target { address, holds: Holds::Text(text.clone()) });
        Ok(self.with_storage(text, target))
    }

    fn collection(&mut self, word: u64, ty: u64) -> Outcome<Value> {
        let Some(storage) = referent(word) else { return Ok(Value::absent(Value::NOT_SET)) };
        if self.machine.is_freed(storage) {
            return Ok(Value::absent("freed"));
        }
        let Elements { count, first, .. } = self.elements(storage, ty)?;
        let has_keys = self.machine.generic_arguments(ty)?.len() == 2;
        let text = |it: &Part| {
            if has_keys { format!("{}: {}", it.label, it.value.text) } else { it.value.text.clone() }
        };
        let more = (count > first.len() as u64).then(|| "…".into());
        let texts: Vec<_> = first.iter().map(text).chain(more).collect();
        let text = if has_keys && count == 0 { "[:]".into() } else { format!("[{}]", texts.join(", ")) };
        Ok(self.with_storage(text, Some(Target { address: storage, holds: Holds::Elements { ty } })))
    }

    /// Literals and empty collections have storage too, but not on the heap.
    fn with_storage(&self, text: String, storage: Option<Target>) -> Value {
        match storage.filter(|storage| self.machine.object_at(storage.address).is_some()) {
            Some(storage) => Value { hue: Hue::Reference, targets: vec![storage], ..Value::plain(text) },
            None => Value::plain(text),
        }
    }

    /// What the storage of a collection of that type holds.
    pub(super) fn elements(&mut self, storage: u64, ty: u64) -> Outcome<Elements> {
        let arguments = self.machine.generic_arguments(ty)?;
        let (Some(&key), Some(&element)) = (arguments.first(), arguments.last()) else {
            return Ok(Elements { count: 0, capacity: None, first: Vec::new() });
        };
        let part = |this: &mut Self, label: String, at: u64| Part {
            label,
            offset: at.wrapping_sub(storage),
            value: this.value(at, element),
        };
        if self.type_name(ty).split('<').next().is_some_and(|name| name.contains("Array")) {
            let layout = self.machine.layout(element)?;
            let (count, capacity, start) = self.machine.array_elements(storage, layout)?;
            let at = |index: u64| start.wrapping_add(index.wrapping_mul(layout.stride()));
            let first =
                (0..count.min(MOST_ELEMENTS as u64)).map(|index| part(self, format!("[{index}]"), at(index)));
            return Ok(Elements { count, capacity: Some(capacity), first: first.collect() });
        }
        let (count, entries) = self.machine.dictionary_entries(storage, &arguments, MOST_ELEMENTS)?;
        let entry = |(key_at, value_at)| match arguments.len() {
            1 => part(self, "member".into(), key_at),
            _ => {
                let label = self.value(key_at, key).text;
                part(self, label, value_at)
            }
        };
        Ok(Elements { count, capacity: None, first: entries.into_iter().map(entry).collect() })
    }
}
