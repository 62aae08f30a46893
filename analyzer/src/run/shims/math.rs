//! The C library's mathematics. A result may differ from the real one in its last bit.

use super::Family;
use crate::run::{Machine, Outcome};

/// Each function of one or two `Double`s, with its twin for `Float`.
macro_rules! functions {
    ($($name:literal => $function:expr),* $(,)?) => {
        &[
            $(($name, |m| of_doubles(m, $function)), (concat!($name, "f"), |m| of_floats(m, $function)),)*
            ("__sincos_stret", |m| {
                m.cpu.set_d(1, m.cpu.d(0).cos());
                of_doubles(m, |x, _| x.sin())
            }),
            ("sincos", |m| {
                let (sine, cosine) = m.cpu.d(0).sin_cos();
                m.set_word(m.cpu.x(0), sine.to_bits()).and(m.set_word(m.cpu.x(1), cosine.to_bits()))
            }),
        ]
    };
}

pub(super) const SHIMS: Family = functions! {
    "sqrt" => |x, _| x.sqrt(),
    "cbrt" => |x, _| x.cbrt(),
    "pow" => f64::powf,
    "exp" => |x, _| x.exp(),
    "exp2" => |x, _| x.exp2(),
    "log" => |x, _| x.ln(),
    "log2" => |x, _| x.log2(),
    "log10" => |x, _| x.log10(),
    "sin" => |x, _| x.sin(),
    "cos" => |x, _| x.cos(),
    "tan" => |x, _| x.tan(),
    "asin" => |x, _| x.asin(),
    "acos" => |x, _| x.acos(),
    "atan" => |x, _| x.atan(),
    "atan2" => f64::atan2,
    "tanh" => |x, _| x.tanh(),
    "hypot" => f64::hypot,
    "fmod" => |x, y| x % y,
    "remainder" => remainder,
};

/// What is left after the nearest multiple, or the even one of two. Each step is exact.
fn remainder(x: f64, y: f64) -> f64 {
    let (left, divisor) = (x.abs() % y.abs(), y.abs());
    let is_odd = x.abs() % (2.0 * divisor) >= divisor;
    let rounds_up = left > divisor - left || left == divisor - left && is_odd;
    x.signum() * if rounds_up { left - divisor } else { left }
}

fn of_doubles(m: &mut Machine, function: fn(f64, f64) -> f64) -> Outcome {
    m.cpu.set_d(0, function(m.cpu.d(0), m.cpu.d(1)));
    Ok(())
}

fn of_floats(m: &mut Machine, function: fn(f64, f64) -> f64) -> Outcome {
    m.cpu.set_s(0, function(m.cpu.s(0).into(), m.cpu.s(1).into()) as f32);
    Ok(())
}
