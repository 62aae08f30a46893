//! Typed views of nodes, so that callers need not know the order of children.

mod declaration;
mod function;
mod signature;
mod symbol;
mod types;

pub use declaration::Declaration;
pub use function::{Function, Parameter, ParameterConvention, SilFunction, SilValue};
pub use signature::{Requirement, Signature};
pub use symbol::{Conformance, Symbol};
pub use types::{BoxField, Existential, Nominal, TupleElement, Type};
