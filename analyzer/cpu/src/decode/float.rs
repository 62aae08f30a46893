//! Floating-point arithmetic, on scalars and vectors. Rounding is to the nearest, and exceptions are not recorded.

use std::cmp::Ordering;

use yaxpeax_arm::armv8::a64::Opcode::*;
use yaxpeax_arm::armv8::a64::{Instruction, Operand};

use super::ieee::power_of_two;
use super::lanes::{Action, Lane, Rows, truth};
use super::operand::{Condition, Width, immediate};
use super::{Op, compute};

pub(super) fn decode(instruction: &Instruction) -> Option<Op> {
    let (opcode, operands) = (instruction.opcode, instruction.operands);
    let rows = Rows::new(operands, !matches!(opcode, UCVTF | FCVTZU | FCVTNU | FCVTPU | FCVTMU | FCVTAU))?;
    let add: Action = |a, b, d| d.encode(a.float() + b.float(), &[a, b]);
    let (max, min): (Action, Action) =
        (|a, b, _| pick(a, b, Ordering::Greater), |a, b, _| pick(a, b, Ordering::Less));
    let max_number: Action = |a, b, _| pick_number(a, b, Ordering::Greater);
    let min_number: Action = |a, b, _| pick_number(a, b, Ordering::Less);
    let is_half_fixed_point =
        operands[2] != Operand::Nothing && [rows.d.width, rows.n.width].contains(&Width(16));
    match opcode {
        FMOV if matches!(operands[1], Operand::ImmediateDouble(_)) => {
            rows.each(|a, _, d| d.encode(a.float(), &[]))
        }
        FMOV => rows.each(|a, _, d| (a.bits & d.width.mask()).into()),
        FABS => rows.each(|a, _, _| (a.bits & !a.sign_bit()).into()),
        FNEG => rows.each(|a, _, _| a.negated().value()),
        FSQRT => rows.each(|a, _, d| d.encode(a.float().sqrt(), &[a])),
        FADD => rows.each(add),
        FADDP => rows.pairs(add),
        FSUB => rows.each(subtract),
        FABD => rows.each(|a, b, d| subtract(a, b, d) & !i128::from(d.sign_bit())),
        FMUL => rows.each(multiply),
        FNMUL => rows.each(|a, b, d| multiply(a, b, d) ^ i128::from(d.sign_bit())),
        FDIV => rows.each(|a, b, d| d.encode(a.float() / b.float(), &[a, b])),
        FMADD | FMLA => rows.each(fused),
        FMSUB | FMLS => rows.each(|a, b, c| fused(a.negated(), b, c)),
        FNMADD => rows.each(|a, b, c| fused(a.negated(), b, c.negated())),
        FNMSUB => rows.each(|a, b, c| fused(a, b, c.negated())),

        FMAX => rows.each(max),
        FMIN => rows.each(min),
        FMAXNM => rows.each(max_number),
        FMINNM => rows.each(min_number),
        FMAXP => rows.pairs(max),
        FMINP => rows.pairs(min),
        FMAXNMP => rows.pairs(max_number),
        FMINNMP => rows.pairs(min_number),
        FMAXV => rows.across(max),
        FMINV => rows.across(min),
        FMAXNMV => rows.across(max_number),
        FMINNMV => rows.across(min_number),

        FRINTN | FRINTX | FRINTI => rows.each(|a, _, d| d.encode(a.float().round_ties_even(), &[a])),
        FRINTA => rows.each(|a, _, d| d.encode(a.float().round(), &[a])),
        FRINTP => rows.each(|a, _, d| d.encode(a.float().ceil(), &[a])),
        FRINTM => rows.each(|a, _, d| d.encode(a.float().floor(), &[a])),
        FRINTZ => rows.each(|a, _, d| d.encode(a.float().trunc(), &[a])),
        FCVT | FCVTL | FCVTL2 | FCVTN | FCVTN2 => rows.each(|a, _, d| d.encode(a.float(), &[a])),
        FCVTZS | FCVTZU | SCVTF | UCVTF if is_half_fixed_point => None,
        // The second source is the number of bits after a fixed point.
        FCVTZS | FCVTZU => rows.each(|a, b, d| d.saturate((a.float() * power_of_two(b.bits as i32)) as i128)),
        FCVTNS | FCVTNU => rows.each(|a, _, d| d.saturate(a.float().round_ties_even() as i128)),
        FCVTAS | FCVTAU => rows.each(|a, _, d| d.saturate(a.float().round() as i128)),
        FCVTPS | FCVTPU => rows.each(|a, _, d| d.saturate(a.float().ceil() as i128)),
        FCVTMS | FCVTMU => rows.each(|a, _, d| d.saturate(a.float().floor() as i128)),
        SCVTF | UCVTF => rows.each(|a, b, d| {
            let rounded = if d.width == Width::W { (a.value() as f32).into() } else { a.value() as f64 };
            d.encode(rounded / power_of_two(b.bits as i32), &[])
        }),

        FCMEQ => rows.each(|a, b, _| truth(a.float() == b.float())),
        FCMGE => rows.each(|a, b, _| truth(a.float() >= b.float())),
        FCMGT => rows.each(|a, b, _| truth(a.float() > b.float())),
        FCMLE => rows.each(|a, _, _| truth(a.float() <= 0.0)),
        FCMLT => rows.each(|a, _, _| truth(a.float() < 0.0)),
        FACGE => rows.each(|a, b, _| truth(a.float().abs() >= b.float().abs())),
        FACGT => rows.each(|a, b, _| truth(a.float().abs() > b.float().abs())),
        FCMP | FCMPE => compute(move |cpu| cpu.nzcv = compare(rows.d.get(cpu, 0), rows.n.get(cpu, 0))),
        FCCMP | FCCMPE => {
            let (otherwise, condition) = (immediate(operands[2])? as u8, Condition::of(operands[3])?);
            compute(move |cpu| {
                let flags = compare(rows.d.get(cpu, 0), rows.n.get(cpu, 0));
                cpu.nzcv = if condition.holds(cpu.nzcv) { flags } else { otherwise };
            })
        }
        FCSEL => {
            let (Rows { d, n, m, .. }, condition) = (rows, Condition::of(operands[3])?);
            compute(move |cpu| {
                d.set(cpu, |cpu, _| if condition.holds(cpu.nzcv) { n } else { m }.get(cpu, 0).value())
            })
        }
        _ => None,
    }
}

fn subtract(a: Lane, b: Lane, d: Lane) -> i128 {
    d.encode(a.float() - b.float(), &[a, b])
}

fn multiply(a: Lane, b: Lane, d: Lane) -> i128 {
    d.encode(a.float() * b.float(), &[a, b])
}

/// `a * b + c`, rounded once.
fn fused(a: Lane, b: Lane, c: Lane) -> i128 {
    let (x, y, z) = (a.float(), b.float(), c.float());
    if c.is_quiet_nan() && !a.is_nan() && !b.is_nan() && (x * y).is_nan() {
        return c.encode(f64::NAN, &[]);
    }
    let value =
        if c.width == Width::W { (x as f32).mul_add(y as f32, z as f32).into() } else { x.mul_add(y, z) };
    c.encode(value, &[c, a, b])
}

/// The larger or the smaller, where zero is above minus zero.
fn pick(a: Lane, b: Lane, order: Ordering) -> i128 {
    if a.is_nan() || b.is_nan() {
        return a.encode(f64::NAN, &[a, b]);
    }
    if a.float().total_cmp(&b.float()) == order { a.value() } else { b.value() }
}

/// Like [`pick`], but a number wins over a quiet NaN.
fn pick_number(a: Lane, b: Lane, order: Ordering) -> i128 {
    match (a.is_quiet_nan(), b.is_quiet_nan()) {
        (true, false) => pick(b, b, order),
        (false, true) => pick(a, a, order),
        _ => pick(a, b, order),
    }
}

fn compare(a: Lane, b: Lane) -> u8 {
    match a.float().partial_cmp(&b.float()) {
        Some(Ordering::Less) => 0b1000,
        Some(Ordering::Equal) => 0b0110,
        Some(Ordering::Greater) => 0b0010,
        None => 0b0011,
    }
}
