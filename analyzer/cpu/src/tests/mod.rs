//! What one instruction cannot show: stops, sharing and limits. The words are `llvm-mc`'s.

mod unicorn;

use std::ops::ControlFlow;
use std::rc::Rc;

use crate::{Access, Branch, BranchKind, Cpu, Fault, Memory, PAGE_SIZE, Stop};

const CODE: u64 = 0x1000;
const DATA: u64 = 0x8000;
const HOST: u64 = 0x10_0000;
const RET: u32 = 0xd65f_03c0;

/// About to run `words`, with `x0` at two pages of data and a return to the host.
fn program(words: &[u32]) -> Cpu {
    let mut memory = Memory::default();
    memory.map(CODE..CODE + PAGE_SIZE, Access::Execute);
    memory.map(DATA..DATA + 2 * PAGE_SIZE, Access::Write);
    memory.patch(CODE, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    let mut cpu = Cpu::new(memory, HOST..HOST + 4);
    cpu.pc = CODE;
    cpu.set_x(0, DATA);
    cpu.set_x(30, HOST);
    cpu
}

fn refused(address: u64, access: Access) -> Stop {
    Stop::Fault(Fault { address, access, exhausted: false })
}

#[test]
fn a_run_says_why_it_stopped() {
    let stop = |word| program(&[word]).run(10);
    assert_eq!(stop(RET), Stop::Host);
    assert_eq!(stop(0x1400_0000), Stop::OutOfFuel); // b .
    assert_eq!(stop(0xd420_0020), Stop::Trap { code: 1 }); // brk #1
    assert_eq!(stop(0), Stop::Trap { code: 0 }); // udf #0
    assert_eq!(stop(0xd400_1001), Stop::Unsupported("svc #0x80".into()));
    assert_eq!(stop(0xf940_0020), refused(0, Access::Read)); // ldr x0, [x1]
    assert_eq!(stop(0xd61f_0000), refused(DATA, Access::Execute)); // br x0
}

#[test]
fn a_store_that_faults_changes_nothing() {
    let mut cpu = program(&[0xa881_7800]); // stp x0, x30, [x0], #16
    let end = DATA + 2 * PAGE_SIZE;
    for (address, at_fault) in [(end - 8, end), (CODE, CODE)] {
        cpu.set_x(0, address);
        let before = cpu.memory.u64(address);
        assert_eq!(cpu.run(1), refused(at_fault, Access::Write));
        assert_eq!((cpu.pc, cpu.executed, cpu.x(0), cpu.memory.u64(address)), (CODE, 0, address, before));
    }
}

#[test]
fn a_clone_keeps_its_past_and_replays_the_same() {
    // ldxr x1, [x0]; add x1, x1, #1; stxr w2, x1, [x0]; b .-12
    let mut cpu = program(&[0xc85f_7c01, 0x9100_0421, 0xc802_7c01, 0x17ff_fffd]);
    cpu.run(41);
    let mut checkpoint = cpu.clone();
    cpu.run(400);
    assert_eq!((checkpoint.memory.u64(DATA), cpu.memory.u64(DATA)), (Ok(10), Ok(110)));
    (0..400).for_each(|_| _ = checkpoint.run(1));
    assert_eq!((checkpoint.memory.u64(DATA), checkpoint.pc, checkpoint.executed), (Ok(110), cpu.pc, 441));
}

#[test]
fn a_narrow_atomic_maximum_heeds_the_sign() {
    let mut cpu = program(&[0x3821_4002]); // ldsmaxb w1, w2, [x0]
    cpu.memory.set_u8(DATA, 0xff).unwrap();
    cpu.set_x(1, 5);
    cpu.run(1);
    assert_eq!((cpu.memory.u8(DATA), cpu.x(2)), (Ok(5), 0xff));
}

#[test]
fn an_observer_sees_a_signed_call_and_the_slot_that_it_came_from() {
    // pacibsp; ldr x8, [x0, #16]; blraa x8, x0; retab
    let mut cpu = program(&[0xd503_237f, 0xf940_0808, 0xd73f_0900, 0xd65f_0fff]);
    cpu.set_sp(1 << 32);
    cpu.memory.set_u64(DATA + 16, CODE + 12).unwrap();
    let mut seen = Vec::new();
    let stop = cpu.run_observed(10, &mut |cpu, branch| {
        seen.push((branch, cpu.source_of(branch.to)));
        ControlFlow::Break(())
    });
    let call = Branch { kind: BranchKind::IndirectCall, from: CODE + 8, to: CODE + 12 };
    assert_eq!((stop, seen, cpu.x(30)), (Stop::Paused, vec![(call, Some(DATA + 16))], CODE + 12));
}

#[test]
fn pages_are_fetched_when_needed_up_to_the_limit() {
    let mut memory = Memory::default();
    memory.map_backed(
        0..1 << 40,
        Access::Write,
        Rc::new(|address, bytes| bytes.fill((address / PAGE_SIZE) as u8)),
    );
    memory.set_limit(2 * PAGE_SIZE);
    assert_eq!((memory.u16(2 * PAGE_SIZE - 1), memory.resident()), (Ok(0x0201), 0));
    memory.set_u16(2 * PAGE_SIZE - 1, 0xbbaa).unwrap();
    assert!(memory.set_u8(0, 1).unwrap_err().exhausted);
    assert!(memory.copy(PAGE_SIZE, 0, u64::MAX).unwrap_err().exhausted);
    memory.discard(1..3 * PAGE_SIZE - 1);
    assert_eq!((memory.u16(2 * PAGE_SIZE - 1), memory.set_u8(0, 1)), (Ok(0xbb01), Ok(())));
}

#[test]
fn no_word_panics() {
    let (mut random, start) = (fastrand::Rng::with_seed(1), program(&[]));
    let mut executed = 0;
    for _ in 0..50_000 {
        let mut cpu = start.clone();
        cpu.memory.patch(CODE, &random.u32(..).to_le_bytes()).unwrap();
        for number in 0..32 {
            cpu.set_x(number, [random.u64(..), DATA + random.u64(..2 * PAGE_SIZE)][random.usize(..2)]);
            cpu.set_v(number, random.u128(..));
        }
        cpu.run(1);
        executed += cpu.executed;
    }
    assert!(executed > 10_000, "{executed}");
}
