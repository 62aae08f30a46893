//! Names to trees.
//!
//! A mangled name is a program for a stack machine: each operator pops its operands and pushes a node. So
//! the parser is one loop, and each file here reads one family of operators.

mod autodiff;
mod conformance;
mod cursor;
mod declaration;
mod derived;
mod function;
mod generics;
mod identifier;
mod lowered;
mod objc;
mod punycode;
mod signature;
mod specialization;
mod stack;
mod substitution;
mod symbolic;
mod types;

use std::ops::Range;

use cursor::Cursor;
use stack::Item;

use crate::tree::Id;
use crate::{DeclarationKind, Error, Kind, Modifier, NominalKind, Reference, Resolved, Tree};

type Result<T> = std::result::Result<T, Error>;
type Resolver<'r> = &'r mut dyn FnMut(Reference) -> Resolved;

/// The longest name, counting each repeat, and the names inside it each time that they are read.
const MAX_INPUT: usize = 1 << 20;
/// How deep names can be quoted within names.
const MAX_NESTING: u8 = 8;
/// The entry point of an async program, which has no prefix but takes the usual suffixes.
const ASYNC_MAIN: &str = "async_Main";

/// What follows the prefix of a Swift name.
pub(crate) enum Body<'s> {
    Stable(&'s str),
    AsyncMain(&'s str),
    ObjC(&'s str),
}

pub(crate) fn split_prefix(symbol: &str) -> Option<Body<'_>> {
    // Mach-O puts an underscore before every name.
    let bare = symbol.strip_prefix('_').unwrap_or(symbol);
    let stable = ["$s", "$S", "$e", "@__swiftmacro_"].iter().find_map(|prefix| bare.strip_prefix(prefix));
    stable
        .map(Body::Stable)
        .or_else(|| bare.strip_prefix(ASYNC_MAIN).map(Body::AsyncMain))
        .or_else(|| symbol.strip_prefix("_Tt").or(bare.strip_prefix("_Tt")).map(Body::ObjC))
}

pub(crate) fn symbol(symbol: &str) -> Result<Tree> {
    let body = split_prefix(symbol).ok_or(Error::NotSwift)?;
    let mut tree = Tree::for_input(symbol.len());
    let mut budget = MAX_INPUT;
    tree.root = read_body(body, &mut tree, &mut budget, 0)?;
    Ok(tree)
}

pub(crate) fn type_name(bytes: &[u8], resolver: Resolver<'_>) -> Result<Tree> {
    let mut tree = Tree::for_input(bytes.len());
    let mut budget = MAX_INPUT;
    let mut parser = Parser::new(bytes, &mut tree, &mut budget, 0)?;
    // Records name a protocol with the prefix of a symbol.
    if bytes.starts_with(b"$s") {
        parser.input.take(2)?;
    }
    while let Some(byte) = parser.input.peek() {
        match byte {
            0x01..=0x1f => parser.symbolic_reference(resolver)?,
            0xff => drop(parser.input.byte()),
            _ => parser.operator()?,
        }
    }
    tree.root = match parser.stack[..] {
        // The symbols on names put a generic signature first.
        [Item::Node(signature), Item::Node(ty)] if parser.kind(signature) == Kind::Signature => ty,
        _ => parser.finish()?,
    };
    Ok(tree)
}

fn read_body(body: Body<'_>, tree: &mut Tree, budget: &mut usize, nesting: u8) -> Result<Id> {
    let (Body::Stable(text) | Body::AsyncMain(text) | Body::ObjC(text)) = body;
    let mut parser = Parser::new(text.as_bytes(), tree, budget, nesting)?;
    match body {
        Body::ObjC(_) => return parser.objc_name(),
        Body::AsyncMain(_) => {
            let main = parser.tree.add_text(Kind::Literal, ASYNC_MAIN)?;
            parser.push(main);
        }
        Body::Stable(_) => {}
    }
    let root = parser.operators_before_suffix()?;
    parser.with_suffix(root)
}

struct Parser<'a> {
    input: Cursor<'a>,
    tree: &'a mut Tree,
    stack: Vec<Item>,
    substitutions: Vec<Id>,
    /// The words that later identifiers can repeat, as ranges of the input.
    words: Vec<Range<usize>>,
    /// The identifiers that are split into more of them only if one is repeated, each with its position.
    unsplit: Vec<(&'a str, usize)>,
    /// How much more input may be read.
    budget: &'a mut usize,
    nesting: u8,
}

impl<'a> Parser<'a> {
    fn new(input: &'a [u8], tree: &'a mut Tree, budget: &'a mut usize, nesting: u8) -> Result<Self> {
        *budget =
            budget.checked_sub(input.len()).filter(|_| nesting <= MAX_NESTING).ok_or(Error::TooComplex)?;
        Ok(Parser {
            input: Cursor::new(input),
            tree,
            stack: Vec::with_capacity(16),
            substitutions: Vec::with_capacity(32),
            words: Vec::new(),
            unsplit: Vec::with_capacity(16),
            budget,
            nesting,
        })
    }

    /// Reads a whole symbol that this one quotes or refers to.
    fn nested_symbol(&mut self, symbol: &str) -> Result<Id> {
        read_body(split_prefix(symbol).ok_or(Error::NotSwift)?, self.tree, self.budget, self.nesting + 1)
    }

    /// The one node that a whole name leaves on the stack.
    fn finish(&mut self) -> Result<Id> {
        match self.stack[..] {
            [Item::Node(root)] => Ok(root),
            _ => self.input.fail(),
        }
    }

    fn operators_before_suffix(&mut self) -> Result<Id> {
        while self.input.peek().is_some_and(|byte| byte != b'.') {
            self.operator()?;
        }
        self.finish()
    }

    fn with_suffix(&mut self, root: Id) -> Result<Id> {
        if self.input.peek().is_none() {
            return Ok(root);
        }
        let start = self.input.position;
        let suffix = self.input.rest()?;
        let suffix = self.literal(suffix)?;
        self.input.position = start;
        let symbol = self.operators_after_number(root).unwrap_or(root);
        self.tree.add(Kind::Suffixed, &[symbol, suffix])
    }

    /// LLVM numbers functions of the same name, and the pieces of an async one are then named after that.
    fn operators_after_number(&mut self, root: Id) -> Result<Id> {
        let start = self.input.position;
        self.input.expect(b'.')?;
        self.input.natural()?;
        if self.input.peek() != Some(b'T') {
            return self.input.fail();
        }
        let number = self.literal(self.input.text(start..self.input.position)?)?;
        self.stack = vec![Item::Node(self.tree.add(Kind::Suffixed, &[root, number])?)];
        self.operators_before_suffix()
    }

    /// Reads one operator and applies it to the stack.
    fn operator(&mut self) -> Result<()> {
        if self.input.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            let identifier = self.identifier()?;
            self.push_substitutable(identifier);
            return Ok(());
        }
        let node = match self.input.byte()? {
            b'A' => return self.substitution(),
            b'S' => return self.standard_substitution(),
            b'Y' => return self.annotation(),
            b'y' => return self.mark(Item::EmptyList),
            b'_' => return self.mark(Item::FirstElement),
            b'd' => return self.mark(Item::Variadic),
            b'K' => return self.mark(Item::Throws(Id::ABSENT)),
            b's' => self.tree.add_text(Kind::Module, "Swift")?,
            b'L' => self.discriminated_name()?,
            b'o' => self.operator_name()?,
            b'C' => self.nominal(NominalKind::Class)?,
            b'V' => self.nominal(NominalKind::Struct)?,
            b'O' => self.nominal(NominalKind::Enum)?,
            b'P' => self.nominal(NominalKind::Protocol)?,
            b'a' => self.nominal(NominalKind::Alias)?,
            b'G' => self.bound_generic()?,
            b'B' => self.builtin()?,
            b'X' => self.special_type()?,
            b'Q' => self.dependent_type()?,
            b't' => self.tuple()?,
            b'p' => self.existential(Id::ABSENT, false)?,
            b'c' => self.escaping_function_type()?,
            b'I' => self.lowered_function()?,
            b'm' => self.wrap_type(Kind::Metatype(None))?,
            b'z' => self.wrap_type(Kind::Modified(Modifier::InOut))?,
            b'h' => self.wrap_type(Kind::Modified(Modifier::Shared))?,
            b'n' => self.wrap_type(Kind::Modified(Modifier::Owned))?,
            b'$' => self.integer_type()?,
            b'x' => self.tree.add(Kind::GenericParameter(0, 0), &[])?,
            b'q' => self.generic_parameter()?,
            b'u' => self.generic_type()?,
            b'R' => self.requirement()?,
            b'l' => self.signature(vec![1])?,
            b'r' => self.counted_signature()?,
            b'g' => self.retroactive_conformance()?,
            b'H' => self.conformance_path_or_record()?,
            b'E' => self.extension()?,
            b'F' => self.function()?,
            b'f' => self.special_declaration()?,
            b'v' => self.storage(DeclarationKind::Variable)?,
            b'i' => self.storage(DeclarationKind::Subscript)?,
            b'Z' => self.static_declaration()?,
            b'D' => self.debugger_type()?,
            b'w' => self.value_witness()?,
            b'T' => self.thunk()?,
            b'W' => self.witness()?,
            b'M' | b'N' => self.derived(1)?,
            _ => return self.input.fail(),
        };
        self.push(node);
        Ok(())
    }
}
