//! What the three styles print.

use swiftscope_demangle::{Style, demangle, split_at_symbols};

const FROM_THE_COMPILER: &str = include_str!("../../../../fixtures/mangling/built/symbols.tsv");
const WRITTEN_FROM_THE_GRAMMAR: &str = include_str!("../../../../fixtures/mangling/built/grammar.tsv");

fn pairs() -> impl Iterator<Item = (&'static str, &'static str)> {
    FROM_THE_COMPILER
        .lines()
        .chain(WRITTEN_FROM_THE_GRAMMAR.lines())
        .map(|line| line.split_once('\t').unwrap())
}

fn check(style: Style, cases: &[(&str, &str)]) {
    for (symbol, expected) in cases {
        assert_eq!(demangle(symbol, style), *expected, "{symbol}");
    }
}

#[test]
fn the_full_style_equals_swift_demangle() {
    assert!(pairs().count() > 400);
    for (symbol, expected) in pairs() {
        assert_ne!(symbol, expected, "swift-demangle cannot read this fixture");
        assert_eq!(demangle(symbol, Style::Full), expected, "{symbol}");
    }
}

#[test]
fn the_simplified_style_has_no_modules_or_discriminators() {
    for (symbol, _) in pairs() {
        let name = demangle(symbol, Style::Simplified);
        let noise =
            ["Swift.", "Names.", "Shop.", "extension in", "(in _", " in _", "unmangled", "@callee", "  "];
        assert!(!name.is_empty() && !noise.iter().any(|noise| name.contains(noise)), "{symbol} reads {name}");
    }
}

#[test]
fn the_simplified_style_reads_like_source() {
    check(
        Style::Simplified,
        &[
            ("$s5Names3DogV5speakSSyF", "Dog.speak()"),
            ("$s5Names3DogV4legsSivgZ", "static Dog.legs.getter"),
            ("$s5Names5StoreC6pricesSDySSSiGvW", "Store.prices.didSet"),
            ("$s5Names5StoreC6parentA2CSg_tcfc", "Store.init(parent:)"),
            ("$s5Names5StoreC4nameSiSgSS_tcig", "Store.subscript(name:).getter"),
            ("$s5Names5StoreC4loadySiycSSFSiycfU_", "closure #1 in Store.load(_:)"),
            ("$s5Names5StoreC4loadySiycSSFSiycfU_TA.3", "partial apply for closure #1 in Store.load(_:)"),
            ("$s5Names5StoreC4loadySiycSSF5twiceL_2ofS2i_tF", "twice(of:) in Store.load(_:)"),
            ("$s5Names5StoreC6pricesSDySSSiGvpfi", "initial value of Store.prices"),
            ("$s5Names3DogVAA6AnimalA2aDP5speakSSyFTW", "protocol witness for Animal.speak() in Dog: Animal"),
            ("$s5Names5fetch2idSayAA3DogVGSi_tYaKFTY1_", "fetch(id:), resume 2"),
            ("$s5Names7largestyxx_xtSLRzlFSi_Tg5Tf4nd_n", "specialized largest(_:_:) for <Int>"),
            ("$s5Names3DogV4legs_WZ", "one-time initialization of Dog.legs"),
            ("$s5Names4DialV5levelSivM.resume.0", "Dial.level.modify, resume 0"),
            ("$s5Names3DogV5speakSSyF.cold.1.llvm.42", "Dog.speak(), cold part 1"),
            ("$sSDySSSiGD", "[String: Int]"),
            ("$s5Names6Animal_pSgD", "(any Animal)?"),
            ("$sSl_pSi7ElementRts_XPD", "any Collection<Int>"),
            ("$sySiz_SStYaKcD", "(inout Int, String) async throws -> Void"),
            ("$s5Names5OuterV5InnerVySi_SSGD", "Outer<Int>.Inner<String>"),
            ("$sxq_r0_lySiSSIsegnr_D", "(Int) -> String"),
            ("$sxz_Si_lXXD", "{ var Int }"),
            ("_TtC5Names5Store", "Store"),
            ("$s4Shop37$s4Shop7PreviewfMf_12PreviewEntryfMu_VN", "type metadata for PreviewEntry"),
        ],
    );
}

#[test]
fn the_stable_style_is_the_same_in_two_builds() {
    let expected = "Shop.Cart.audit() -> ()";
    check(
        Style::Stable,
        &[
            ("$s4Shop4CartV5audit33_0123456789ABCDEF0123456789ABCDEFLLyyF", expected),
            ("$s4Shop4CartV5audit33_FEDCBA9876543210FEDCBA9876543210LLyyF.llvm.123", expected),
            (
                "$s4Shop4CartV5audityyFTA.7Tu",
                "async function pointer to partial apply forwarder for Shop.Cart.audit() -> ()",
            ),
        ],
    );
}

/// `swift-demangle` 6.0 cannot read these or drops parts of them, so they are checked against the grammar alone.
#[test]
fn reads_what_swift_6_0_does_not() {
    check(
        Style::Full,
        &[
            ("$sSaySiGMd", "demangling cache variable for type metadata for [Swift.Int]"),
            ("$sSaySiGMR", "mangled name reference for type metadata for [Swift.Int]"),
            (
                "$s4Shop3runyyxmlFSi_Tt0t2g5",
                "generic specialization <Swift.Int> of Shop.run<A>(A.Type) -> ()",
            ),
            ("$ss11InlineArrayVy$3_SiGD", "Swift.InlineArray<4, Swift.Int>"),
            ("$s4Shop4GridVy$n0_GD", "Shop.Grid<-1>"),
            ("$s4Shop4fillyySiRVzlF", "Shop.fill<let A: Swift.Int>() -> ()"),
            ("$s$1_SiBVD", "Builtin.FixedArray<2, Swift.Int>"),
            ("$syyYaYCcD", "nonisolated(nonsending) () async -> ()"),
            ("$sSiyYaKYTcD", "() async throws -> sending Swift.Int"),
            ("$s4Shop4CartCfZ", "Shop.Cart.__isolated_deallocating_deinit"),
            (
                "$s4Shop4CartV5totalSivxTwc",
                "coro function pointer to Shop.Cart.total.yielding_mutate : Swift.Int",
            ),
            ("async_MainTY1_", "(2) suspend resume partial function for async_Main"),
        ],
    );
}

#[test]
fn what_cannot_be_parsed_comes_back_as_it_is() {
    for symbol in [
        "",
        "_main",
        "$s",
        "$s4Shop4Cart",
        "$s9Shop",
        "$sAZ",
        "_ZN3foo3barEv",
        "_TtC4Shop",
        "$s1é",
        "$s\u{1}abcd",
    ] {
        assert_eq!(demangle(symbol, Style::Full), symbol);
    }
}

#[test]
fn finds_symbols_in_text() {
    let pieces: Vec<_> = split_at_symbols("bl _$sSiN; é $sSSN@plt _OBJC_CLASS_$__TtC1A1B").collect();
    assert_eq!(pieces, ["bl ", "_$sSiN", "; é ", "$sSSN", "@plt _OBJC_CLASS_$_", "_TtC1A1B"]);
}
