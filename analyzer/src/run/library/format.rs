//! `String(format:)`, for the conversions on which Apple's Foundation and Linux's agree.

use crate::run::{Halt, Machine, Outcome};

/// Far wider than any real field.
const WIDEST: usize = 1024;

/// The text is the format, and then each argument as `d`, `f` or `@` and its value. A NUL ends each of them.
pub(super) fn format(m: &mut Machine) -> Outcome {
    let call = m.text_argument(2)?;
    let mut parts = call.split_terminator('\0');
    let (mut rest, mut text) = (parts.next().unwrap_or_default(), String::new());
    while let Some((plain, directive)) = rest.split_once('%') {
        let flagged = directive.trim_start_matches(|it| "-+ .0123456789hlqz".contains(it));
        let (options, mut after) = (&directive[..directive.len() - flagged.len()], flagged.chars());
        let conversion = after.next().unwrap_or_default();
        let field = if (options, conversion) == ("", '%') {
            Some("%".into())
        } else {
            parts.next().and_then(|argument| field(options, conversion, argument))
        };
        let refuse =
            || Halt::unmodelled(format_args!("the format `%{options}{conversion}` for that argument"));
        text.extend([plain, &field.ok_or_else(refuse)?]);
        rest = after.as_str();
    }
    m.charge_for(text.len() as u64);
    m.give_text(&(text + rest))
}

fn field(options: &str, conversion: char, argument: &str) -> Option<String> {
    let (kind, value) = argument.split_at_checked(1)?;
    let sizes = options.trim_start_matches(['-', '+', ' ', '0']);
    let (flags, (sizes, length)) = (
        &options[..options.len() - sizes.len()],
        sizes.split_at(sizes.find(char::is_alphabetic).unwrap_or(sizes.len())),
    );
    let number = |digits: &str| format!("0{digits}").parse().ok().filter(|it| *it <= WIDEST);
    let (width, precision) = match sizes.split_once('.') {
        Some((width, precision)) => (number(width)?, Some(number(precision)?)),
        None => (number(sizes)?, None),
    };
    let word = value.parse::<i64>().ok();
    // Without a length, C takes 32 bits.
    let (signed, unsigned) = match length {
        "" => word.map(|word| (i64::from(word as i32), u64::from(word as u32))).unzip(),
        "l" | "ll" | "q" | "z" => word.map(|word| (word, word as u64)).unzip(),
        _ => return None,
    };
    let digits = match (kind, conversion, precision) {
        ("@", '@', _) if options.is_empty() => return Some(value.into()),
        ("d", 'd' | 'i', None) => signed?.to_string(),
        ("d", 'u', None) => unsigned?.to_string(),
        ("d", 'x', None) => format!("{:x}", unsigned?),
        ("d", 'X', None) => format!("{:X}", unsigned?),
        ("d", 'o', None) => format!("{:o}", unsigned?),
        ("f", 'f', _) => {
            let value = Some(f64::from_bits(word? as u64)).filter(|value| value.is_finite())?;
            format!("{value:.*}", precision.unwrap_or(6))
        }
        _ => return None,
    };
    let plus = ["+", " "].into_iter().find(|sign| flags.contains(sign) && "dif".contains(conversion));
    let (sign, digits) =
        digits.strip_prefix('-').map_or((plus.unwrap_or(""), &*digits), |digits| ("-", digits));
    let room = width.saturating_sub(sign.len());
    Some(match (flags.contains('-'), flags.contains('0')) {
        (true, _) => format!("{sign}{digits:<room$}"),
        (_, true) => format!("{sign}{digits:0>room$}"),
        _ => format!("{:>width$}", [sign, digits].concat()),
    })
}
