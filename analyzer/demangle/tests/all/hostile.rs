//! No input panics, overflows the stack, or makes unbounded text.

use swiftscope_demangle::{Error, NominalKind, Resolved, Scope, Style, Tree, demangle};

const FIXTURES: [&str; 2] = [
    include_str!("../../../../fixtures/mangling/built/symbols.tsv"),
    include_str!("../../../../fixtures/mangling/built/grammar.tsv"),
];
/// A quarter of the stack that a wasm module has.
const STACK: usize = 256 << 10;
const LIMITS: [(Style, usize); 3] =
    [(Style::Full, 64 << 10), (Style::Stable, 64 << 10), (Style::Simplified, 4 << 10)];

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap();
}

/// Prints the tree in every style, and asks every question of it and of its children.
fn exercise(tree: &Tree) {
    for node in std::iter::once(tree.root()).chain(tree.root().children().take(4)) {
        for (style, limit) in LIMITS {
            assert!(node.print(style).len() <= limit + '…'.len_utf8());
        }
        let declaration = node.declaration().map(|found| (found.name(), found.function(), found.signature()));
        std::hint::black_box((node.as_type(), node.as_symbol(), node.module(), node.owner(), declaration));
    }
}

/// A fixture's symbol with a few bytes changed, or with a piece of another one in it.
fn mutant(random: &mut fastrand::Rng, symbols: &[&str]) -> Vec<u8> {
    let mut bytes = random.choice(symbols).unwrap().as_bytes().to_vec();
    for _ in 0..random.usize(1..4) {
        let place = random.usize(3..=bytes.len());
        let end = bytes.len().min(place + random.usize(..3));
        let donor = &random.choice(symbols).unwrap().as_bytes()[3..];
        let start = random.usize(..=donor.len());
        let replacement = match random.u8(..4) {
            0 => vec![random.u8(..)],
            1 => vec![random.alphanumeric() as u8],
            2 => Vec::new(),
            _ => donor[start..random.usize(start..=donor.len())].to_vec(),
        };
        bytes.splice(place..end, replacement);
    }
    bytes
}

fn any_answer(random: &mut fastrand::Rng, symbols: &[&str]) -> Resolved {
    let scope = |random: &mut fastrand::Rng| match random.u8(..5) {
        0 => Scope::Module("M".into()),
        1 => Scope::Extension(Tree::symbol(random.choice(symbols).unwrap()).unwrap()),
        2 => Scope::Nominal(NominalKind::Class, "C".into()),
        3 => Scope::Anonymous,
        _ => Scope::Opaque,
    };
    match random.u8(..3) {
        0 => Resolved::Context { scopes: (0..random.u8(..4)).map(|_| scope(random)).collect(), token: 1 },
        1 => Resolved::Symbol(random.choice(symbols).unwrap().to_string()),
        _ => Resolved::Unresolved,
    }
}

fn fixture_symbols() -> Vec<&'static str> {
    FIXTURES.iter().flat_map(|table| table.lines()).filter_map(|line| line.split('\t').next()).collect()
}

#[test]
fn damaged_symbols_are_read_or_refused() {
    on_a_small_stack(|| {
        let (symbols, mut random, mut read) = (fixture_symbols(), fastrand::Rng::with_seed(1), 0);
        for _ in 0..200_000 {
            if let Ok(tree) = Tree::symbol(&String::from_utf8_lossy(&mutant(&mut random, &symbols))) {
                exercise(&tree);
                read += 1;
            }
        }
        assert!(read > 10_000, "only {read} mutants reached the printers");
    });
}

#[test]
fn any_answer_of_the_resolver_is_safe() {
    on_a_small_stack(|| {
        let (symbols, mut random, mut read) = (fixture_symbols(), fastrand::Rng::with_seed(2), 0);
        let reference = "\x01abcd";
        let pieces = [
            reference, reference, "y", "_", "G", "Si", "Sg", "Qo_", "t", "p", "AA", "Xj", "1aV", "1aQz", "c",
        ];
        for _ in 0..100_000 {
            let name: String = (0..random.u8(1..8)).map(|_| random.choice(pieces).unwrap()).collect();
            if let Ok(tree) = Tree::type_name(name.as_bytes(), |_| any_answer(&mut random, &symbols)) {
                exercise(&tree);
                read += 1;
            }
        }
        assert!(read > 2_000, "only {read} names reached the printers");
    });
}

#[test]
fn deep_names_are_printed_up_to_the_limit_and_refused_beyond_it() {
    on_a_small_stack(|| {
        let shapes = [
            ("$sSi", "Sg"),
            ("$sSi", "yc"),
            ("$sSi", "_t"),
            ("$sSi", "Iegr_"),
            ("$sSi", "_Xx"),
            ("$s1a", "1bV"),
            ("$s1a", "1bL_yyF"),
            ("$s1a", "yycfU_"),
            ("$s1a1byyF", "TA"),
            ("$s1a1byyF", "Si_Tg5"),
            ("_Tt", "M"),
        ];
        for (start, step) in shapes {
            let end = if start == "_Tt" { "Si" } else { "" };
            let nested = |depth: usize| Tree::symbol(&format!("{start}{}{end}", step.repeat(depth)));
            let deepest = (1..).map_while(|depth| nested(depth).ok()).enumerate().last().unwrap();
            assert!(deepest.0 > 50, "{step} stops at {}", deepest.0);
            exercise(&deepest.1);
            assert_eq!(nested(100_000).err(), Some(Error::TooComplex), "{step}");
        }
    });
}

#[test]
fn a_type_that_doubles_at_each_level_comes_back_shortened() {
    // `Pair<T, T>` a hundred deep. The first four substitutions are `Shop`, `Pair`, its type and the innermost pair.
    let substitution = |index: u8| {
        if index < 26 {
            format!("A{}", char::from(b'A' + index))
        } else if index == 26 {
            "A_".into()
        } else {
            format!("A{}_", index - 27)
        }
    };
    let closing: String = (3..103).map(|index| substitution(index) + "G").collect();
    let symbol = format!("$s4Shop4PairVy{}S2iG{closing}N", "ACy".repeat(100));
    for (style, limit) in LIMITS {
        let name = demangle(&symbol, style);
        assert!(name.starts_with("type metadata for ") && name.ends_with('…'));
        assert_eq!(name.len(), limit + '…'.len_utf8());
    }
}

#[test]
fn counts_in_a_name_do_not_set_the_work() {
    assert_eq!(Tree::symbol("$sS2000000000i").err(), Some(Error::TooComplex));
    assert!(matches!(Tree::symbol("$s99999999999999999999a"), Err(Error::Malformed { .. })));
    assert!(demangle("$sxr2000000000_luD", Style::Full).ends_with('…'));
}
