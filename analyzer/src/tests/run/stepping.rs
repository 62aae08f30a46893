//! The trace: what its events say, and that every moment is the same however it is reached.

use super::Build;
use crate::fuzzing::exercise;
use crate::run::{self, Ended, EventKind, Machine, ObjectKind, Options, Start, Trace};
use crate::tests::support;

fn record(build: &Build, most_instructions: u64) -> Trace {
    let app = exercise::open(build.binary()).unwrap();
    let options = Options { most_instructions, is_for_stepping: true };
    support::analyze(&app, async |subject| run::record_with(subject, &Start::default(), options).await)
        .unwrap()
}

fn unoptimized(name: &str) -> Trace {
    record(&Build::all_of(name)[0], super::MOST_INSTRUCTIONS)
}

fn state(machine: &Machine) -> impl PartialEq + std::fmt::Debug + use<> {
    let registers: [u64; 32] = std::array::from_fn(|number| machine.cpu.x(number));
    let frames = Vec::from_iter(machine.frames().map(|frame| (frame.serial, frame.function)));
    let objects = Vec::from_iter(machine.objects().map(|object| (object.address, object.counts)));
    (machine.instructions(), machine.cpu.pc, registers, frames, objects, machine.printed())
}

#[test]
fn a_jump_gives_the_machine_that_stepping_does() {
    for name in ["long_chain", "cancellation", "generic_layouts"] {
        let trace = unoptimized(name);
        let (mut machine, interval) = (trace.machine_at(0), trace.instructions / 12);
        while machine.step() {
            if machine.instructions().is_multiple_of(interval) {
                assert_eq!(state(&machine), state(&trace.machine_at(machine.instructions())), "{name}");
            }
        }
        assert_eq!(state(&machine), state(&trace.machine_at(u64::MAX)), "{name}");
    }
}

/// Calls, tail calls, calls from the library and suspensions leave no frame behind, and take none too many.
#[test]
fn the_innermost_frame_is_always_that_of_the_running_function() {
    for name in ["higher_order", "cancellation", "classes"] {
        for build in &Build::all_of(name)[..3] {
            let app = exercise::open(build.binary()).unwrap();
            let bounds = support::analyze(&app, async |subject| subject.bounds().await);
            let mut machine = record(build, super::MOST_INSTRUCTIONS).machine_at(0);
            while machine.step() {
                let function = |address| bounds.containing(machine.locate(address)?.1);
                let mut frames = machine.frames();
                if machine.is_in_own_code() {
                    let top = frames.next().unwrap();
                    assert_eq!(function(top.function), function(machine.cpu.pc), "{}", build.title);
                    assert!(frames.all(|caller| caller.sp >= top.sp), "{}", build.title);
                }
            }
            assert!(machine.depth() <= 4, "{}", build.title);
        }
    }
}

#[test]
fn each_event_is_what_its_step_changed() {
    let trace = unoptimized("retain_cycle");
    let mut machine = trace.machine_at(0);
    for event in &trace.events {
        while machine.instructions() <= event.at.into() {
            machine.step();
        }
        match event.kind {
            EventKind::Allocate { address, bytes, .. } if !event.in_library => {
                assert_eq!(machine.object_at(address).unwrap().bytes, u64::from(bytes));
            }
            EventKind::Free { address, .. } => assert!(machine.object_at(address).is_none()),
            EventKind::Retain { address, count } | EventKind::Release { address, count: count @ 1.. } => {
                assert_eq!(machine.counts(address).unwrap().strong(), count);
            }
            EventKind::DynamicCall { target, .. } => assert_eq!(machine.cpu.pc, target),
            _ => {}
        }
    }
    let has = |test: fn(&EventKind) -> bool| trace.events.iter().any(|event| test(&event.kind));
    assert!(has(|kind| matches!(kind, EventKind::Release { count: 0, .. })));
    assert!(has(|kind| matches!(kind, EventKind::DynamicCall { slot: 1.., .. })));
}

#[test]
fn only_the_object_on_a_cycle_is_left_on_the_heap() {
    let mut machine = unoptimized("retain_cycle").machine_at(u64::MAX);
    let objects = Vec::from_iter(machine.objects().filter(|object| object.kind == ObjectKind::Instance));
    let [screen] = objects[..] else { panic!("{objects:?}") };
    let class = screen.metadata.unwrap();
    assert_eq!(machine.type_name(class, true).unwrap(), "retain_cycle.Screen");
    assert_eq!(screen.counts.unwrap().strong(), 1);
    let fields = machine.fields(class).unwrap();
    let fields = fields.iter().map(|field| {
        let ty = machine.type_name(field.ty.clone().unwrap(), false).unwrap();
        format!("{} {}: {ty}", field.offset, field.name.as_ref().unwrap())
    });
    assert_eq!(Vec::from_iter(fields), ["16 title: String", "32 onTap: Optional<() -> ()>"]);
}

#[test]
fn a_run_that_is_stopped_keeps_its_trace() {
    let trace = record(&Build::all_of("endless_loop")[2], 300_000);
    assert_eq!(trace.ending.kind, Ended::Stopped);
    assert_eq!(trace.ending.reason.as_deref(), Some("it reached the limit of 300,000 instructions"));
    assert_eq!(trace.machine_at(trace.instructions - 1).printed(), "searching\n".len());
}
