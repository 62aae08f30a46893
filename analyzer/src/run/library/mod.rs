//! The Swift standard library: our own, compiled from `analyzer/stdlib`, and what it leaves to Rust.
//!
//! `Swift/Core/Host.swift` there declares each of these shims.

mod format;
mod numbers;
mod reflection;
mod unicode;
mod values;

use std::io::Read;
use std::sync::LazyLock;

use lzma_rust2::XzReader;

use super::{Halt, Machine, Outcome, Shim};

/// What the library asks of the host.
pub const SHIMS: &[(&str, Shim)] = &[
    ("swiftscope_print", |m| {
        let text = m.text_argument(0)?;
        m.print(text.as_bytes())
    }),
    ("swiftscope_trap", |m| Err(Halt::Trapped(m.text_argument(0)?))),
    ("swiftscope_stop", |m| Err(Halt::unmodelled(m.text_argument(0)?))),
    ("swiftscope_describe_double", numbers::describe_double),
    ("swiftscope_describe_float", numbers::describe_float),
    ("swiftscope_parse_double", |m| numbers::parse(m, f64::to_le_bytes)),
    ("swiftscope_parse_float", |m| numbers::parse(m, f32::to_le_bytes)),
    ("_swift_stdlib_strtod_clocale", |m| numbers::parse_c_string(m, f64::to_le_bytes)),
    ("_swift_stdlib_strtof_clocale", |m| numbers::parse_c_string(m, f32::to_le_bytes)),
    ("swiftscope_format", format::format),
    ("swiftscope_lowercase", |m| convert(m, |text| text.chars().flat_map(char::to_lowercase).collect())),
    ("swiftscope_uppercase", |m| convert(m, str::to_uppercase)),
    ("swiftscope_normalize", |m| convert(m, unicode::normalize)),
    ("swiftscope_repair", |m| convert(m, str::to_owned)),
    ("swiftscope_compare", unicode::compare),
    ("swiftscope_first_character", unicode::first_character),
    ("swiftscope_last_character", unicode::last_character),
    ("swiftscope_scalar_has", unicode::scalar_has),
    ("swiftscope_type_name", reflection::type_name),
    ("swiftscope_reflect", reflection::reflect),
    ("swiftscope_child", reflection::child),
];

/// The library's file, an arm64 ELF.
pub fn image() -> Vec<u8> {
    static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let mut file = Vec::new();
        let packed: &[u8] = include_bytes!("../../../stdlib/libswiftCore.so.xz");
        XzReader::new(packed, false).read_to_end(&mut file).expect("the committed library is whole");
        file
    });
    FILE.clone()
}

/// A shim that takes room for its result and then a text.
fn convert(m: &mut Machine, conversion: fn(&str) -> String) -> Outcome {
    let text = m.text_argument(2)?;
    m.give_text(&conversion(&text))
}

impl Machine {
    /// Swift and Rust replace the same bytes of bad UTF-8.
    fn text_at(&mut self, address: u64, length: u64) -> Outcome<String> {
        self.charge_for(length);
        Ok(String::from_utf8_lossy(&self.cpu.memory.bytes(address, length)?).into())
    }

    /// The text whose address and length are in two registers, from `x(first)`.
    fn text_argument(&mut self, first: usize) -> Outcome<String> {
        self.text_at(self.cpu.x(first), self.cpu.x(first + 1))
    }

    /// Returns a text's length, and writes it into the buffer of the first two arguments if it fits there.
    fn give_text(&mut self, text: &str) -> Outcome {
        let [address, room] = self.arguments();
        if text.len() as u64 <= room {
            self.cpu.memory.write(address, text.as_bytes())?;
        }
        self.give(text.len() as u64)
    }
}
