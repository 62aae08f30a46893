//! The room that frames take for values whose size the compiler did not know, where the code shows their types.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::{Figure, Known, Unit};

use crate::Subject;
use crate::analysis::layout::{Layout, Layouts};
use crate::analysis::shown_types::{Accessors, ShownType};
use crate::code::{Decoder, Effect, Growth, Move, Op, Origin, Trace, Value};
use crate::swift::value_witness::{SIZE_FIELD, TABLE_IN_METADATA};

/// Each amount is rounded up to this.
const STACK_ALIGNMENT: u64 = 16;
const NOT_SHOWN: &str = "it also takes room whose size is known only at run time";

/// What one function takes below its fixed frame.
pub struct RunTimeRoom {
    /// The type of each value that it makes room for, in order; none where the code does not show it.
    pub values: Vec<Option<Rc<Layout>>>,
}

impl RunTimeRoom {
    /// The room that one such value takes.
    pub fn of_value(layout: &Layout) -> Figure {
        layout.figure(layout.size.checked_next_multiple_of(STACK_ALIGNMENT).unwrap_or(layout.size))
    }

    /// All of it, below a frame of that size.
    pub fn with_frame(&self, frame_bytes: u32) -> Figure {
        let unknown = || Figure::unknown(Unit::Bytes, None, NOT_SHOWN);
        let parts = self.values.iter().map(|value| value.as_deref().map_or_else(unknown, Self::of_value));
        let parts: Vec<_> = parts.chain(self.values.is_empty().then(unknown)).collect();
        let bytes = parts.iter().filter_map(|part| part.value).fold(frame_bytes.into(), u64::saturating_add);
        let least_known = parts.into_iter().max_by_key(|part| part.known).unwrap_or_else(unknown);
        Figure { value: Some(bytes), known: least_known.known.max(Known::Computed), ..least_known }
    }
}

/// The type of each value that a function makes room for, in order; none where the code does not show it.
pub(super) fn shown_values<'a>(
    trace: &Trace<'a>,
    decoder: &mut Decoder<'a>,
    accessors: &Accessors,
) -> Box<[Option<ShownType>]> {
    let mut seen = FxHashSet::default();
    let growing =
        trace.outcomes.iter().enumerate().filter(|(_, it)| it.moved == Some(Move::Grow(Growth::RunTime)));
    let mut value_at = |line: usize| {
        let subtraction = match trace.outcomes[line].effect {
            Effect::Set(Value { origin: Origin::MovedStack(earlier), .. }) => earlier as usize,
            _ => line,
        };
        // A loop that probes, or the end of a scope, comes back to the same place.
        let is_new = !matches!(trace.lines[line].op, Op::CompareStack(_)) && seen.insert(subtraction);
        is_new.then(|| {
            let Effect::Allocate(amount) = trace.outcomes[subtraction].effect else { return None };
            accessors.shown_type(sized_metadata(amount, trace)?, trace, decoder)
        })
    };
    growing.filter_map(|(line, _)| value_at(line)).collect()
}

/// The metadata whose value witness table an amount was read from, before it was rounded up.
fn sized_metadata(amount: Value, trace: &Trace<'_>) -> Option<Value> {
    let Effect::Masked(padded, _) = trace.source(amount) else { return None };
    let size_field = trace.loaded_from(padded.plus(1 - STACK_ALIGNMENT as i64))?;
    Some(trace.loaded_from(size_field.plus(-SIZE_FIELD))?.plus(-TABLE_IN_METADATA))
}

/// The room of each function whose frame is sized at run time, by its position.
pub struct RunTimeRooms(pub FxHashMap<usize, RunTimeRoom>);

/// Lays out the types that the survey saw.
pub async fn run_time_rooms(subject: Subject<'_>) -> Rc<RunTimeRooms> {
    let find = async {
        let (functions, mut rooms) = (super::functions(subject).await, FxHashMap::default());
        if functions.growing.is_empty() {
            return RunTimeRooms(rooms);
        }
        let (layouts, mut known) = (Layouts::of(subject).await, FxHashMap::default());
        let lay_out = |shown: &ShownType| match *shown {
            ShownType::Symbol(ref symbol) => symbol.read(|ty| layouts.of_node(ty)),
            ShownType::Name(name) => Some(layouts.of_name(name)),
            ShownType::Descriptor(descriptor) => layouts.of_descriptor(descriptor).ok(),
            ShownType::ObjcClass(_) => None,
        };
        for (done, (index, shown)) in functions.growing.iter().enumerate() {
            subject.job.tick("Sizing frames", done, functions.growing.len()).await;
            let values = shown.iter().map(|shown| {
                let shown = shown.as_ref()?;
                known.entry(shown).or_insert_with(|| lay_out(shown)).clone()
            });
            rooms.insert(*index, RunTimeRoom { values: values.collect() });
        }
        RunTimeRooms(rooms)
    };
    subject.binary.cached(find).await
}
