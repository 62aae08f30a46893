//! Floating-point numbers as text.

use std::fmt::{Display, LowerExp};
use std::str::FromStr;

use crate::run::{Halt, Machine, Outcome};

pub(super) fn describe_double(m: &mut Machine) -> Outcome {
    m.give_text(&describe(m.cpu.d(0), f64::MANTISSA_DIGITS))
}

pub(super) fn describe_float(m: &mut Machine) -> Outcome {
    m.give_text(&describe(m.cpu.s(0), f32::MANTISSA_DIGITS))
}

/// The shortest digits that read back the same. Swift writes an exponent below 0.0001, and above the last integer
/// that the type counts to exactly.
fn describe<T: Copy + Display + LowerExp + Into<f64>>(value: T, mantissa_digits: u32) -> String {
    let wide: f64 = value.into();
    let scientific = format!("{value:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        let sign = if wide.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if wide.is_nan() { "nan" } else { "inf" });
    };
    let exponent: i32 = exponent.parse().unwrap_or_default();
    if exponent < -4 || wide.abs() > (1u64 << mantissa_digits) as f64 {
        format!("{digits}e{exponent:+03}")
    } else if wide.fract() == 0.0 {
        format!("{value}.0")
    } else {
        value.to_string()
    }
}

/// Takes a text and the address for its value, and says whether it is a number.
pub(super) fn parse<T: FromStr, const N: usize>(m: &mut Machine, bytes: fn(T) -> [u8; N]) -> Outcome {
    let text = m.text_argument(0)?.to_ascii_lowercase();
    if ["0x", "nan(", "snan"].iter().any(|form| text.trim_start_matches(['+', '-']).starts_with(form)) {
        return Err(Halt::unmodelled(format_args!("reading the number {text:?}")));
    }
    let Ok(value) = text.parse() else { return m.give(0) };
    m.cpu.memory.write(m.cpu.x(2), &bytes(value))?;
    m.give(1)
}

/// The same for the C string of an inlined initializer, which only asks whether the number ends where the text does.
pub(super) fn parse_c_string<T: FromStr, const N: usize>(
    m: &mut Machine,
    bytes: fn(T) -> [u8; N],
) -> Outcome {
    let [text, value] = m.pointers();
    let length = m.c_string(text)?.len() as u64;
    m.cpu.set_x(1, length);
    m.cpu.set_x(2, value);
    parse(m, bytes)?;
    m.give(text + length * m.cpu.x(0))
}
