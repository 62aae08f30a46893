//! Finds where one function allocates contexts and boxes, itself or through merged code.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{self, ValueUse};
use crate::analysis::layout::INLINE_BUFFER;
use crate::code::MOST_NESTED_MERGES;
use crate::code::{Call, Callee, Decoder, Effect, Operand, Origin, Runtime, Trace, Value};
use crate::image::{Address, Pointer};

/// A call of `swift_allocObject`, in terms of its function's parameters.
#[derive(Clone, Debug)]
pub(super) struct Allocation<'a> {
    pub site: Address,
    pub metadata: Operand<'a>,
    pub bytes: Operand<'a>,
    pub alignment_mask: Operand<'a>,
    /// What stands where the code pointer would, wherever the object could be a function value's context.
    pub partners: Vec<(Operand<'a>, ValueUse)>,
    /// The positions of the allocations that the object is written into, and the offsets there.
    pub holders: Vec<(usize, u64)>,
    /// What stands where the type would, wherever the object could be an existential's box.
    pub types_beside: Vec<Operand<'a>>,
    /// The addresses that are formed on its path alone, where paths meet before the type is written.
    pub addresses_near: Vec<Address>,
    /// The merged function that makes the call, if it is not this one.
    pub helper: Option<Address>,
    /// False if the code forms the metadata's address at `site`, but the trace loses it before the call.
    pub is_traced: bool,
}

/// Reads allocations, and remembers those of merged functions.
pub(super) struct Allocations<'a> {
    pub decoder: Decoder<'a>,
    is_record: &'a dyn Fn(Address) -> bool,
    helpers: FxHashMap<Address, Rc<Vec<Allocation<'a>>>>,
}

impl<'a> Allocations<'a> {
    /// `is_record` says whether an address is that of a context's or a box's metadata.
    pub fn new(decoder: Decoder<'a>, is_record: &'a dyn Fn(Address) -> bool) -> Self {
        Self { decoder, is_record, helpers: FxHashMap::default() }
    }

    /// The allocations of the function at that position. Those of other metadata are among them.
    pub fn of(&mut self, function: usize) -> Vec<Allocation<'a>> {
        let Ok(trace) = self.decoder.trace(function) else { return Vec::new() };
        let mut found = self.direct(&trace);
        let is_record = self.is_record;
        let is_passed = |value: &Value| value.address().is_some_and(is_record);
        let passes_on_stack = trace.stores().any(|store| store.to.is_on_stack() && is_passed(&store.value));
        for call in trace.calls.iter().filter(|call| passes_on_stack || call.arguments.iter().any(is_passed))
        {
            self.add_merged(call, &trace, 0, &mut found);
        }

        // The optimizer puts a box that does not escape on the stack, metadata and all.
        let on_stack = trace.calls.iter().filter(|call| call.runtime == Some(Runtime::InitStackObject));
        let mut seen: FxHashSet<_> = on_stack.filter_map(|call| call.arguments[0].address()).collect();
        seen.extend(found.iter().filter_map(|allocation| allocation.metadata.address()));
        for (site, address) in trace.exact_addresses(self.decoder.machine) {
            if is_record(address) && seen.insert(address) {
                found.push(Allocation {
                    is_traced: false,
                    ..Allocation::of(site, Operand::Pointer(Pointer::Local(address)))
                });
            }
        }
        found
    }

    fn direct(&self, trace: &Trace<'a>) -> Vec<Allocation<'a>> {
        let operand = |value| self.decoder.operand(value, trace);
        let (mut found, mut positions) = (Vec::new(), FxHashMap::default());
        for call in trace.calls.iter().filter(|call| call.runtime == Some(Runtime::AllocateObject)) {
            let [metadata, bytes, alignment_mask, ..] = call.arguments.map(operand);
            positions.insert(self.decoder.result(call), found.len());
            found.push(Allocation { bytes, alignment_mask, ..Allocation::of(call.site, metadata) });
        }
        if found.is_empty() {
            return found;
        }
        for pair in values::pairs(trace) {
            if let Some(&position) = positions.get(&pair.context) {
                let code = operand(pair.code);
                if code.address().is_some() || code.is_parameter() {
                    found[position].partners.push((code, pair.value_use));
                }
            }
        }
        let constants = trace.stores().map(|store| (store.to, operand(store.value)));
        let constants: FxHashMap<_, _> =
            constants.filter(|(_, value)| value.address().is_some() || value.is_parameter()).collect();
        let joined = trace.stores().filter(|store| matches!(store.value.origin, Origin::Join(..)));
        let joined: FxHashSet<_> = joined.map(|store| store.to).collect();
        for store in trace.stores() {
            let held = positions.get(&values::unretained(store.value, trace));
            let holder = positions.get(&values::unretained(Value::of(store.to.origin), trace));
            if let (Some(&held), Some(&holder), Ok(offset)) = (held, holder, store.to.offset.try_into()) {
                found[held].holders.push((holder, offset));
            }
            if let Some(&held) = held.filter(|_| joined.contains(&store.to.plus(INLINE_BUFFER as i64))) {
                let block = trace.block_of(store.line);
                let outcomes =
                    &trace.outcomes[trace.blocks[block] as usize..trace.blocks[block + 1] as usize];
                let formed = |effect| if let Effect::Set(value) = effect { value.address() } else { None };
                found[held].addresses_near = outcomes.iter().filter_map(|it| formed(it.effect)).collect();
            }
            if let (Some(&held), Some(beside)) = (held, constants.get(&store.to.plus(INLINE_BUFFER as i64))) {
                found[held].types_beside.push(*beside);
            }
        }
        found
    }

    /// Adds what a callee allocates with metadata that this call passes to it.
    fn add_merged(&mut self, call: &Call<'a>, trace: &Trace<'a>, depth: u8, found: &mut Vec<Allocation<'a>>) {
        let Some(helper) = call.callee.and_then(Callee::local).filter(|_| call.runtime.is_none()) else {
            return;
        };
        let (inner, first) = (self.of_helper(helper, depth), found.len());
        let passed = |operand| self.decoder.passed(operand, call, trace);
        found.extend(inner.iter().map(|allocation| Allocation {
            site: call.site,
            // What the helper allocates with metadata of its own is a site of the helper.
            metadata: if allocation.metadata.is_parameter() {
                passed(allocation.metadata)
            } else {
                Operand::Unknown
            },
            bytes: passed(allocation.bytes),
            alignment_mask: passed(allocation.alignment_mask),
            partners:
                allocation.partners.iter().map(|(code, value_use)| (passed(*code), *value_use)).collect(),
            holders: allocation.holders.iter().map(|(holder, offset)| (first + holder, *offset)).collect(),
            types_beside: allocation.types_beside.iter().copied().map(passed).collect(),
            addresses_near: allocation.addresses_near.clone(),
            helper: allocation.helper.or(Some(helper)),
            is_traced: true,
        }));
    }

    fn of_helper(&mut self, helper: Address, depth: u8) -> Rc<Vec<Allocation<'a>>> {
        if let Some(known) = self.helpers.get(&helper) {
            return Rc::clone(known);
        }
        let mut found = Vec::new();
        if let Some(trace) = self.decoder.trace_at(helper) {
            found = self.direct(&trace);
            // What is left of a function that was merged again only calls the shared code.
            if let ([call], true) = (&trace.calls[..], depth < MOST_NESTED_MERGES) {
                self.add_merged(call, &trace, depth + 1, &mut found);
            }
        }
        if !found.iter().any(|allocation| allocation.metadata.is_parameter()) {
            found.clear();
        }
        let found = Rc::new(found);
        self.helpers.insert(helper, Rc::clone(&found));
        found
    }
}

impl<'a> Allocation<'a> {
    fn of(site: Address, metadata: Operand<'a>) -> Self {
        Self {
            site,
            metadata,
            bytes: Operand::Unknown,
            alignment_mask: Operand::Unknown,
            partners: Vec::new(),
            holders: Vec::new(),
            types_beside: Vec::new(),
            addresses_near: Vec::new(),
            helper: None,
            is_traced: true,
        }
    }
}
