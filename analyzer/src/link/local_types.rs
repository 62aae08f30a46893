//! The names of types that are declared in a function, which their descriptors leave out.

use swiftscope_demangle::Tree;

use crate::image::{Address, Pointer};
use crate::swift::conformance::TypeReference;
use crate::swift::context::{self, ContextKind};
use crate::{Binary, Result};

impl Binary {
    /// The qualified name of a type of this image. Where it has a symbol, a local type is named after its
    /// function: `Shop.checkout().Line`.
    pub fn type_name(&self, descriptor: Address) -> Result<String> {
        let chain = context::ancestry(&self.image, descriptor)?;
        let may_be_local = chain.iter().any(|context| context.kind == ContextKind::Anonymous);
        let local = may_be_local.then(|| self.local_name(descriptor)).flatten();
        local.map_or_else(|| context::name_of_chain(&self.image, &chain), Ok)
    }

    /// The same for a reference to a type of any image; none if it is null.
    pub fn name_of_type(&self, reference: TypeReference<'_>) -> Result<Option<String>> {
        match reference {
            TypeReference::Descriptor(Pointer::Local(descriptor)) => self.type_name(descriptor).map(Some),
            other => other.name(&self.image),
        }
    }

    fn local_name(&self, descriptor: Address) -> Option<String> {
        let symbol = self.names.at(descriptor).find(|symbol| symbol.name.ends_with("Mn"))?;
        let tree = Tree::symbol(symbol.name).ok()?;
        let ty = tree.root().layers().last()?;
        ty.is_local().then(|| ty.qualified_name())
    }
}
