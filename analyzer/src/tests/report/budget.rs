//! Budgets against the regression pair.

use crate::report::budget::file::BudgetError;
use crate::report::budget::{Budget, Outcome, check};

use super::*;
use crate::report::inventory::TypeEntry;
use crate::tests::support::checkout;

/// Checks `new`, with `old` as the baseline if the budget needs one.
fn outcome(budget: &str) -> Outcome {
    let budget = Budget::parse(budget).unwrap();
    let [old, new] = ["old", "new"].map(|name| {
        let app = regression(name);
        finish(async |job| Build::App(&app).report(None, budget.named_frame_bytes(), job).await).unwrap()
    });
    check(&budget, &new, budget.needs_baseline().then_some(&old)).unwrap()
}

fn offenders(budget: &str) -> Vec<String> {
    outcome(budget).offenders.iter().map(|it| format!("{} {} > {}", it.name, it.value, it.limit)).collect()
}

#[test]
fn each_limit_passes_at_the_figure_and_names_the_offender_just_under_it() {
    for (key, figure, offender) in [
        ("max_conformances", 12, "all conformances"),
        ("max_conformances_per_module", 6, "Shop"),
        ("max_scan_pages", 6, "all scan pages"),
        ("max_frame_bytes", 28_720, "Shop.renderThumbnail()"),
        ("max_type_bytes", 28_672, "Shop.Canvas"),
        ("max_async_context_bytes", 2080, "Shop.syncCart()"),
        ("max_closure_context_bytes", 48, "Shop.makeHandler(row:column:)"),
        ("modules.Feed.max_conformances", 2, "Feed"),
        ("modules.Shop.max_frame_bytes", 28_720, "Shop.renderThumbnail()"),
    ] {
        assert_eq!(offenders(&format!("{key} = {figure}")), [""; 0], "{key}");
        let budget = format!("{key} = {}", figure - 1);
        assert_eq!(offenders(&budget), [format!("{offender} {figure} > {}", figure - 1)]);
        assert_eq!(outcome(&budget).offenders[0].key, key);
    }
}

#[test]
fn each_growth_limit_does_the_same() {
    for (key, old, new, offender) in [
        ("max_conformances", 9, 12, "all conformances"),
        ("max_conformances_per_module", 3, 6, "Shop"),
        ("max_frame_bytes", 96, 28_720, "Shop.renderThumbnail()"),
        ("max_type_bytes", 32, 64, "Shop.Profile"),
        ("max_async_context_bytes", 96, 2080, "Shop.syncCart()"),
        ("max_closure_context_bytes", 32, 48, "Shop.makeHandler(row:column:)"),
    ] {
        assert_eq!(offenders(&format!("[growth]\n{key} = {}", new - old)), [""; 0], "{key}");
        assert_eq!(
            offenders(&format!("[growth]\n{key} = {}", new - old - 1)),
            [format!("{offender} {new} > {}", new - 1)]
        );
    }
    assert_eq!(offenders("growth.max_conformances = '34%'"), [""; 0]);
    assert_eq!(offenders("growth.max_conformances = '33.3%'"), ["all conformances 12 > 11"]);
    assert_eq!(offenders("growth.max_newly_boxed_types = 1"), [""; 0]);
    assert_eq!(offenders("growth.max_newly_boxed_types = 0"), ["Shop.Price 32 > 24"]);
}

#[test]
fn losing_the_order_file_is_growth_in_pages() {
    let [ordered, unordered] = ["new-ordered", "new"].map(|name| trimmed(report_of(&regression(name))));
    let outcome = check(&Budget::parse("growth.max_scan_pages = 2").unwrap(), &unordered, Some(&ordered));
    let offender = &outcome.unwrap().offenders[0];
    assert_eq!((offender.baseline, offender.value, offender.limit), (Some(3), 6, 5));
}

#[test]
fn a_modules_own_limit_replaces_the_general_one() {
    assert_eq!(
        offenders("max_type_bytes = 100\n[modules.Shop]\nmax_type_bytes = 4096"),
        ["Shop.Canvas 28672 > 4096"]
    );
    assert_eq!(offenders("max_conformances_per_module = 2\nmodules.Shop.max_conformances = 6"), [""; 0]);
}

#[test]
fn exceptions_cover_what_they_name_and_no_more() {
    let with = |exceptions: &str| {
        format!("max_type_bytes = 100\nmax_frame_bytes = 1000\n[exceptions]\n{exceptions}")
    };
    let all = ["Shop.renderThumbnail() 28720 > 1000", "Shop.Canvas 28672 > 100", "Shop.Row 2048 > 100"];
    assert_eq!(offenders(&with("types = ['Feed.Row', 'Ro', 'renderThumbnail()']")), all);
    assert_eq!(offenders(&with("types = ['Row']\nfunctions = ['Shop.renderThumbnail()']")), all[1..2]);
    assert_eq!(offenders(&with("types = ['Shop.*']")), all[..1]);
    let excepted = outcome(&with("modules = ['Shop', 'Gone']"));
    assert_eq!((excepted.offenders.len(), excepted.excepted), (0, 3));
    assert_eq!(excepted.warnings, ["The exception `Gone` covers nothing that is over a limit."]);
}

#[test]
fn a_modelled_size_is_held_to_a_limit_by_the_part_that_the_binary_fixes() {
    let report = report_of(&support::open(support::corpus("expo-core")));
    let types = &report.images[0].inventory.as_ref().unwrap().types;
    let is_mixed =
        |entry: &&TypeEntry| entry.fixed_bytes.is_some_and(|fixed| (1..entry.bytes).contains(&fixed));
    let entry = types.iter().map(|(_, entry)| entry).find(is_mixed).unwrap();
    let verdict = |limit: u64| {
        let outcome =
            check(&Budget::parse(&format!("max_type_bytes = {limit}")).unwrap(), &report, None).unwrap();
        let is_offender = outcome.offenders.iter().any(|it| it.name == entry.name && it.at_least);
        (is_offender, outcome.warnings.iter().any(|it| it.starts_with(&format!("`{}` is over", entry.name))))
    };
    let fixed = entry.fixed_bytes.unwrap();
    assert_eq!([fixed - 1, fixed, entry.bytes].map(verdict), [(true, false), (false, true), (false, false)]);
}

#[test]
fn what_moved_to_another_image_still_grew() {
    let (old, mut new) = (report_of(&regression("old")), report_of(&regression("new")));
    let mut main = old.images[0].clone();
    main.inventory.as_mut().unwrap().small_frames.clear();
    new.images.insert(0, main);
    let outcome = check(&Budget::parse("growth.max_frame_bytes = 1024").unwrap(), &new, Some(&old)).unwrap();
    let [offender] = &outcome.offenders[..] else { panic!("{outcome:?}") };
    assert_eq!(
        (offender.image.as_deref(), offender.baseline, offender.value),
        (Some("new"), Some(96), 28_720)
    );
}

#[test]
fn a_low_frame_limit_misses_nothing_in_a_saved_report() {
    let budget = Budget::parse("max_frame_bytes = 64").unwrap();
    let old = regression("old");
    let named =
        finish(async |job| Build::App(&old).report(None, budget.named_frame_bytes(), job).await).unwrap();
    let of_96_bytes = |report: &Report| {
        let offenders = check(&budget, report, None).unwrap().offenders.into_iter();
        offenders.filter(|offender| offender.value == 96).map(|offender| offender.name).collect::<Vec<_>>()
    };
    assert_eq!(of_96_bytes(&named), ["Shop.renderThumbnail()"]);
    assert_eq!(of_96_bytes(&reopened(&report_of(&old))), ["1 function that the report keeps no name for"]);
}

#[test]
fn sizes_that_are_set_at_run_time_are_counted_and_pass() {
    let unjudged = |budget: &str, report: &Report| {
        let outcome = check(&Budget::parse(budget).unwrap(), report, None).unwrap();
        assert!(outcome.passed(), "{outcome:?}");
        outcome.unjudged.iter().map(|it| (it.reason, it.count)).collect::<Vec<_>>()
    };
    let app = support::open(checkout("public/samples/teaching-debug.zip"));
    let unknown = support::analyze(&app, async |subject| {
        let types = crate::analysis::layout::summaries(subject).await;
        types.0.iter().filter(|summary| summary.body().known() >= swiftscope_model::Known::Modelled).count()
            as u64
    });
    let main = finish(async |job| Build::App(&app).report(Some(0), NAMED_FRAME_BYTES, job).await).unwrap();
    assert_eq!(
        unjudged("max_type_bytes = 1000000", &main),
        [("part of their size is known only at run time", unknown)]
    );
}

#[test]
fn a_budget_that_could_not_fail_is_refused() {
    let (whole, small) = (report_of(&regression("new")), trimmed(report_of(&regression("new"))));
    let refusal = |budget: &str, app: &Report, baseline: Option<&Report>| {
        check(&Budget::parse(budget).unwrap(), app, baseline).unwrap_err().to_string()
    };
    assert!(refusal("growth.max_conformances = 1", &whole, None).contains("needs a baseline"));
    assert!(refusal("max_type_bytes = 1", &small, None).starts_with("the app is a trimmed report"));
    assert!(
        refusal("growth.max_type_bytes = 1", &whole, Some(&small)).starts_with("the baseline is a trimmed")
    );
    assert!(Budget::parse("# later\n[modules.Shop]\n").is_err_and(|error| error == BudgetError::NoLimit));
}

#[test]
fn a_mistake_names_its_line() {
    for (lines, cause) in [
        ("\nmax_conformance = 1", "unknown key `max_conformance`"),
        ("\nmax_frame_bytes = '16 KiB'", "expected a whole number"),
        ("\nmax_type_bytes = -1", "expected a whole number from 0 up"),
        ("\nmax_conformances = '5%'", "without quotes"),
        ("\nmax_conformances = 1.5", "floating point"),
        ("[growth]\nmax_scan_pages = 'a lot'", "a share such as"),
        ("[modules.Shop]\nmax_scan_pages = 1", "unknown key `max_scan_pages`"),
        ("[modules]\nShop = 100", "a table of limits"),
        ("[exceptions]\ntypes = 'Row'", "expected a sequence"),
        ("\nmax_conformances 5", "expected"),
    ] {
        let plain = format!("# Größen\n{lines}\n");
        for text in [format!("\u{feff}{}", plain.replace('\n', "\r\n")), plain] {
            let message = Budget::parse(&text).unwrap_err().to_string();
            assert!(message.starts_with("line 3: ") && message.contains(cause), "{message}");
        }
    }
    assert_eq!(
        Budget::parse("\u{feff}max_scan_pages = 1_000 # ours\r\n\r\n"),
        Budget::parse("max_scan_pages=1000")
    );
}

#[test]
fn the_budget_in_the_manual_is_valid() {
    let manual = std::fs::read_to_string(checkout("docs/reports.md")).unwrap();
    let (example, _) = manual.split_once("```toml\n").and_then(|(_, rest)| rest.split_once("```")).unwrap();
    assert!(Budget::parse(example).unwrap().needs_baseline());
}
