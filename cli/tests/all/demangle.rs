//! `swiftscope demangle`

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::support;

fn start(arguments: &[&str]) -> Child {
    support::command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

fn filter(arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut child = start(arguments);
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

#[test]
fn changes_only_the_symbols_of_its_input() {
    let input = b"0x10 T _$s4Shop3runyyF + 4\r\n\xff _main $s9Broken\n\n$sSiN";
    let expected = b"0x10 T Shop.run() -> () + 4\r\n\xff _main $s9Broken\n\ntype metadata for Swift.Int";
    assert_eq!(filter(&["demangle"], input), expected);
}

#[test]
fn simplifies_on_request() {
    assert_eq!(filter(&["demangle", "--simplified"], b"$s4Shop3DogV5speakSSyF\n"), b"Dog.speak()\n");
}

#[test]
fn takes_symbols_as_arguments() {
    assert_eq!(support::stdout(&["demangle", "$sSiN", "_main"]), "type metadata for Swift.Int\n_main\n");
}

#[test]
fn answers_a_line_before_the_input_ends() {
    let mut child = start(&["demangle"]);
    child.stdin.as_mut().unwrap().write_all(b"$sSiN\n").unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(line, "type metadata for Swift.Int");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_name_cannot_spell_a_control_character() {
    // Punycode for U+0080.
    assert_eq!(support::stdout(&["demangle", "$s4Shop001aVN"]), "type metadata for Shop.\u{fffd}\n");
}
