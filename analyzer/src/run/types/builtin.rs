//! The metadata and value witness tables that the runtime exports (`Runtime/BuiltinTypes.def`).

use swiftscope_demangle::Builtin;

use super::witnesses::Family;
use super::{Key, Layout, kind};
use crate::run::{Halt, Machine, Outcome};
use crate::swift::sizes::{ACTOR_STORAGE, INLINE_BUFFER, MAX_ALIGNMENT};

impl Machine {
    /// What a symbol such as `$sBoWV` or `$sypN` is bound to, if it is the runtime's.
    pub(in crate::run) fn builtin_symbol(&mut self, symbol: &str) -> Outcome<Option<u64>> {
        let Some(name) = symbol.strip_prefix("$s") else { return Ok(None) };
        if let Some(name) = name.strip_suffix("WV") {
            return self.builtin_table(name);
        }
        let ty = match name.strip_suffix('N') {
            Some("yt") => Some(self.tuple_type(&[], &[])?),
            Some(name @ ("yp" | "yXl")) => Some(self.existential_type(&[], name == "yXl", None)?),
            Some(name) if name.starts_with('B') => self.builtin_named(name)?,
            _ => None,
        };
        // These symbols name the pointer to the table, which comes before the metadata.
        Ok(ty.map(|ty| ty - 8))
    }

    pub(super) fn builtin_table(&mut self, name: &str) -> Outcome<Option<u64>> {
        let Some((family, layout)) = describe(name, self.program.is_darwin()) else { return Ok(None) };
        self.unique(Key::Builtin(format!("{name}WV")), |m| m.new_witness_table(family, layout)).map(Some)
    }

    fn builtin_named(&mut self, name: &str) -> Outcome<Option<u64>> {
        let Some(table) = self.builtin_table(name)? else { return Ok(None) };
        self.unique(Key::Builtin(name.into()), |m| Ok(m.permanent_words(&[table, kind::OPAQUE])? + 8))
            .map(Some)
    }

    pub(super) fn builtin_type(&mut self, builtin: Builtin) -> Outcome<u64> {
        let name = match builtin {
            Builtin::Int(bits) => &format!("Bi{bits}_"),
            Builtin::Float(bits) => &format!("Bf{bits}_"),
            Builtin::Word => "Bw",
            Builtin::RawPointer => "Bp",
            Builtin::NativeObject => "Bo",
            Builtin::UnknownObject => "BO",
            Builtin::BridgeObject => "Bb",
            Builtin::UnsafeValueBuffer => "BB",
            Builtin::RawUnsafeContinuation => "Bc",
            Builtin::DefaultActorStorage => "BD",
            Builtin::Executor => "Be",
            Builtin::Job => "Bj",
            _ => "",
        };
        self.builtin_named(name)?
            .ok_or_else(|| Halt::unmodelled(format_args!("the builtin type {builtin:?}")))
    }
}

/// The type with a mangled name.
fn describe(name: &str, is_darwin: bool) -> Option<(Family, Layout)> {
    let plain = |size: u64, alignment: u64| {
        (Family::Plain, Layout { size, flags: alignment as u32 - 1, extra_inhabitants: 0 })
    };
    let of = |family: Family, size| (family, family.layout(size, is_darwin));
    Some(match name {
        "yt" => plain(0, 1),
        "Bw" => plain(8, 8),
        "BB" => plain(INLINE_BUFFER, 8),
        "BD" => plain(ACTOR_STORAGE, MAX_ALIGNMENT),
        "Be" => plain(16, 8),
        "Bo" | "BO" | "Bb" => of(Family::Object, 8),
        "BoSgXw" | "BOSgXw" => of(Family::Weak, 8),
        "BoXo" | "BOXo" => of(Family::Unowned, 8),
        "yyc" => of(Family::Function, 16),
        "Bc" | "Bj" | "BoXu" | "BOXu" | "BoXMT" | "yyXf" => of(Family::Pointer, 8),
        "Bp" => (Family::Pointer, Layout { extra_inhabitants: 1, ..Family::Pointer.layout(8, is_darwin) }),
        _ => {
            let bits: u16 =
                name.strip_prefix("Bi").or(name.strip_prefix("Bf"))?.strip_suffix('_')?.parse().ok()?;
            let size = u64::from(bits).div_ceil(8).next_power_of_two();
            plain(size, size.min(MAX_ALIGNMENT))
        }
    })
}
