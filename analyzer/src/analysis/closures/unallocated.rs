//! Closures that allocate nothing. They leave no records, so only their symbols tell them from other pairs.

use swiftscope_demangle::{Role, Symbol};

use super::values::{self, Pair, ValueUse};
use crate::Subject;
use crate::analysis::functions::FunctionName;
use crate::analysis::layout::OBJECT_HEADER;
use crate::code::{Effect, Origin, Runtime, Trace, Value};
use crate::image::Address;

/// More words than this are not looked for in a context on the stack.
const MOST_WORDS: u64 = 32;

/// A function value whose context is not a new object on the heap.
#[derive(Clone, Debug)]
pub struct Unallocated {
    /// The instruction that returns, passes or stores it.
    pub site: Address,
    /// Its code pointer.
    pub code: Address,
    /// What its context pointer is.
    pub form: Form,
    /// What the function does with it.
    pub value_use: ValueUse,
}

/// What the context pointer of an [`Unallocated`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// Null: nothing is captured.
    Null,
    /// The one word that is captured.
    Reference,
    /// A place in the frame, with the words that the function writes there after the unused header.
    Stack(Vec<Word>),
}

/// One write to a context on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// From the start of the context.
    pub offset: u64,
    /// How many bytes are written.
    pub bytes: u64,
    /// Whether it is the address of something else in the frame.
    pub is_address: bool,
}

/// The first closure of each form that a function makes without an allocation.
pub fn unallocated(subject: Subject<'_>, trace: &Trace<'_>) -> Vec<Unallocated> {
    let mut found: Vec<Unallocated> = Vec::new();
    for pair in values::pairs(trace) {
        let Some(code) = pair.code.address() else { continue };
        let Some(form) = form(pair, code, subject, trace) else { continue };
        if found.iter().all(|other| std::mem::discriminant(&other.form) != std::mem::discriminant(&form)) {
            found.push(Unallocated {
                site: trace.lines[pair.line].site,
                code,
                form,
                value_use: pair.value_use,
            });
        }
    }
    found
}

fn form(pair: Pair, code: Address, subject: Subject<'_>, trace: &Trace<'_>) -> Option<Form> {
    subject.image.section_at(code).filter(|section| section.is_code)?;
    let tree = FunctionName::at(subject, code).tree?;
    let (root, context) = (tree.root(), pair.context);
    if !root.has_role(Role::PartialApplyForwarder) {
        let is_closure = root.declaration()?.is_closure();
        let is_whole = !matches!(root.as_symbol(), Symbol::AsyncPartial { .. });
        return (is_closure && is_whole && context.number() == Some(0)).then_some(Form::Null);
    }
    if context.is_on_stack() {
        return Some(words(pair, trace)).filter(|words| !words.is_empty()).map(Form::Stack);
    }
    let is_loaded = trace.loaded_from(context).is_some_and(|place| !place.is_on_stack());
    let is_parameter = matches!(context, Value { origin: Origin::Entry(_), offset: 0 });
    let escapes = !matches!(pair.value_use, ValueUse::Passed(_)) || retains(context, trace);
    ((is_loaded || is_parameter) && escapes).then_some(Form::Reference)
}

fn retains(value: Value, trace: &Trace<'_>) -> bool {
    trace.calls.iter().any(|call| call.runtime == Some(Runtime::Retain) && call.arguments[0].is(value))
}

/// The unbroken run of writes after a context's header, made since the last call: nothing else bounds it.
fn words(pair: Pair, trace: &Trace<'_>) -> Vec<Word> {
    let mut written = Vec::new();
    for outcome in trace.outcomes[..pair.line].iter().rev() {
        match outcome.effect {
            Effect::Store { to, value, bytes } => {
                let offset = to.past(pair.context).and_then(|offset| u64::try_from(offset).ok());
                let word = |offset| Word { offset, bytes: bytes.into(), is_address: value.is_on_stack() };
                written.extend(
                    offset.filter(|offset| (OBJECT_HEADER..8 * MOST_WORDS).contains(offset)).map(word),
                );
            }
            Effect::Call(_) if !written.is_empty() => break,
            _ => {}
        }
    }
    tiny_sort::stable::sort_by_key(&mut written, |word| word.offset);
    written.dedup_by_key(|word| word.offset);
    let mut end = OBJECT_HEADER;
    let follows = |word: &Word| {
        let start = std::mem::replace(&mut end, word.offset + word.bytes);
        word.offset == start.next_multiple_of(word.bytes.clamp(1, 8))
    };
    written.into_iter().take_while(follows).collect()
}
