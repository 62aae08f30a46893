//! A function's instructions as a reader wants them: callees by name, small numbers in decimal.

use std::ops::Range;

use swiftscope_model::{Link, ListKind};

use crate::Subject;
use crate::analysis::functions::callee_title;
use crate::code::{Callee, Decoder, Destination, Instruction, Op, Trace};
use crate::image::Address;

/// Numbers below this are offsets and sizes; larger ones are masks and addresses.
const LARGEST_DECIMAL: u64 = 1 << 20;

/// One instruction.
pub struct Row {
    /// The function's own instruction: for outlined code, the call that leads to it.
    pub site: Address,
    /// The instruction itself.
    pub address: Address,
    /// Its text.
    pub text: String,
    /// The function that it calls, if that is in this image.
    pub link: Option<Link>,
}

/// A function's instructions, with outlined code after the call that runs it.
pub struct Listing {
    /// Where the function starts.
    pub start: Address,
    /// Its instructions, by site.
    pub rows: Vec<Row>,
}

impl Listing {
    /// The listing of the function in that range.
    pub fn new(
        subject: Subject<'_>,
        decoder: &Decoder<'_>,
        range: Range<Address>,
        trace: &Trace<'_>,
    ) -> Self {
        let row = |site, Instruction { address, text }| {
            let first = trace.lines.partition_point(|line| line.site < site);
            let mut lines = (first..).zip(&trace.lines[first..]).take_while(|(_, line)| line.site == site);
            let is_transfer = |op| matches!(op, Op::Call(_) | Op::Jump(_) | Op::Branch(_) | Op::Enter { .. });
            let transfer = lines.find(|(_, line)| line.address == address && is_transfer(line.op));
            let callee = transfer.and_then(|(index, line)| match line.op {
                Op::Enter { callee, .. } => Some(Callee::Local(callee)),
                _ => trace.calls[trace.calls.binary_search_by_key(&index, |call| call.line).ok()?].callee,
            });
            let head = text.rsplit_once(' ').map_or("", |(head, _)| head);
            let text = match (transfer.map(|(_, line)| line.op), callee) {
                (Some(Op::Call(Destination::Register(_)) | Op::Jump(Destination::Register(_))), _)
                    if !text.ends_with(']') =>
                {
                    text
                }
                (_, Some(callee)) => {
                    let mnemonic = head.split(' ').next().unwrap_or_default();
                    format!("{mnemonic} {}", callee_title(subject, callee))
                }
                (Some(Op::Jump(Destination::Direct(target)) | Op::Branch(target)), _)
                    if range.contains(&target) =>
                {
                    format!("{} +{}", in_decimal(head.trim_end_matches(" short")), target.0 - range.start.0)
                }
                _ if text.starts_with("adr") || text.contains("[0x") => text,
                _ => in_decimal(&text),
            };
            let local =
                callee.and_then(Callee::local).filter(|callee| decoder.bounds.starting_at(*callee).is_some());
            Row {
                site,
                address,
                text,
                link: local
                    .map(|callee| Link::to(subject.binary.id, ListKind::Functions, callee.to_string())),
            }
        };
        let mut rows = Vec::new();
        let mut outlined = trace.lines.iter().filter(|line| line.address != line.site).peekable();
        for instruction in decoder.disassemble(range.clone()) {
            let site = instruction.address;
            rows.push(row(site, instruction));
            while let Some(line) = outlined.next_if(|line| line.site <= site) {
                if rows.last().is_some_and(|last: &Row| last.address != line.address) {
                    rows.extend(
                        decoder
                            .disassemble(line.address..line.address + 4)
                            .into_iter()
                            .map(|inner| row(site, inner)),
                    );
                }
            }
        }
        Self { start: range.start, rows }
    }

    /// The position of a line's instruction.
    pub fn position(&self, site: Address, address: Address) -> usize {
        let first = self.rows.partition_point(|row| row.site < site);
        let mut rows = self.rows[first..].iter().take_while(|row| row.site == site);
        first + rows.position(|row| row.address == address).unwrap_or(0)
    }

    /// What stands beside a row: its offset in the function, or a mark for outlined code.
    pub fn margin(&self, row: &Row) -> String {
        if row.site == row.address { format!("+{}", row.site.0 - self.start.0) } else { "↳".into() }
    }
}

fn in_decimal(text: &str) -> String {
    let mut parts = text.split("0x");
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (digits, rest) = part.split_at(part.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(part.len()));
        match u64::from_str_radix(digits, 16) {
            Ok(number @ ..LARGEST_DECIMAL) => result += &format!("{number}{rest}"),
            _ => result += &format!("0x{part}"),
        }
    }
    result
}
