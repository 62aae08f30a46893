//! Walks the chain of calls, and makes a step of each moment.

use super::activation::Activation;
use super::moments::Event;
use super::picture::{self, Live};
use super::telling::Telling;
use crate::Subject;
use crate::code::{Decoder, Machine};
use crate::scene::SceneBuilder;

const COUNTER: &str = "Bytes of stack";

pub(super) struct Story<'s, 'a> {
    pub subject: Subject<'s>,
    pub decoder: &'s Decoder<'a>,
    pub machine: &'static Machine,
    chain: &'s [Activation<'a>],
    builder: &'s mut SceneBuilder,
    /// The frames of the running function's callers.
    callers: Vec<Live<'s, 'a>>,
}

impl<'s, 'a> Story<'s, 'a> {
    pub fn new(
        subject: Subject<'s>,
        decoder: &'s Decoder<'a>,
        chain: &'s [Activation<'a>],
        builder: &'s mut SceneBuilder,
    ) -> Self {
        Self { subject, decoder, machine: decoder.machine, chain, builder, callers: Vec::new() }
    }

    pub fn tell(mut self) {
        self.run(0, Some(0));
    }

    /// Tells one function. Says whether it comes back.
    fn run(&mut self, depth: usize, top: Option<i64>) -> bool {
        let Some(activation) = self.chain.get(depth) else { return true };
        let mut live = Live::new(activation, depth, top, self.machine);
        for told in self.entering(&live) {
            self.step(&mut live, &[], told, true);
        }
        for moment in &activation.moments {
            let told = self.happen(moment, &mut live);
            self.step(&mut live, &moment.lines, told, moment.event != Event::Return);
            let call = self.call_at(moment, &live).filter(|_| moment.event == Event::Call);
            if let Some(call) = call.filter(|call| activation.followed == Some(call.line)) {
                if call.is_tail {
                    return self.run(depth + 1, live.top);
                }
                let below = live.stack_pointer();
                self.callers.push(live);
                let returns = self.run(depth + 1, below);
                let Some(caller) = self.callers.pop().filter(|_| returns) else { return false };
                live = caller;
            }
        }
        activation.moments.last().is_none_or(|moment| moment.event != Event::Trap)
    }

    fn step(&mut self, live: &mut Live<'s, 'a>, lines: &[usize], told: Telling, is_on_stack: bool) {
        let Activation { listing, trace, .. } = live.activation;
        let rows: Vec<_> = lines
            .iter()
            .map(|line| listing.position(trace.lines[*line].site, trace.lines[*line].address))
            .collect();
        if let (Some(first), Some(last)) = (rows.iter().min(), rows.iter().max()) {
            live.reveal(*first, *last);
        }
        picture::draw(self.builder, &self.callers, live, is_on_stack, self.machine);
        for id in rows.iter().map(|row| live.row_id(*row)).chain(told.active) {
            self.builder.touch(&id);
        }
        for (from, to) in &told.transfers {
            self.builder.glide(from, to);
        }
        let own = is_on_stack.then_some(&*live);
        self.builder.count(COUNTER, self.callers.iter().chain(own).map(Live::bytes).sum());
        self.builder
            .step(&format!("{}{}", if live.depth > 0 { "callee-" } else { "" }, told.key), told.caption);
    }
}
