//! The peer that `scripts/bench` measures: darwinscope reads a Mach-O and walks its Swift records.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("usage: darwinscope_walk BINARY")?)?;
    let binary = darwinscope::MachoBinary::parse(&bytes)?;
    let swift = binary.swift().ok_or("the binary has no Swift metadata")?;
    let (conformances, types) = (swift.conformances().count(), swift.types().count());
    println!("{conformances} conformances, {types} types, {} protocols", swift.protocols().count());
    Ok(())
}
