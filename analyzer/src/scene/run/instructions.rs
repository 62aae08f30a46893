//! The instructions around the one that has just run, and the registers that it names.

use swiftscope_model::{Hue, short_name};

use super::sheet::{Panel, Row, Sheet};
use super::{CODE, REGISTERS};
use crate::Subject;
use crate::replay::{Moment, Replay};
use crate::scene::frame::listing::Listing;

/// How many instructions are shown together. The page turns when the last has run.
const PAGE: usize = 7;
/// Numbers below this are counts and sizes; larger ones are addresses and bits.
const LARGEST_DECIMAL: u64 = 1 << 20;

/// Adds them to a sheet, and says what ran.
pub fn draw(sheet: &mut Sheet, subject: Subject<'_>, replay: &Replay, now: &Moment) -> Option<String> {
    let (image, address) = now.machine.locate(now.last_pc)?;
    let (subject, bounds) = (subject.with_image(image), replay.functions.bounds(image)?);
    let (function, mut decoder) = (bounds.containing(address)?, subject.decoder(bounds));
    let trace = decoder.trace(function).unwrap_or_default();
    let listing = Listing::new(subject, &decoder, bounds.range(function), &trace);
    let own: Vec<_> = listing.rows.iter().filter(|row| row.site == row.address).collect();
    let position = own.iter().position(|row| row.address == address)?;
    let page = own.iter().enumerate().skip(position / PAGE * PAGE).take(PAGE);
    let rows = page.map(|(at, row)| Row {
        is_read: at == position,
        ..Row::new(at.to_string(), &row.text, "", Hue::Code)
    });
    let title = crate::analysis::functions::FunctionName::at(subject, listing.start).title();
    sheet.panels.push(Panel::new(
        format!("code{}p{}", listing.start, position / PAGE),
        CODE,
        title,
        rows.collect(),
    ));

    let (text, cpu) = (&own[position].text, &now.machine.cpu);
    let register = |name: &str| {
        let number = || name[1..].parse::<usize>().ok().filter(|number| *number <= 30);
        let word = match name.chars().next()? {
            _ if name == "sp" => cpu.sp(),
            'x' => cpu.x(number()?),
            'w' => cpu.x(number()?) & u64::from(u32::MAX),
            'd' => return Some(format!("{:?}", cpu.d(number()?))),
            's' => return Some(format!("{:?}", cpu.s(number()?))),
            _ => return None,
        };
        Some(if word < LARGEST_DECIMAL { word.to_string() } else { format!("{word:#x}") })
    };
    let mut rows = Vec::<Row>::new();
    for name in text.split([' ', ',', '[', ']']).skip(1).filter(|_| !text.starts_with("bl ")) {
        if let Some(value) = register(name).filter(|_| rows.iter().all(|row| row.key != name)) {
            rows.push(Row::new(name, name, value, Hue::Value));
        }
    }
    if !rows.is_empty() {
        sheet.panels.push(Panel::new("register", REGISTERS, "", rows));
    }
    let text = short_name(text, 48);
    Some(match (now.was_in_library, text.split_once(' ')) {
        (true, Some(("bl" | "b", callee))) => format!("The library runs `{callee}`, as one step."),
        (true, _) => "The library does its work, as one step.".into(),
        (false, _) => format!("`{text}` runs."),
    })
}
