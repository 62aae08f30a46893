//! One damaged record is one problem, and the rest is still read.

use crate::image::Address;
use crate::{App, DroppedFile};
use swiftscope_model::ListKind;

use super::{open_built, tables};
use crate::tests::support;

/// A Mach-O fixture, with the bytes at an address replaced. Its segments lie in the file as they do in memory.
fn patched(path: &str, address: Address, with: &[u8]) -> App {
    let offset = address.since(open_built(&[path]).binaries[0].image.base).unwrap() as usize;
    let mut bytes = std::fs::read(support::fixture(&format!("dispatch/built/{path}"))).unwrap();
    bytes[offset..offset + with.len()].copy_from_slice(with);
    support::open_files(vec![DroppedFile { path: "damaged".into(), bytes: bytes.into() }])
}

fn symbol(app: &App, name: &str) -> Address {
    app.binaries[0].names.iter().find(|symbol| symbol.name == name).unwrap().address
}

/// The problems after listing and naming everything.
fn problems(app: &App) -> Vec<String> {
    support::list(app, ListKind::Dispatch, "");
    tables(app, 0);
    app.binaries[0].problems()
}

#[test]
fn a_class_that_inherits_from_itself_is_a_problem() {
    let sound = open_built(&["macho/park"]);
    // `Vet` gets the superclass of `Surgeon`, which is `Vet`.
    let [vet, surgeon] = ["_$s4Park3VetCMn", "_$s4Park7SurgeonCMn"].map(|name| symbol(&sound, name) + 20);
    let name = sound.binaries[0].image.at(surgeon).unwrap().required_relative().unwrap();
    let app = patched("macho/park", vet, &(name.0.wrapping_sub(vet.0) as u32).to_le_bytes());
    let problems = problems(&app);
    assert!(problems.len() == 2 && problems.iter().all(|problem| problem.contains("cycle")), "{problems:?}");
    assert_eq!(tables(&app, 0).classes.len(), tables(&sound, 0).classes.len() - 2);
}

#[test]
fn an_objc_class_that_inherits_from_itself_is_a_problem() {
    let toggle = symbol(&open_built(&["views-absolute"]), "_OBJC_CLASS_$_Toggle");
    let problems = problems(&patched("views-absolute", toggle + 8, &toggle.0.to_le_bytes()));
    assert_eq!(problems, [format!("the Objective-C class at {toggle}: its superclasses form a cycle")]);
}

#[test]
fn an_absurd_count_costs_its_record() {
    let counts = [
        ("macho/park", "_$s4Park4GateCMn", 48),
        ("macho/park", "_$s4Park7StarredMp", 16),
        ("views-absolute", "__OBJC_$_INSTANCE_METHODS_Toggle", 4),
        ("views-absolute", "__OBJC_$_INSTANCE_VARIABLES_Button", 4),
    ];
    for (path, record, offset) in counts {
        let sound = open_built(&[path]);
        let app = patched(path, symbol(&sound, record) + offset, &[0xff; 4]);
        // A protocol takes its one conformance with it.
        assert_eq!(problems(&app).len(), if record.ends_with("Mp") { 2 } else { 1 }, "{record}");
        assert_eq!(tables(&app, 0).objc_classes.len(), tables(&sound, 0).objc_classes.len());
    }
}
