//! Lanes as floating-point numbers. Each is worked on as an `f64`, which is wide enough that rounding twice changes
//! nothing. The bits of a NaN follow arm64's rules and never the host's, so a run is the same everywhere.

use super::lanes::Lane;

impl Lane {
    fn fraction_bits(self) -> u32 {
        match self.width.bits() {
            16 => 10,
            32 => 23,
            _ => 52,
        }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width.bits() - 1)
    }

    fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits())
    }

    pub fn is_nan(self) -> bool {
        self.bits & !self.sign_bit() > self.infinity()
    }

    pub fn is_quiet_nan(self) -> bool {
        self.is_nan() && self.bits & self.quiet_bit() != 0
    }

    pub fn negated(self) -> Self {
        Self { bits: self.bits ^ self.sign_bit(), ..self }
    }

    pub fn float(self) -> f64 {
        match self.width.bits() {
            16 => from_half(self.bits as u16),
            32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    /// The bits of `value` in this lane's format. A NaN is that of `sources` which arm64 passes on.
    #[inline]
    pub fn encode(self, value: f64, sources: &[Lane]) -> i128 {
        let bits = match self.width.bits() {
            _ if value.is_nan() => self.nan(sources),
            16 => to_half(value).into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        bits.into()
    }

    #[cold]
    fn nan(self, sources: &[Lane]) -> u64 {
        let default = self.infinity() | self.quiet_bit();
        let nans = sources.iter().filter(|source| source.is_nan());
        let Some(source) = nans.min_by_key(|source| source.is_quiet_nan()) else { return default };
        let sign = if source.bits & source.sign_bit() == 0 { 0 } else { self.sign_bit() };
        sign | default | source.bits << (64 - source.fraction_bits()) >> (64 - self.fraction_bits())
    }
}

pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

fn from_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let magnitude = match bits >> 10 & 31 {
        0 => fraction * power_of_two(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * power_of_two(i32::from(exponent) - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

fn to_half(value: f64) -> u16 {
    let magnitude = value.abs().min(65536.0);
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
    // The leading one, and any carry from rounding, add to the exponent's field.
    let significand = (magnitude * power_of_two(10 - exponent)).round_ties_even() as u16;
    u16::from(value.is_sign_negative()) << 15 | ((((exponent + 14) as u16) << 10) + significand)
}
