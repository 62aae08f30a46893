//! The `swiftscope` command.

fn main() {}
