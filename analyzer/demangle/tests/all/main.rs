//! The demangler against `swift-demangle`, as one executable.

mod hostile;
mod printing;
mod symbols;
mod types;
