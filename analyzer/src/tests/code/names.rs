//! Recovered names and modules, against the symbols that were stripped.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use object::LittleEndian;
use object::elf::{FileHeader64, SHT_SYMTAB};
use object::macho::MachHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use object::read::macho::MachHeader;
use swiftscope_demangle::{Node, Symbol, Tree};
use swiftscope_model::ListKind;

use super::{built, summaries};
use crate::analysis::functions::{self, FunctionName, Summary};
use crate::swift::context::{self, without_module};
use crate::tests::support::{self, analyze, corpus, dropped, list, open_files};
use crate::{App, Binary, DroppedFile};

/// A thin binary with an empty symbol table. An ELF keeps the symbols that it exports.
fn stripped(path: &Path) -> App {
    let mut bytes = std::fs::read(path).unwrap();
    let offset_of = |field: *const u8, file: &[u8]| field.addr() - file.as_ptr().addr();
    let field = match FileHeader64::<LittleEndian>::parse(&*bytes) {
        Ok(elf) => {
            let mut sections = elf.section_headers(LittleEndian, &*bytes).unwrap().iter();
            &raw const sections.find(|section| section.sh_type(LittleEndian) == SHT_SYMTAB).unwrap().sh_type
        }
        .cast(),
        Err(_) => {
            let header = MachHeader64::<LittleEndian>::parse(&*bytes, 0).unwrap();
            let mut commands = header.load_commands(LittleEndian, &*bytes, 0).unwrap();
            &raw const commands.find_map(|command| command.unwrap().symtab().unwrap()).unwrap().nsyms
        }
        .cast(),
    };
    let offset = offset_of(field, &bytes);
    bytes[offset..offset + 4].fill(0);
    support::open_files(vec![DroppedFile { path: "stripped".into(), bytes: bytes.into() }])
}

/// How many bytes of code something is said of, and of how many rightly.
#[derive(Debug, Default)]
struct Share {
    said: u64,
    right: u64,
}

/// What is recovered of the functions whose symbols put them in a module that has types in the image.
#[derive(Debug, Default)]
struct Score {
    own: u64,
    module: Share,
    /// The same, without specializations, which a module makes of another's generic functions too.
    unspecialized: Share,
    owner: Share,
    /// Of the declarations that get a name of their own.
    name: Share,
}

impl Share {
    fn add(&mut self, bytes: u64, said: Option<&str>, is_right: impl Fn(&str) -> bool) {
        self.said += said.map_or(0, |_| bytes);
        self.right += said.filter(|said| is_right(said)).map_or(0, |_| bytes);
    }
}

impl Score {
    fn of(whole: &App, bare: &App) -> Self {
        let recovered: Vec<_> = analyze(bare, async |subject| {
            let bounds = &functions::functions(subject).await.bounds;
            let of = |index| {
                let name = FunctionName::at(subject, bounds.range(index).start);
                let owner = name.recovered().and_then(|it| it.owner.clone());
                name.symbol
                    .is_none()
                    .then(|| (bounds.range(index), name.module().map(String::from), owner, name.name()))
            };
            (0..bounds.len()).filter_map(of).collect()
        });
        let Binary { image, names, .. } = &whole.binaries[0];
        let module = |descriptor| context::module_of(image, descriptor).unwrap();
        let mut own: BTreeSet<_> =
            whole.binaries[0].type_descriptors().into_iter().filter_map(module).collect();
        own.remove(context::C_MODULE);

        let mut score = Self::default();
        for (range, module, owner, name) in recovered {
            // The linker folds functions, and each of their names is right.
            let trees: Vec<_> = names.at(range.start).filter_map(|it| Tree::symbol(it.name).ok()).collect();
            let roots = || trees.iter().map(Tree::root);
            if !roots().any(|root| root.module().is_some_and(|module| own.contains(module))) {
                continue;
            }
            let bytes = range.end.0 - range.start.0;
            let is_module = |said: &str| roots().any(|root| root.module() == Some(said));
            score.own += bytes;
            score.module.add(bytes, module.as_deref(), is_module);
            if !roots()
                .flat_map(Node::layers)
                .any(|it| matches!(it.as_symbol(), Symbol::Specialization { .. }))
            {
                score.unspecialized.add(bytes, module.as_deref(), is_module);
            }
            let is_owner = |said: &str| {
                roots().filter_map(Node::owner).any(|it| without_module(&it.qualified_name()) == said)
            };
            score.owner.add(bytes, owner.as_deref(), is_owner);
            let declared: Vec<_> = roots().filter_map(|root| root.declaration()?.name()).collect();
            let name =
                name.filter(|name| !declared.is_empty() && !name.contains(", at 0x") && !name.ends_with(']'));
            score.name.add(bytes, name.as_deref(), |said| declared.iter().any(|it| said.contains(it)));
        }
        score
    }

    /// In the order of the columns in `docs/functions.md`.
    fn percents(&self) -> [f64; 7] {
        let Self { own, module, unspecialized, owner, name } = self;
        [
            (module.said, *own),
            (module.right, module.said),
            (unspecialized.right, unspecialized.said),
            (owner.said, *own),
            (owner.right, owner.said),
            (name.said, *own),
            (name.right, name.said),
        ]
        .map(|(part, whole)| 100.0 * part as f64 / whole as f64)
    }
}

#[test]
fn real_code_gets_its_modules_and_types_back() {
    for (id, floors) in [
        ("swiftlint-macos", [99, 97, 98, 30, 94, 4, 93]),
        ("swiftlint-linux", [99, 97, 98, 30, 94, 3, 97]),
        ("xcodegen", [99, 99, 99, 36, 99, 6, 90]),
        ("expo-core", [99, 99, 99, 41, 97, 7, 99]),
    ] {
        let dsym = (id == "expo-core").then(|| dropped(&corpus("expo-core-dsym")));
        let whole = open_files(dropped(&corpus(id)).into_iter().chain(dsym.into_iter().flatten()).collect());
        let percents = Score::of(&whole, &stripped(&corpus(id))).percents();
        println!("{id}: {percents:.1?}");
        assert!(
            percents.iter().zip(floors).all(|(percent, floor)| *percent >= floor.into()),
            "{id}: {percents:.1?}"
        );
    }
}

/// What each function of the stripped twin is called, by the name that it had.
fn recovered_by_name(build: &str) -> BTreeMap<String, Summary> {
    let both = summaries(&built(build)).into_iter().zip(summaries(&built(&format!("{build}-stripped"))));
    both.filter_map(|(whole, bare)| Some((whole.name?, bare))).collect()
}

#[test]
fn stripped_functions_are_named_after_what_points_at_them() {
    let functions = recovered_by_name("names");
    for (was, is) in [
        ("type metadata accessor for Greeting", "type metadata accessor for Greeting"),
        ("specialized Greeting.description.getter", "Greeting.description.getter"),
        (
            "partial apply for closure #1 in Greeting.description.getter",
            "closure in Greeting.description.getter, at @",
        ),
        ("Greeting.padded(_:)", "function in Greeting, at @"),
        ("Clerk.serve(_:)", "async method of Clerk, at @"),
        ("Clerk.serve(_:), resume 1", "async part of async method of Clerk, at @"),
        ("Clerk.__deallocating_deinit", "Clerk.__deallocating_deinit"),
    ] {
        let function = &functions[was];
        assert_eq!(function.name, Some(is.replace('@', &function.address.to_string())), "{was}");
        assert_eq!(
            (function.module.as_deref(), &function.symbol, function.recovered),
            (Some("Names"), &None, true)
        );
    }
}

#[test]
fn a_function_between_anchors_that_disagree_gets_no_module() {
    let functions = recovered_by_name("names");
    assert_eq!(functions["Node.__deallocating_deinit"].module.as_deref(), Some("Helpers"));
    assert_eq!(functions["alone(_:)"].module, None);
}

#[test]
fn overloads_are_told_apart_by_their_types() {
    let mut titles: Vec<_> = list(&built("names"), ListKind::Functions, "Visitor.")
        .rows
        .into_iter()
        .map(|row| row.title)
        .collect();
    titles.sort();
    assert_eq!(
        titles,
        [
            "Visitor.leave(_:)",
            "Visitor.make() -> Bool",
            "Visitor.make() -> Int",
            "Visitor.visit(_: Int)",
            "Visitor.visit(_: String)"
        ]
    );
}
