//! Tables against the compiler's SIL and IR, slot by slot.

use std::collections::BTreeMap;

use crate::App;
use crate::analysis::dispatch::summary::{ClassSummary, Summary, WitnessTableSummary, witness_tables};
use crate::image::Address;

use super::{open_built, tables};
use crate::tests::support;

const UNOPTIMIZED: [&str; 4] = ["macho", "macho-evolution", "elf", "elf-evolution"];
const OPTIMIZED: &str = "macho-optimized";

/// One module of one build, beside the compiler's answers.
struct Module {
    app: App,
    image: usize,
    tables: Summary,
    witness_tables: Vec<WitnessTableSummary>,
    answers: String,
}

impl Module {
    fn both_of(build: &str) -> [Self; 2] {
        let library = format!("{build}/libZoo.{}", if build.starts_with("elf") { "so" } else { "dylib" });
        [("Park", "park"), ("Zoo", "libZoo")].map(|(module, file)| {
            let app = open_built(&[&format!("{build}/park"), &library]);
            let image = app.binaries.iter().position(|binary| binary.origin.name.starts_with(file)).unwrap();
            let answers = support::fixture(&format!("dispatch/built/{build}/{module}.tsv"));
            let tables = tables(&app, image);
            let witness_tables =
                support::analyze(&app, async |it| witness_tables(it.with_image(image)).await.collect());
            assert_eq!(app.binaries[image].problems(), [""; 0]);
            Self { app, image, tables, witness_tables, answers: std::fs::read_to_string(answers).unwrap() }
        })
    }

    /// The last two fields of the answers of one kind, by table.
    fn answers(&self, kind: &str) -> BTreeMap<&str, Vec<(&str, &str)>> {
        let mut tables = BTreeMap::<_, Vec<_>>::new();
        for fields in self.answers.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
            if fields[0] == kind {
                tables.entry(fields[1]).or_default().push((fields[2], fields[3]));
            }
        }
        tables
    }

    /// The IR's word at an offset of the table with that symbol, without the suffix of an async pointer.
    fn word(&self, table: &str, offset: u64) -> Option<&str> {
        let words = self.answers("word").remove(table)?;
        let (_, symbol) = words.into_iter().find(|(at, _)| *at == offset.to_string())?;
        Some(symbol.trim_end_matches("Tu"))
    }

    fn symbol_at(&self, address: Address) -> &str {
        self.app.binaries[self.image].names.first_at(address).unwrap().trim_start_matches('_')
    }
}

fn bare(symbol: &Option<String>) -> &str {
    symbol.as_deref().map_or("-", |symbol| symbol.trim_start_matches('_'))
}

fn class<'t>(tables: &'t Summary, name: &str) -> &'t ClassSummary {
    tables.classes.iter().find(|class| class.name == name).unwrap()
}

#[test]
fn vtables_equal_the_sil() {
    for build in UNOPTIMIZED {
        for module in Module::both_of(build) {
            let listed = module.answers("vtable");
            assert_eq!(listed.len(), module.tables.classes.len());
            for class in &module.tables.classes {
                let mut slots: Vec<_> =
                    class.vtable.iter().map(|slot| (bare(&slot.symbol), slot.origin.label())).collect();
                // SIL leaves out what a class inherits from a resilient module.
                slots.retain(|(symbol, _)| !(class.resilient_superclass && symbol.starts_with("$s3Zoo")));
                assert_eq!(slots, listed[class.name.split_once('.').unwrap().1], "{build} {}", class.name);
            }
        }
    }
}

#[test]
fn slots_are_where_the_ir_puts_them() {
    let (mut compared, mut dead) = (0, 0);
    for module in UNOPTIMIZED.into_iter().chain([OPTIMIZED]).flat_map(Module::both_of) {
        for class in
            module.tables.classes.iter().filter(|class| !class.generic && !class.resilient_superclass)
        {
            let metadata = module.symbol_at(class.descriptor).strip_suffix("Mn").unwrap().to_owned() + "Mf";
            for slot in &class.vtable {
                let word = module.word(&metadata, slot.offset.unwrap()).unwrap();
                if slot.dead {
                    assert!(word.starts_with("swift_deleted"), "{} has {word}", class.name);
                } else {
                    assert_eq!(bare(&slot.symbol), word, "{}", class.name);
                }
                (compared, dead) = (compared + 1, dead + u32::from(slot.dead));
            }
        }
    }
    assert!(compared > 300 && dead > 10, "{compared} slots, {dead} dead");
}

#[test]
fn witness_tables_equal_the_sil_and_the_ir() {
    let mut words = 0;
    for build in UNOPTIMIZED {
        for module in Module::both_of(build) {
            let listed = module.answers("witness");
            assert_eq!(listed.len(), module.witness_tables.len());
            for table in &module.witness_tables {
                let [ty, protocol] =
                    [&table.type_name, &table.protocol].map(|name| name.split_once('.').unwrap().1);
                let title = format!("{ty}: {protocol}")
                    .replace("Pair:", "<Element where Element : Shown> Pair<Element>:");
                let (conditions, expected): (Vec<_>, Vec<_>) = listed[title.as_str()]
                    .iter()
                    .copied()
                    .partition(|(kind, _)| *kind == "conditional_conformance");
                let entries = table.entries.iter().map(|entry| match entry.kind.as_deref().unwrap() {
                    "base protocol" => ("base_protocol", "-"),
                    "associated conformance" => ("associated_type_protocol", "-"),
                    "associated type" => ("associated_type", "-"),
                    _ => ("method", bare(&entry.symbol)),
                });
                assert_eq!(entries.collect::<Vec<_>>(), expected, "{build} {title}");
                assert_eq!(table.conditions.len(), conditions.len());

                for entry in
                    table.entries.iter().filter(|entry| table.form != "resilient" && entry.symbol.is_some())
                {
                    let word = module.word(module.symbol_at(table.address.unwrap()), entry.offset.unwrap());
                    assert_eq!(word, Some(bare(&entry.symbol)), "{build} {title}");
                    words += 1;
                }
            }
        }
    }
    assert!(words > 60, "{words} words");
}

#[test]
fn requirements_have_their_names_from_source() {
    for build in UNOPTIMIZED {
        let [park, _] = Module::both_of(build);
        let fed = park.witness_tables.iter().find(|table| table.protocol == "Zoo.Fed").unwrap();
        let names: Vec<_> = fed.entries.iter().map(|entry| entry.requirement.as_deref().unwrap()).collect();
        assert_eq!(
            names,
            ["Named", "Food: Named", "Food", "init(grams:)", "eat(_:)", "digest()", "portion()", "meals()"]
        );
        assert_eq!(fed.entries[2].name.as_deref(), Some("Seed"));
        assert_eq!(fed.entries[5].kind.as_deref(), Some("async method"));
        assert_eq!(fed.form == "resilient", build.ends_with("evolution"));
    }
}

#[test]
fn a_resilient_superclass_leaves_offsets_to_the_runtime() {
    let alone = tables(&open_built(&["macho-evolution/park"]), 0);
    let parrot = class(&alone, "Park.Parrot");
    assert!(!parrot.complete && parrot.vtable.iter().all(|slot| slot.offset.is_none()));
    // One field offset comes ahead of the class's own four slots.
    let own: Vec<_> = parrot.vtable.iter().filter_map(|slot| slot.relative_offset).collect();
    assert_eq!(own, [8, 16, 24, 32]);
}

#[test]
fn a_missing_fragile_superclass_is_read_from_the_metadata() {
    for build in ["macho", "elf"] {
        let ([whole, _], alone) =
            (Module::both_of(build), tables(&open_built(&[&format!("{build}/park")]), 0));
        for name in ["Park.Parrot", "Park.Macaw", "Park.Aviary"] {
            let [found, expected] = [&alone, &whole.tables].map(|tables| {
                class(tables, name)
                    .vtable
                    .iter()
                    .map(|slot| (slot.offset, &slot.symbol, slot.origin))
                    .collect::<Vec<_>>()
            });
            assert_eq!(found, expected, "{build} {name}");
        }
    }
}

#[test]
fn stripping_keeps_each_slots_kind_and_address() {
    let [stripped, named] = ["park-stripped", "macho/park"].map(|path| tables(&open_built(&[path]), 0));
    let [found, expected] = [&stripped, &named].map(|tables| {
        let slots = tables.classes.iter().flat_map(|class| &class.vtable);
        slots.map(|slot| (slot.offset, &slot.kind, slot.address, slot.origin)).collect::<Vec<_>>()
    });
    assert_eq!(found, expected);
    assert!(
        class(&stripped, "Park.Keeper")
            .vtable
            .iter()
            .all(|slot| slot.name.is_none() && slot.address.is_some())
    );
}

#[test]
fn both_kinds_of_method_list_say_what_the_source_says() {
    for file in ["views-relative", "views-absolute"] {
        let tables = tables(&open_built(&[file]), 0);
        let button = tables.objc_classes.iter().find(|class| class.name == "Button").unwrap();
        let selectors = [&button.methods, &button.class_methods]
            .map(|methods| methods.iter().map(|method| method.selector.as_str()).collect::<Vec<_>>());
        assert_eq!(selectors, [vec!["layout", "tap:"], vec!["limit"]]);
        let ivars: Vec<_> =
            button.ivars.iter().map(|ivar| (ivar.name.as_str(), ivar.offset, ivar.size)).collect();
        assert_eq!(ivars, [("_state", Some(24), 1), ("_taps", Some(32), 8)]);
        assert_eq!((button.superclass.as_deref(), &button.protocols[0][..]), (Some("View"), "Tappable"));
        let categories: Vec<_> =
            tables.objc_categories.iter().map(|category| (&*category.class, &*category.name)).collect();
        assert_eq!(categories, [("View", "Debug"), ("NSObject", "Extra")]);
        assert_eq!(tables.objc_protocols[0].required, ["-tap:", "+limit"]);
        assert_eq!(tables.objc_protocols[0].optional, ["-hold"]);
    }
}
