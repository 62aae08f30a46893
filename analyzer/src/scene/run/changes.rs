//! Sentences on what differs between two moments, and why it is so.

use swiftscope_model::{Hue, format};

use crate::replay::{Cause, Contents, Form, Moment, Value, Variable};
use crate::run::{Object, ObjectKind};
use crate::scene::{bytes, code};
use crate::swift::sizes::INLINE_BUFFER;

/// A value as code, short enough to leave room for its sentence.
pub fn literal(value: &Value) -> String {
    format::code(&format::shorten(&value.text, 44))
}

/// `A box` or `An array buffer`.
pub fn a(noun: &str) -> String {
    let is_vowel = noun.trim_start_matches('`').starts_with(|first: char| "aeiouAEIO".contains(first));
    format!("{} {noun}", if is_vowel { "an" } else { "a" })
}

fn points_alike(one: &Value, other: &Value) -> bool {
    one.targets.iter().map(|it| it.address).eq(other.targets.iter().map(|it| it.address))
}

pub fn strong(object: Object) -> u32 {
    object.counts.map_or(0, |counts| counts.strong())
}

impl Moment {
    /// The drawn object that holds an address.
    pub(super) fn contents_at(&self, address: u64) -> Option<&Contents> {
        self.heap.objects.iter().find(|it| address.wrapping_sub(it.object.address) < it.object.bytes)
    }

    fn target_of(&self, value: &Value) -> Option<&Contents> {
        self.contents_at(value.targets.first()?.address)
    }

    /// Innermost first, each after the id of its frame.
    fn variables(&self) -> impl Iterator<Item = (&str, &Variable)> {
        let own =
            self.frames.iter().rev().flat_map(|frame| frame.variables.iter().map(|it| (&*frame.id, it)));
        own.chain(self.globals.iter().map(|it| ("", it)))
    }
}

/// One for each variable and each field that has a new value.
pub fn values(before: &Moment, now: &Moment) -> Vec<String> {
    let mut sentences = Vec::new();
    let is_whole = |value: &Value| {
        value.form != Form::Absent
            && !value.text.contains("freed")
            && value.parts.iter().all(|it| it.value.form != Form::Absent)
    };
    for (frame, variable) in now.variables().filter(|(_, it)| is_whole(&it.value)) {
        let old = before
            .variables()
            .find(|(id, old)| *id == frame && old.key == variable.key)
            .map(|(_, it)| &it.value);
        let is_known = frame.is_empty() || before.frames.iter().any(|old| old.id == frame);
        let is_passed = old.is_none()
            && (variable.is_parameter || !is_known && now.frames.last().is_some_and(|it| it.id != frame));
        let sentence = (old
            .is_none_or(|old| old.text != variable.value.text || !points_alike(old, &variable.value))
            && !is_passed)
            .then(|| of_variable(before, now, variable, old));
        sentences.extend(sentence.filter(|sentence| !sentences.contains(sentence)));
    }
    for contents in
        now.heap.objects.iter().filter(|it| {
            matches!(it.object.kind, ObjectKind::Instance | ObjectKind::Context | ObjectKind::Box)
        })
    {
        let Some(old) = before.contents_at(contents.object.address) else { continue };
        let is_told = |(_, it): (_, &Variable)| {
            it.value.form == Form::InBox
                && now.target_of(&it.value).is_some_and(|it| it.object.serial == contents.object.serial)
        };
        let changed = contents
            .parts
            .iter()
            .zip(&old.parts)
            .filter(|(new, old)| new.value.text != old.value.text && new.value.form != Form::Absent);
        for (part, _) in
            changed.filter(|_| !now.variables().any(is_told) && contents.parts.len() == old.parts.len())
        {
            sentences.push(format!(
                "{} in the {} is now {}.",
                code(&part.label),
                contents.noun,
                literal(&part.value)
            ));
        }
    }
    sentences
}

fn of_variable(before: &Moment, now: &Moment, variable: &Variable, old: Option<&Value>) -> String {
    let (name, value, text) = (code(&variable.name), &variable.value, literal(&variable.value));
    let target = now.target_of(value);
    let held =
        || code(value.parts.iter().find(|part| part.label == "type").map_or("", |part| &part.value.text));
    match value.form {
        // A value of several words may be half written.
        Form::Closure | Form::Inline(_) | Form::Boxed(_) if now.stop.cause == Cause::Instruction => {
            format!("A word of {name} is written.")
        }
        Form::Inline(size) => {
            format!(
                "{name} holds {text} in its own three words, since {} takes only {}.",
                a(&held()),
                bytes(size)
            )
        }
        Form::Boxed(size) if size > INLINE_BUFFER => {
            format!(
                "{} takes {}, more than three words, so {name} points at a box on the heap.",
                a(&held()),
                bytes(size)
            )
        }
        Form::Boxed(_) => format!(
            "{} cannot lie in a buffer that is moved bit by bit, so {name} points at a box.",
            a(&held())
        ),
        Form::Object => {
            format!("{name} holds {}: a reference needs no buffer, and the object knows its type.", a(&text))
        }
        Form::InBox if old.is_none_or(|old| old.form == Form::Absent) => {
            format!("{name} is {text}. An escaping closure captures it, so it lives in a box on the heap.")
        }
        Form::InBox => format!("{name} is now {text}, in its box."),
        Form::Closure => match (target, value.parts.last().map(|part| part.value.hue)) {
            (Some(it), _) if it.noun == "context" => {
                format!("{name} is two words: the closure’s code, and the context that has its captures.")
            }
            (Some(it), _) => {
                format!("{name} is two words: the closure’s code, and the {} that it captures.", it.noun)
            }
            (None, Some(Hue::Linkage)) => {
                format!("{name} does not escape, so its captures stay on the stack.")
            }
            _ => format!("{name} captures nothing, so it has no context and allocates nothing."),
        },
        _ => {
            let earlier = target.and_then(|it| before.contents_at(it.object.address));
            let left = old.and_then(|old| before.target_of(old)).filter(|it| strong(it.object) > 1);
            match (target, earlier, left) {
                (Some(new), Some(earlier), _) if strong(new.object) > strong(earlier.object) => {
                    format!(
                        "{name} shares the {}, whose count rises to {}. Nothing is copied.",
                        new.noun,
                        strong(new.object)
                    )
                }
                (Some(new), None, Some(_)) if new.object.kind != ObjectKind::Instance => {
                    format!(
                        "{name} is now {text}, in {} of its own. The one that it shared is left as it was.",
                        a(&new.noun)
                    )
                }
                (Some(new), ..)
                    if new.object.kind == ObjectKind::Instance
                        && value.parts.is_empty()
                        && new.title == value.text =>
                {
                    format!("{name} holds only a reference. The {} itself is on the heap.", new.noun)
                }
                (Some(new), Some(_), _)
                    if old.is_some_and(|old| points_alike(old, value))
                        && strong(new.object) == 1
                        && new.object.kind != ObjectKind::Instance =>
                {
                    format!(
                        "{name} is now {text}. Nothing else has its {}, so that is changed in place.",
                        new.noun
                    )
                }
                _ if old.is_some_and(|old| old.form != Form::Absent) => format!("{name} is now {text}."),
                _ => format!("{name} is {text}."),
            }
        }
    }
}

/// One for each drawn object whose count has changed.
pub fn counts(before: &Moment, now: &Moment) -> impl Iterator<Item = String> {
    now.heap.objects.iter().filter_map(|it| {
        let (old, new) = (strong(before.contents_at(it.object.address)?.object), strong(it.object));
        (old != new).then(|| {
            format!("The count of the {} {} to {new}.", it.noun, if new > old { "rises" } else { "falls" })
        })
    })
}
