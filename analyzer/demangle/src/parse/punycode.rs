//! Swift's variant of Punycode (RFC 3492).
//!
//! Libraries for the standard form do not fit: besides using `_` and `A`–`J` for `-` and the digits, Swift
//! encodes ASCII that cannot be in a symbol as surrogates, which they reject.

const BASE: u32 = 36;
const MIN_THRESHOLD: u32 = 1;
const MAX_THRESHOLD: u32 = 26;
/// Decoding inserts into the middle of the text, which takes quadratic time.
const MAX_LENGTH: usize = 4096;
/// Where ASCII such as the spaces of a raw identifier is moved to.
const ESCAPED_ASCII: std::ops::Range<u32> = 0xd800..0xd880;

pub(super) fn decode(encoded: &str) -> Option<String> {
    if encoded.len() > MAX_LENGTH {
        return None;
    }
    let (plain, insertions) = encoded.rsplit_once('_').unwrap_or(("", encoded));
    let mut output: Vec<u32> = plain.chars().map(u32::from).collect();
    let mut digits = insertions.bytes();
    let (mut code_point, mut place, mut bias, mut is_first) = (0x80u32, 0u32, 72, true);
    while digits.len() > 0 {
        let delta = read_delta(&mut digits, bias)?;
        let slots = output.len() as u32 + 1;
        bias = adapt(delta, slots, std::mem::take(&mut is_first));
        place = place.checked_add(delta)?;
        code_point = code_point.checked_add(place / slots)?;
        place %= slots;
        output.insert(place as usize, code_point);
        place += 1;
    }
    let unescape = |code| if ESCAPED_ASCII.contains(&code) { code - ESCAPED_ASCII.start } else { code };
    output.into_iter().map(unescape).map(char::from_u32).collect()
}

fn read_delta(digits: &mut impl Iterator<Item = u8>, bias: u32) -> Option<u32> {
    let (mut delta, mut weight, mut level) = (0u32, 1u32, BASE);
    loop {
        let digit = u32::from(match digits.next()? {
            letter @ b'a'..=b'z' => letter - b'a',
            letter @ b'A'..=b'J' => letter - b'A' + 26,
            _ => return None,
        });
        delta = delta.checked_add(digit.checked_mul(weight)?)?;
        let threshold = level.saturating_sub(bias).clamp(MIN_THRESHOLD, MAX_THRESHOLD);
        if digit < threshold {
            return Some(delta);
        }
        weight = weight.checked_mul(BASE - threshold)?;
        level += BASE;
    }
}

fn adapt(delta: u32, slots: u32, is_first: bool) -> u32 {
    let mut delta = delta / if is_first { 700 } else { 2 };
    delta += delta / slots;
    let mut bias = 0;
    while delta > (BASE - MIN_THRESHOLD) * MAX_THRESHOLD / 2 {
        delta /= BASE - MIN_THRESHOLD;
        bias += BASE;
    }
    bias + BASE * delta / (delta + 38)
}
