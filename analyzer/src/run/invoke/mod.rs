//! Starts a run at a function: reads its arguments from text, passes them as Swift does, and tells what came back.

mod convention;
mod form;
mod literal;
mod signature;

use std::rc::Rc;

use serde::Serialize;
use swiftscope_model::{Parameter, format};

use self::convention::{Passing, Piece};
use self::signature::{Passed, Signature, Thrown};
use super::calls::{ASYNC_CONTEXT, SELF};
use super::{Halt, Machine, Outcome, SCRIBBLE, loader};
use crate::image::Address;
use crate::{Error, Result, Subject};

const INDIRECT_RESULT: usize = 8;
const ERROR: usize = 21;
/// The room for a result or an error whose type is not modelled.
const UNKNOWN_VALUE_BYTES: u64 = 1 << 16;
const RETURNED: &str = "swiftscope_function_returned";
/// `String(reflecting:)`
const REFLECTING: &str = "$sSS10reflectingSSx_tclufC";

/// What a function gave back, as `debugPrint` writes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Returned {
    /// Its result.
    Value(String),
    /// The error that it threw.
    Error(String),
}

/// Tells which functions of an image can be started. Their types are resolved in a machine that never runs.
pub struct Signatures<'a> {
    subject: Subject<'a>,
    machine: Machine,
}

impl<'a> Signatures<'a> {
    /// Fails if the image cannot be run at all.
    pub async fn of(subject: Subject<'a>) -> Result<Self> {
        Ok(Self { subject, machine: loader::load(subject).await? })
    }

    /// What a function takes, or why that cannot be typed.
    pub fn parameters(&mut self, function: Address) -> Result<Vec<Parameter>> {
        let signature = Signature::of(self.subject, &mut self.machine, function)?;
        Ok(signature.inputs.into_iter().map(|input| input.parameter).collect())
    }
}

/// A call that has been set up, and where its result will be.
pub(super) struct Invocation {
    signature: Signature,
    result: u64,
    /// How the result is split over registers, if it is small enough.
    result_pieces: Option<Vec<Piece>>,
    typed_error: u64,
}

impl Invocation {
    /// Leaves the machine at the first instruction of a function.
    pub fn begin(
        subject: Subject<'_>,
        m: &mut Machine,
        function: Address,
        arguments: &[String],
    ) -> Result<Self> {
        let signature = Signature::of(subject, m, function)?;
        let (title, inputs) = (&signature.title, &signature.inputs);
        if arguments.len() != inputs.len() {
            let describe = |Parameter { label, type_name, example }: &Parameter| {
                format!("\n  {label}: {type_name}, such as {example}")
            };
            let list: String = inputs.iter().map(|input| describe(&input.parameter)).collect();
            let count = format::counted(inputs.len() as u64, "argument");
            return Err(Error::Refused(format!("{title} takes {count}, not {}{list}", arguments.len())));
        }
        let mut values = Vec::new();
        for (input, text) in inputs.iter().zip(arguments) {
            let Parameter { label, type_name, example } = &input.parameter;
            values.push(literal::store(m, &input.form, text).map_err(|halt| {
                let (text, why) = (format::shorten(text, 60), reason(halt));
                Error::Refused(format!(
                    "`{text}` is no {type_name} for `{label}`: {why}. An example is {example}"
                ))
            })?);
        }
        let start = m.program.own[0].at(function);
        Self::pass(m, signature, start, &values).map_err(|halt| Error::Refused(reason(halt)))
    }

    fn pass(m: &mut Machine, signature: Signature, start: u64, values: &[u64]) -> Outcome<Self> {
        let size = signature.result.map_or(Ok(UNKNOWN_VALUE_BYTES), |ty| m.layout(ty).map(|it| it.size))?;
        let (result, typed_error) = (m.permanent(size)?, m.permanent(UNKNOWN_VALUE_BYTES)?);
        m.cpu.memory.fill(result, size, SCRIBBLE)?;
        let result_pieces = signature.result.and_then(|ty| convention::pieces(m, ty).ok().flatten());

        let (mut passing, mut context, mut trailing) = (Passing::default(), signature.context, None);
        if signature.async_pointer.is_some() && result_pieces.is_none() {
            passing.pointer(result);
        }
        for (input, &value) in signature.inputs.iter().zip(values) {
            match input.passed {
                Passed::ByValue => passing.value(m, value, input.form.ty)?,
                Passed::InOut => passing.pointer(value),
                // A name does not say whether its method is mutating, so `self` is put where either kind looks.
                Passed::AsSelf => (context, trailing) = (value, Some(input.form.ty)),
            }
        }
        if let Some(pieces) = trailing.map(|ty| convention::pieces(m, ty)).transpose()?.flatten() {
            passing.pieces(m, context, &pieces)?;
        }
        if matches!(signature.thrown, Thrown::Typed(_)) {
            passing.pointer(typed_error);
        }

        let returned = m.program.host.address_of(RETURNED);
        if let Some(pointer) = signature.async_pointer {
            let [task, frame] =
                m.call(m.program.host.address_of("swift_task_create"), &[0, 0, 0, pointer, 0])?;
            Rc::make_mut(&mut m.scheduler).current = task;
            m.set_words(frame, &[0, returned])?;
            m.cpu.set_x(ASYNC_CONTEXT, frame);
        }
        passing.finish(m)?;
        // An async function returns to the executor's loop whenever it suspends.
        let link =
            signature.async_pointer.map_or(returned, |_| m.program.host.address_of(super::shims::DRAIN));
        for (register, value) in [(INDIRECT_RESULT, result), (SELF, context), (ERROR, 0), (30, link)] {
            m.cpu.set_x(register, value);
        }
        m.cpu.pc = start;
        Ok(Self { signature, result, result_pieces, typed_error })
    }

    /// What the function has returned or thrown, if it has, and if that is a value of a modelled type.
    pub fn returned(&self, mut m: Machine) -> Option<Returned> {
        let Signature { thrown, result, async_pointer, .. } = self.signature;
        if m.cpu.pc != m.program.host.address_of(RETURNED) {
            return None;
        }
        let error = m.cpu.x(if async_pointer.is_some() { SELF } else { ERROR });
        let error = match thrown {
            Thrown::Any if error != 0 => Some(m.open_error(error).ok()),
            Thrown::Typed(ty) if error != 0 => Some(ty.map(|ty| (self.typed_error, ty))),
            _ => None,
        };
        if let Some(error) = error {
            let text = error.and_then(|(value, ty)| describe(&mut m, value, ty));
            return Some(Returned::Error(
                text.unwrap_or_else(|| "an error of a type that is not modelled".into()),
            ));
        }
        // A small result goes by address too if its layout is hidden, which only shows in that it was written.
        let room = m.cpu.memory.bytes(self.result, m.layout(result?).ok()?.size).ok()?;
        if room.iter().all(|byte| *byte == SCRIBBLE) {
            convention::collect(&mut m, self.result_pieces.as_ref()?, self.result).ok()?;
        }
        describe(&mut m, self.result, result?).filter(|text| text != "()").map(Returned::Value)
    }
}

fn describe(m: &mut Machine, value: u64, ty: u64) -> Option<String> {
    let text = m.call(m.library_symbol(REFLECTING), &[value, ty]).ok()?;
    m.read_string(text).ok()
}

/// Why a step of setting up failed.
fn reason(halt: Halt) -> String {
    match halt {
        Halt::Stopped(reason) | Halt::Trapped(reason) => reason,
        Halt::Fault(fault) => fault.to_string(),
        Halt::Finished(_) | Halt::Breakpoint => "its metadata cannot be made".into(),
    }
}
