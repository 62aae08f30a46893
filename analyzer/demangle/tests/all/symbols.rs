//! The questions that analyses ask of a symbol. The symbols are those of `fixtures/mangling/Names.swift`.

use swiftscope_demangle::{
    AccessorKind, Node, ParameterConvention, PartialKind, RequirementKind, Role, SpecializationKind, Style,
    Symbol, Tree,
};

const FIXTURE: &str = include_str!("../../../../fixtures/mangling/built/symbols.tsv");

/// The one symbol whose simplified name this is.
fn named(name: &str) -> Tree {
    let symbols = FIXTURE.lines().map(|line| Tree::symbol(line.split('\t').next().unwrap()).unwrap());
    let mut found: Vec<Tree> = symbols.filter(|tree| text(tree.root()) == name).collect();
    assert_eq!(found.len(), 1, "symbols called {name}");
    found.remove(0)
}

fn text(node: Node<'_>) -> String {
    node.print(Style::Simplified)
}

#[test]
fn a_member_knows_its_module_and_type() {
    let tree = named("static Dog.legs.getter");
    let declaration = tree.root().declaration().unwrap();
    assert_eq!(tree.root().module(), Some("Names"));
    assert_eq!(tree.root().owner().unwrap().qualified_name(), "Names.Dog");
    assert_eq!((declaration.name(), declaration.accessor), (Some("legs"), Some(AccessorKind::Getter)));
    assert!(declaration.is_static && !declaration.in_extension());
    assert_eq!(text(declaration.ty().unwrap()), "Int");
}

#[test]
fn a_member_of_an_extension_belongs_to_the_extending_module() {
    let tree = named("static Range.<(_:_:)");
    assert_eq!(tree.root().module(), Some("Names"));
    assert_eq!(tree.root().owner().unwrap().qualified_name(), "Swift.Range");
    assert!(tree.root().declaration().unwrap().in_extension());

    let tree = named("Animal.eat(_:times:)");
    let requirement = tree.root().declaration().unwrap().extension_signature().unwrap().requirements[0];
    assert_eq!(requirement.kind, RequirementKind::SameType);
    assert_eq!(text(requirement.subject), "A.Food.Element");
}

#[test]
fn a_witness_thunk_has_a_conformance_and_a_requirement() {
    let tree = named("protocol witness for Animal.speak() in Dog: Animal");
    let Symbol::WitnessThunk { conformance, requirement } = tree.root().as_symbol() else { panic!() };
    assert_eq!(
        [conformance.ty, conformance.protocol, requirement].map(text),
        ["Dog", "Animal", "Animal.speak()"]
    );
    assert_eq!(text(tree.root().owner().unwrap()), "Dog");
}

#[test]
fn a_retroactive_conformance_belongs_to_the_module_that_declares_it() {
    let tree = named("protocol conformance descriptor for Range<A>: Comparable");
    assert_eq!(tree.root().module(), Some("Names"));
    assert!(tree.root().has_role(Role::ConformanceDescriptor));
}

#[test]
fn a_piece_of_an_async_function_has_a_parent() {
    let tree = Tree::symbol("$s5Names5fetch2idSayAA3DogVGSi_tYaKFTQ1_").unwrap();
    let Symbol::AsyncPartial { kind, index, parent } = tree.root().as_symbol() else { panic!() };
    assert_eq!((kind, index, text(parent).as_str()), (PartialKind::AwaitResume, 1, "fetch(id:)"));
    let traits = parent.declaration().unwrap().function().unwrap().traits;
    assert!(traits.is_async && traits.throws);
}

#[test]
fn the_parent_of_a_piece_keeps_its_number() {
    let tree = Tree::symbol("$s5Names3runyyYaFTA.12TQ0_").unwrap();
    let Symbol::AsyncPartial { parent, .. } = tree.root().as_symbol() else { panic!() };
    assert_eq!(
        parent.print(Style::Full),
        Tree::symbol("$s5Names3runyyYaFTA.12").unwrap().root().print(Style::Full)
    );
    assert!(parent.has_role(Role::PartialApplyForwarder));
}

#[test]
fn a_specialization_has_arguments_and_an_origin() {
    let tree = named("specialized largest(_:_:) for <Int>");
    let Symbol::Specialization { kind, arguments, origin } = tree.root().as_symbol() else { panic!() };
    assert_eq!((kind, text(origin).as_str()), (SpecializationKind::Generic, "largest(_:_:)"));
    assert_eq!(arguments.into_iter().map(text).collect::<Vec<_>>(), ["Int"]);

    let signature = tree.root().declaration().unwrap().signature().unwrap();
    assert_eq!(signature.parameter_counts, [1]);
    assert_eq!(text(signature.requirements[0].constraint.unwrap()), "Comparable");
}

#[test]
fn a_closure_has_a_parent() {
    let tree = named("closure #1 in Store.load(_:)");
    let closure = tree.root().declaration().unwrap();
    assert!(closure.is_closure() && closure.name().is_none());
    assert_eq!(text(closure.context), "Store.load(_:)");
    assert_eq!(text(tree.root().owner().unwrap()), "Store");
}

#[test]
fn parameters_have_labels_types_and_conventions() {
    use ParameterConvention::*;
    let tree = named("pass(_:b:c:rest:)");
    let parameters = tree.root().declaration().unwrap().function().unwrap().parameters;
    let found: Vec<_> =
        parameters.iter().map(|each| (each.label, text(each.ty), each.convention, each.variadic)).collect();
    // A convention is in the name only where it differs from the default, which `borrowing` does not.
    let expected = [
        (None, "Int".to_owned(), InOut, false),
        (Some("b"), "String".to_owned(), Default, false),
        (Some("c"), "Store".to_owned(), Consuming, false),
        (Some("rest"), "Int".to_owned(), Default, true),
    ];
    assert_eq!(found, expected);

    let tree = named("risky()");
    assert_eq!(text(tree.root().declaration().unwrap().function().unwrap().thrown.unwrap()), "Failure");
}
