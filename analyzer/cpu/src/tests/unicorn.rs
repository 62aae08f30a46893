//! Replays what `fixtures/instructions/record` saw Unicorn do.

use crate::{Access, Cpu, Memory, PAGE_SIZE, Stop};

const ANSWERS: &str = include_str!("../../../../fixtures/instructions/built/answers.tsv");
const STATES: &[u8] = include_bytes!("../../../../fixtures/instructions/built/states");
const PATTERN: &[u8] = include_bytes!("../../../../fixtures/instructions/built/memory");
const CODE: u64 = 0x20_0000;
const DATA: u64 = CODE + PAGE_SIZE;
const DATA_BYTES: u64 = 0x4000;
/// `x0` to `x30`, `sp`, the flags, `pc`, and the vector registers.
const STATE_BYTES: usize = 34 * 8 + 32 * 16;

fn restore(cpu: &mut Cpu, state: &[u8]) {
    let (words, vectors) = state.split_at(34 * 8);
    let word = |index: usize| u64::from_le_bytes(words.as_chunks().0[index]);
    for number in 0..32 {
        cpu.set_x(number, word(number));
        cpu.set_v(number, u128::from_le_bytes(vectors.as_chunks().0[number]));
    }
    (cpu.nzcv, cpu.pc) = ((word(32) >> 28) as u8, word(33));
}

fn digest(cpu: &Cpu, hasher: &mut crc32fast::Hasher) {
    let words = (0..32).map(|number| cpu.x(number)).chain([u64::from(cpu.nzcv) << 28, cpu.pc]);
    words.for_each(|word| hasher.update(&word.to_le_bytes()));
    (0..32).for_each(|number| hasher.update(&cpu.v(number).to_le_bytes()));
    hasher.update(&cpu.memory.bytes(DATA, DATA_BYTES).unwrap());
}

/// The checksum of all that the instruction leaves behind, from each state.
fn outcome(memory: &Memory, word: u32, setup: &str) -> Result<String, Stop> {
    let mut start = Cpu::new(memory.clone(), 0..0);
    start.memory.patch(CODE, &word.to_le_bytes()).unwrap();
    let mut hasher = crc32fast::Hasher::new();
    for state in STATES.chunks(STATE_BYTES) {
        let mut cpu = start.clone();
        restore(&mut cpu, state);
        for (number, value) in setup.split(' ').filter_map(|assignment| assignment.split_once('=')) {
            cpu.set_x(number.parse().unwrap(), u64::from_str_radix(value, 16).unwrap());
        }
        match cpu.run(1) {
            Stop::OutOfFuel => digest(&cpu, &mut hasher),
            stop => return Err(stop),
        }
    }
    Ok(format!("{:08x}", hasher.finalize()))
}

#[test]
fn every_form_of_instruction_does_what_it_does_in_unicorn() {
    let mut memory = Memory::default();
    memory.map(CODE..DATA, Access::Execute);
    memory.map(DATA..DATA + DATA_BYTES, Access::Write);
    memory.write(DATA, PATTERN).unwrap();

    let mut wrong = Vec::new();
    for line in ANSWERS.lines().skip(1) {
        let [word, expected, setup, assembly] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let word = u32::from_str_radix(word, 16).unwrap();
        let found = outcome(&memory, word, setup);
        if found.as_deref() != Ok(expected) {
            wrong.push(format!(
                "{word:08x} {assembly} (decoded as {}): {found:x?}",
                crate::decode::text(word)
            ));
        }
    }
    assert!(ANSWERS.lines().count() > 4000);
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}
