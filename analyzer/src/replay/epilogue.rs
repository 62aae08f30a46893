//! Finds where an arm64 function starts to take its frame down. Its variables can be read up to there.

/// How a function ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Return,
    /// With a jump to another function.
    TailCall,
    /// With a jump to the address in that register, which is how an async function returns.
    Through(u8),
}

/// For each instruction of a function, the exit that it leads to if it only restores registers on the way.
pub fn exits(code: &[u8]) -> Vec<Option<Exit>> {
    let words = code.as_chunks().0;
    let (mut exits, mut next) = (vec![None; words.len()], None);
    for (index, word) in words.iter().map(|word| u32::from_le_bytes(*word)).enumerate().rev() {
        let target = index as i64 + i64::from((word << 6) as i32 >> 6);
        next = match word {
            // ret, retaa, retab
            0xd65f_03c0 | 0xd65f_0bff | 0xd65f_0fff => Some(Exit::Return),
            // br, braa and their like
            _ if word & 0xfeff_f000 == 0xd61f_0000 => Some(Exit::Through((word >> 5 & 31) as u8)),
            // b
            _ if word >> 26 == 0b101 && !(0..words.len() as i64).contains(&target) => Some(Exit::TailCall),
            _ => next.filter(|_| restores(word)),
        };
        exits[index] = next;
    }
    exits
}

fn restores(word: u32) -> bool {
    const SP: u32 = 31;
    let (to, base) = (word & 31, word >> 5 & 31);
    match word >> 22 {
        // ldp of general registers, and of doubles.
        0x2a3 | 0x2a5 => base == SP && to >= 19,
        0x1b3 | 0x1b5 => base == SP && (8..16).contains(&to),
        // ldr
        0x3e1 | 0x3e5 => base == SP && to >= 19 && to != 21 && to != 22,
        // add and sub of a constant, which mov is one of.
        0x244 | 0x245 | 0x344 | 0x345 => to == SP,
        // autibsp, and the clearing of the frame pointer's async bit.
        _ => word == 0xd503_23ff || word == 0x9243_fbbd,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(words: &[u32]) -> Vec<Option<Exit>> {
        exits(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }

    #[test]
    fn an_epilogue_starts_after_the_result_is_loaded() {
        // ldr x0, [sp, #16]; ldp x29, x30, [sp, #112]; add sp, sp, #128; ret; brk #1
        let found = of(&[0xf940_0be0, 0xa947_7bfd, 0x9102_03ff, 0xd65f_03c0, 0xd420_0020]);
        assert_eq!(found, [None, Some(Exit::Return), Some(Exit::Return), Some(Exit::Return), None]);
    }

    #[test]
    fn only_a_jump_out_of_the_function_is_a_tail_call() {
        // b +4; add sp, sp, #16; br x1; b +4096
        let found = of(&[0x1400_0001, 0x9100_43ff, 0xd61f_0020, 0x1400_0400]);
        assert_eq!(found, [None, Some(Exit::Through(1)), Some(Exit::Through(1)), Some(Exit::TailCall)]);
    }
}
