//! The arena that holds a parsed name, and the handle to one of its nodes.

use std::fmt;

use crate::{Error, Kind, Reference, Resolved, Style, parse, print};

/// Every recursive walk relies on this bound, which is checked as each node is made.
pub(crate) const MAX_DEPTH: u16 = 256;
const MAX_NODES: usize = 1 << 16;
const MAX_EDGES: usize = 1 << 18;
const MAX_TEXT: usize = 1 << 20;

/// A node's place in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id(u32);

impl Id {
    /// Fills the slot of an optional child, so that the others keep their positions.
    pub(crate) const ABSENT: Id = Id(0);
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    /// A range of `Tree::text` if the kind has text, else of `Tree::edges`.
    start: u32,
    end: u32,
    depth: u16,
}

/// A parsed name. It owns its text, so it can be cached.
///
/// A repeated part of a name is one shared node. Visiting every path can therefore take exponential time,
/// although no path is longer than 256 nodes.
#[derive(Clone)]
pub struct Tree {
    entries: Vec<Entry>,
    edges: Vec<Id>,
    text: String,
    /// Sorted by node.
    tokens: Vec<(Id, u64)>,
    pub(crate) root: Id,
}

impl Tree {
    /// Parses a symbol (`$s…`, `_$s…`, `$S…`, `$e…`, `@__swiftmacro_…`) or an Objective-C runtime name (`_Tt…`).
    pub fn symbol(symbol: &str) -> Result<Tree, Error> {
        parse::symbol(symbol)
    }

    /// Parses a type name from a binary's metadata: no terminator, usually no prefix, and perhaps symbolic references.
    pub fn type_name(bytes: &[u8], mut resolver: impl FnMut(Reference) -> Resolved) -> Result<Tree, Error> {
        parse::type_name(bytes, &mut resolver)
    }

    /// The node for the whole name.
    pub fn root(&self) -> Node<'_> {
        self.node(self.root)
    }

    /// An empty tree with room for a typical name of `length` bytes.
    pub(crate) fn for_input(length: usize) -> Tree {
        let room = length.min(512);
        let mut entries = Vec::with_capacity(room / 2 + 8);
        entries.push(Entry { kind: Kind::Absent, start: 0, end: 0, depth: 0 });
        let (edges, text) = (Vec::with_capacity(room), String::with_capacity(room * 2));
        Tree { entries, edges, text, tokens: Vec::new(), root: Id::ABSENT }
    }

    pub(crate) fn node(&self, id: Id) -> Node<'_> {
        Node { tree: self, id }
    }

    pub(crate) fn add(&mut self, kind: Kind, children: &[Id]) -> Result<Id, Error> {
        let depth = children.iter().map(|child| self.entries[child.0 as usize].depth).max().unwrap_or(0) + 1;
        if depth > MAX_DEPTH || self.edges.len() + children.len() > MAX_EDGES {
            return Err(Error::TooComplex);
        }
        let start = self.edges.len() as u32;
        self.edges.extend_from_slice(children);
        self.append(Entry { kind, start, end: self.edges.len() as u32, depth })
    }

    pub(crate) fn add_text(&mut self, kind: Kind, text: &str) -> Result<Id, Error> {
        debug_assert!(kind.has_text());
        if self.text.len() + text.len() > MAX_TEXT {
            return Err(Error::TooComplex);
        }
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.append(Entry { kind, start, end: self.text.len() as u32, depth: 1 })
    }

    /// A new node with the text or children of `id` and another kind.
    pub(crate) fn recast(&mut self, id: Id, kind: Kind) -> Result<Id, Error> {
        let entry = self.entries[id.0 as usize];
        debug_assert_eq!(entry.kind.has_text(), kind.has_text());
        self.append(Entry { kind, ..entry })
    }

    /// Marks `id`, which must be the newest node.
    pub(crate) fn set_token(&mut self, id: Id, token: u64) {
        self.tokens.push((id, token));
    }

    /// Copies in the tree that `node` belongs to, and returns the copy of `node`.
    pub(crate) fn graft(&mut self, node: Node<'_>) -> Result<Id, Error> {
        let base = self.entries.len() as u32 - 1;
        let moved = |id: Id| if id == Id::ABSENT { id } else { Id(id.0 + base) };
        for index in 1..=node.id.0 {
            let source = node.tree.node(Id(index));
            let copy = match source.text() {
                Some(text) => self.add_text(source.kind(), text)?,
                None => {
                    self.add(source.kind(), &source.edges().iter().copied().map(moved).collect::<Vec<_>>())?
                }
            };
            if let Some(token) = source.token() {
                self.set_token(copy, token);
            }
        }
        Ok(moved(node.id))
    }

    /// A copy of `id` with `arguments` for the outermost generic parameters.
    pub(crate) fn substitute(&mut self, id: Id, arguments: &[Id]) -> Result<Id, Error> {
        // Children come before their parents, so one pass copies each shared node once.
        let mut copies: Vec<Id> = Vec::with_capacity(id.0 as usize + 1);
        for node in (0..=id.0).map(Id) {
            let (kind, edges) = (self.node(node).kind(), self.node(node).edges());
            let children: Vec<_> = edges.iter().map(|child| copies[child.0 as usize]).collect();
            copies.push(match kind {
                Kind::GenericParameter(0, index) => arguments.get(index as usize).copied().unwrap_or(node),
                _ if children == edges => node,
                _ => self.add(kind, &children)?,
            });
        }
        Ok(copies[id.0 as usize])
    }

    fn append(&mut self, entry: Entry) -> Result<Id, Error> {
        if self.entries.len() >= MAX_NODES {
            return Err(Error::TooComplex);
        }
        self.entries.push(entry);
        Ok(Id(self.entries.len() as u32 - 1))
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(formatter)
    }
}

/// A handle to one node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    pub(crate) id: Id,
}

impl<'t> Node<'t> {
    /// What the node is. Each kind lists its children.
    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// The children, in order. A missing optional child is a node of [`Kind::Absent`].
    pub fn children(self) -> impl DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator + Clone + use<'t> {
        self.edges().iter().map(move |&id| self.tree.node(id))
    }

    /// The text of an identifier, module, operator or literal.
    pub fn text(self) -> Option<&'t str> {
        let entry = self.entry();
        entry.kind.has_text().then(|| &self.tree.text[entry.start as usize..entry.end as usize])
    }

    /// The token that the resolver gave for this type, protocol or opaque type declaration.
    pub fn token(self) -> Option<u64> {
        let id = if self.kind() == Kind::Bound { self.child(0).id } else { self.id };
        let index = self.tree.tokens.binary_search_by_key(&id.0, |(node, _)| node.0).ok()?;
        Some(self.tree.tokens[index].1)
    }

    /// A number that tells this node from the others of its tree, for memoizing a walk over shared nodes.
    pub fn index(self) -> usize {
        self.id.0 as usize
    }

    /// The subtree as text. Text over the style's length limit is cut, and ends in `…`.
    pub fn print(self, style: Style) -> String {
        print::print(self, style)
    }

    /// The child at `index`, which is absent if there is none.
    pub(crate) fn child(self, index: usize) -> Node<'t> {
        self.tree.node(self.edges().get(index).copied().unwrap_or(Id::ABSENT))
    }

    pub(crate) fn present(self) -> Option<Node<'t>> {
        (self.id != Id::ABSENT).then_some(self)
    }

    pub(crate) fn edges(self) -> &'t [Id] {
        let entry = self.entry();
        if entry.kind.has_text() { &[] } else { &self.tree.edges[entry.start as usize..entry.end as usize] }
    }

    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.id.0 as usize]
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.print(Style::Full))
    }
}
