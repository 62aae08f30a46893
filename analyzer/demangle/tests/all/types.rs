//! Type names as metadata holds them, symbolic references included.

use swiftscope_demangle::{
    FunctionConvention, MetatypeRepresentation, Node, NominalKind, Ownership, Reference, Resolved, Scope,
    Style, Tree, Type, mangled_name_len,
};

/// Answers by offset, and gives the offset as the token.
fn resolve(reference: Reference) -> Resolved {
    let module = || Scope::Module("Shop".into());
    let structure = |name: &str| Scope::Nominal(NominalKind::Struct, name.into());
    let scopes = match reference.offset {
        1 => vec![module(), structure("Cart")],
        2 => vec![module(), structure("Outer"), Scope::Anonymous, structure("Inner")],
        3 => vec![module(), Scope::Extension(parse(b"SayxG")), structure("Page")],
        4 => vec![module(), Scope::Nominal(NominalKind::Protocol, "Priced".into())],
        5 => vec![module(), Scope::Anonymous, Scope::Opaque],
        6 => return Resolved::Symbol("$s10Foundation3URLVMn".into()),
        7 => return Resolved::Symbol("_$s7SwiftUI4ViewPAAE6hiddenQryFQOMQ".into()),
        _ => return Resolved::Unresolved,
    };
    Resolved::Context { scopes, token: reference.offset as u64 }
}

fn parse(bytes: &[u8]) -> Tree {
    Tree::type_name(bytes, resolve).unwrap()
}

fn full(bytes: &[u8]) -> String {
    parse(bytes).root().print(Style::Full)
}

fn texts(nodes: &[Node<'_>]) -> Vec<String> {
    nodes.iter().map(|node| node.print(Style::Simplified)).collect()
}

#[test]
fn a_name_ends_at_the_first_nul_outside_a_reference() {
    assert_eq!(mangled_name_len(b"Si\0Sb\0"), Some(2));
    assert_eq!(mangled_name_len(b"\x01\0\0\0\0Sg\0"), Some(7));
    assert_eq!(mangled_name_len(b"\x18\0\0\0\0\0\0\0\0\0"), Some(9));
    assert_eq!(mangled_name_len(b"\x01\0\0"), None);
}

#[test]
fn the_resolver_learns_where_the_offset_is() {
    let mut seen = Vec::new();
    let resolver = |reference| {
        seen.push(reference);
        Resolved::Unresolved
    };
    Tree::type_name(b"Say\xff\x02\xfc\xff\xff\xffG", resolver).unwrap();
    assert_eq!(seen, [Reference { kind: 2, position: 5, offset: -4 }]);
}

#[test]
fn arguments_go_to_the_nesting_level_that_declares_them() {
    let tree = parse(b"\x01\x02\0\0\0ySi_SSG");
    assert_eq!(tree.root().print(Style::Full), "Shop.Outer<Swift.Int>.Inner<Swift.String>");
    let Type::Nominal(nominal) = tree.root().as_type() else { panic!() };
    assert_eq!((nominal.name.as_str(), nominal.token), ("Shop.Outer.Inner", Some(2)));
    assert_eq!(texts(&nominal.arguments), ["Int", "String"]);
}

#[test]
fn a_type_in_an_extension_takes_the_extended_types_arguments() {
    let tree = parse(b"\x01\x03\0\0\0ySi_G");
    assert_eq!(tree.root().print(Style::Simplified), "Array<Int>.Page");
    assert_eq!((tree.root().token(), tree.root().module()), (Some(3), Some("Shop")));
    assert_eq!(tree.root().qualified_name(), "Swift.Array.Page");
}

#[test]
fn references_to_types_count_as_substitutions_and_those_to_opaque_types_do_not() {
    assert_eq!(
        full(b"\x01\x01\0\0\0_\x02\x06\0\0\0ABAAt"),
        "(Shop.Cart, Foundation.URL, Foundation.URL, Shop.Cart)"
    );
    for opaque in [5, 7, 99] {
        let tree = parse(&[b"\x01", &[opaque][..], b"\0\0\0y\x01\x01\0\0\0Qo__AAt"].concat());
        let Type::Tuple(elements) = tree.root().as_type() else { panic!() };
        assert_eq!(elements[1].ty.token(), Some(1));
        let Type::Opaque { declaration, arguments, .. } = elements[0].ty.as_type() else { panic!() };
        assert_eq!(declaration.unwrap().token(), (opaque == 5).then_some(5));
        assert_eq!(texts(&arguments), ["Cart"]);
    }
}

#[test]
fn an_unresolved_reference_leaves_the_rest_readable() {
    assert_eq!(full(b"SDySS\x09\x63\0\0\0G"), "[Swift.String : (named at run time)]");
    assert!(matches!(parse(b"\x02\x63\0\0\0ySiG").root().as_type(), Type::Unresolved { kind: 2 }));
}

#[test]
fn a_record_names_a_protocol_with_a_prefix() {
    assert_eq!(full(b"$ss5ErrorP"), "Swift.Error");
}

#[test]
fn existentials_list_what_decides_their_layout() {
    let tree = parse(b"\x01\x04\0\0\0_SHXl");
    let Type::Existential(existential) = tree.root().as_type() else { panic!() };
    assert!(existential.any_object && existential.superclass.is_none());
    assert_eq!(texts(&existential.protocols), ["Priced", "Hashable"]);
    assert_eq!(existential.protocols[0].token(), Some(4));

    let tree = parse(b"SH_So8NSObjectCXc");
    let Type::Existential(existential) = tree.root().as_type() else { panic!() };
    assert_eq!(existential.superclass.unwrap().qualified_name(), "__C.NSObject");

    let tree = parse(b"Sl_pSi7ElementRts_XP");
    let Type::Existential(existential) = tree.root().as_type() else { panic!() };
    assert_eq!((existential.protocols.len(), existential.constraints.len()), (1, 1));
}

#[test]
fn captures_are_lowered_types() {
    let tree = parse(b"xz_Si_lXX");
    let Type::SilBox { fields, arguments } = tree.root().as_type() else { panic!() };
    assert!(
        fields[0].mutable && matches!(fields[0].ty.as_type(), Type::GenericParameter { depth: 0, index: 0 })
    );
    assert_eq!(texts(&arguments), ["Int"]);

    for (name, convention) in [
        (&b"SiSSIegyo_"[..], FunctionConvention::Swift),
        (b"SiSSIeyBya_", FunctionConvention::Block),
        (b"SiSSIetCyd_", FunctionConvention::C),
        (b"SiSSIetyo_", FunctionConvention::Thin),
    ] {
        let tree = parse(name);
        let Type::SilFunction(function) = tree.root().as_type() else { panic!() };
        assert_eq!(function.convention, convention);
        assert_eq!(texts(&[function.parameters[0].ty, function.results[0].ty]), ["Int", "String"]);
    }
}

#[test]
fn the_remaining_kinds_have_their_own_views() {
    use MetatypeRepresentation::*;
    assert!(matches!(parse(b"yXlSgXw").root().as_type(), Type::Reference { ownership: Ownership::Weak, .. }));
    assert!(matches!(parse(b"SiXMt").root().as_type(), Type::Metatype { representation: Some(Thin), .. }));
    assert!(matches!(
        parse(b"ypXmT").root().as_type(),
        Type::ExistentialMetatype { representation: Some(Thick), .. }
    ));
    assert!(matches!(parse(b"qd_0_").root().as_type(), Type::GenericParameter { depth: 1, index: 1 }));
    assert!(matches!(
        parse(b"7ElementSTQz").root().as_type(),
        Type::DependentMember { name: "Element", protocol: Some(_), .. }
    ));
    assert!(matches!(parse(b"Si_SSQP").root().as_type(), Type::Pack(elements) if elements.len() == 2));
    assert!(matches!(parse(b"$3_").root().as_type(), Type::Integer(4)));
}
