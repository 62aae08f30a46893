//! What stepping needs to know of each function that a run enters: its lines, and where it begins and ends.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{DeclarationKind, Node, Role, Style, Symbol};
use swiftscope_model::{ImageId, SourceLine};

use super::epilogue::{self, Exit};
use crate::Subject;
use crate::analysis::functions::FunctionName;
use crate::analysis::source;
use crate::code::scopes::Scopes;
use crate::code::{Bounds, Call, Callee, Trace};
use crate::image::Address;
use crate::run::Machine;

/// A position in [`Functions::place`]. The default is no line at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PlaceId(u32);

impl PlaceId {
    pub fn is_some(self) -> bool {
        self != Self::default()
    }
}

/// The line of an instruction.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The innermost that is the user's own.
    pub source: SourceLine,
    /// That of the function which has the instruction; another one, if code was inlined there.
    pub outer: u32,
}

/// What is known of one instruction.
#[derive(Clone, Copy)]
pub struct Mark {
    pub place: PlaceId,
    /// Whether the frame and the parameters are set up by then.
    pub is_body: bool,
    /// How the function ends, if all that is left to do is to take its frame down.
    pub exit: Option<Exit>,
}

/// Which piece of an async function some code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// The one that is called.
    First,
    /// One that an awaited call returns to, and that is handed the callee's context.
    AfterCall,
    /// One that the scheduler runs.
    AfterSwitch,
}

/// What the compiler made a function for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A closure, or the forwarder or thunk that leads to one.
    Closure,
    /// An entry of a witness table.
    Witness,
    /// Copying a value of one type.
    Copy,
    /// The program's entry point.
    Main,
    Other,
}

/// One function of the app.
pub struct Code {
    pub image: ImageId,
    /// In its file.
    pub range: Range<Address>,
    /// Where it starts in the machine.
    pub address: u64,
    /// As source would write it; for a piece or a specialization, the name of the whole.
    pub name: String,
    pub purpose: Purpose,
    pub piece: Option<Piece>,
    /// Whether it has steps and a frame in the picture. What the compiler made up has neither.
    pub is_shown: bool,
    pub declared: PlaceId,
    marks: Vec<Mark>,
    scopes: OnceCell<Scopes>,
}

impl Code {
    /// What is known of the instruction at an address of the machine.
    pub fn mark(&self, pc: u64) -> Option<Mark> {
        self.marks.get((pc.checked_sub(self.address)? / 4) as usize).copied()
    }

    /// The line of an instruction, or else the nearest before it.
    pub fn place_near(&self, pc: u64) -> PlaceId {
        let before = self.marks.iter().take((pc.saturating_sub(self.address) / 4) as usize + 1);
        before.filter(|mark| mark.is_body).map(|mark| mark.place).next_back().unwrap_or(self.declared)
    }

    /// The last instruction before the first way out. A waiting async function is looked at there.
    pub fn last_of_body(&self) -> u64 {
        let exit = self.marks.iter().position(|mark| mark.exit.is_some()).unwrap_or(self.marks.len());
        self.address + 4 * exit.saturating_sub(1) as u64
    }

    /// The address in the file of one in the machine.
    pub fn in_file(&self, pc: u64) -> Address {
        self.range.start + pc.wrapping_sub(self.address)
    }

    /// The inverse.
    pub fn in_machine(&self, address: Address) -> u64 {
        self.address.wrapping_add(address.0.wrapping_sub(self.range.start.0))
    }

    /// Its scopes and variables.
    pub fn scopes(&self, subject: Subject<'_>) -> &Scopes {
        self.scopes.get_or_init(|| read_scopes(subject.with_image(self.image), self.range.start))
    }
}

fn read_scopes(Subject { binary, .. }: Subject<'_>, start: Address) -> Scopes {
    let read = |debug| binary.checked("the DWARF of the function", start, Scopes::of(debug, start));
    binary.names.debug_image().and_then(read).unwrap_or_default()
}

/// The functions of one run, each read when it is first met.
pub struct Functions {
    bounds: FxHashMap<ImageId, Rc<Bounds>>,
    known: RefCell<FxHashMap<u64, Option<Rc<Code>>>>,
    places: RefCell<(Vec<Place>, std::collections::BTreeMap<Place, PlaceId>)>,
}

impl Functions {
    pub async fn of(subject: Subject<'_>, machine: &Machine) -> Self {
        let mut bounds = FxHashMap::default();
        for binary in &subject.app.binaries {
            if machine.address_of(binary.id, binary.image.base).is_some() {
                bounds.insert(binary.id, subject.with_image(binary.id).bounds().await);
            }
        }
        Self { bounds, known: RefCell::default(), places: RefCell::default() }
    }

    pub fn bounds(&self, image: ImageId) -> Option<&Bounds> {
        self.bounds.get(&image).map(Rc::as_ref)
    }

    /// The function of the app that starts at an address of the machine.
    pub fn at(&self, subject: Subject<'_>, machine: &Machine, address: u64) -> Option<Rc<Code>> {
        let read = || self.read(subject, machine, address).map(Rc::new);
        self.known.borrow_mut().entry(address).or_insert_with(read).clone()
    }

    /// The file with top-level code, if that has run.
    pub fn top_level_file(&self) -> Option<String> {
        let known = self.known.borrow();
        let mains = known.values().flatten().filter(|code| code.purpose == Purpose::Main && code.is_shown);
        mains.filter_map(|code| self.place(code.declared)).map(|place| place.source.file).min()
    }

    pub fn place(&self, id: PlaceId) -> Option<Place> {
        self.places.borrow().0.get((id.0 as usize).checked_sub(1)?).cloned()
    }

    fn intern(&self, source: SourceLine, outer: u32) -> PlaceId {
        let (all, ids) = &mut *self.places.borrow_mut();
        *ids.entry(Place { source, outer }).or_insert_with_key(|place| {
            all.push(place.clone());
            PlaceId(all.len() as u32)
        })
    }

    fn read(&self, subject: Subject<'_>, machine: &Machine, address: u64) -> Option<Code> {
        let (image, start) = machine.locate(address)?;
        let (subject, bounds) = (subject.with_image(image), self.bounds.get(&image)?);
        let range = bounds.range(bounds.starting_at(start)?);
        let name = FunctionName::at(subject, start);
        let root = name.tree.as_ref().map(|tree| tree.root());
        let symbol = name.symbol.map(|symbol| subject.image.unprefixed(symbol)).unwrap_or_default();
        let purpose = match symbol == "main" || symbol.starts_with("async_Main") {
            true => Purpose::Main,
            false => root.map_or(Purpose::Other, purpose_of),
        };

        // Top-level code is declared on the first line of any of its module's files.
        let declared = source::of_function(subject.binary, start).filter(|_| purpose != Purpose::Main);
        let (mut marks, piece) = (self.marks(subject, &range, declared.as_ref()), piece_of(symbol, root));
        let title = match root.and_then(witness) {
            Some((ty, _, member)) => format!("{ty}.{member}"),
            None if purpose == Purpose::Main => "main".into(),
            None => name.plain_title(),
        };
        let is_shown = if subject.binary.names.debug_image().is_some() {
            let has_steps = |mark: &Mark| if piece.is_some() { mark.place.is_some() } else { mark.is_body };
            marks.iter().any(has_steps)
                && !title.ends_with("Addressor")
                && !only_forwards(subject, start, root)
        } else {
            marks.iter_mut().for_each(|mark| mark.is_body = true);
            root.map_or(symbol.is_empty() || purpose == Purpose::Main, is_written)
        };
        if is_shown {
            move_literals(subject.decoder(bounds).trace_at(start), start, &mut marks);
        }
        let first = marks.iter().find(|mark| mark.is_body).map(|mark| mark.place).unwrap_or_default();
        Some(Code {
            image,
            range,
            address,
            name: title,
            purpose,
            piece,
            is_shown,
            declared: declared.map_or(first, |line| self.intern(line.clone(), line.line)),
            marks,
            scopes: OnceCell::new(),
        })
    }

    fn marks(
        &self,
        Subject { binary, image, .. }: Subject<'_>,
        range: &Range<Address>,
        declared: Option<&SourceLine>,
    ) -> Vec<Mark> {
        let size = range.end.since(range.start).unwrap_or(0);
        let bytes = image.at(range.start).and_then(|mut reader| reader.bytes(size)).unwrap_or_default();
        let exits = epilogue::exits(bytes);
        // Code that fetches a capture is given the line that declares the variable, outside the closure.
        let is_inside = |lines: &Vec<SourceLine>| match (lines.last(), declared) {
            (Some(outer), Some(declared)) => outer.file == declared.file && outer.line >= declared.line,
            _ => true,
        };
        let addresses = (0..exits.len() as u64).map(|index| range.start + 4 * index);
        let lines: Vec<_> = (addresses.clone())
            .map(|address| Some(source::through_inlining(binary, address)).filter(is_inside))
            .map(|lines| Some((lines.as_ref()?.last()?.line, lines?.swap_remove(0))))
            .collect();
        // What a function of several lines does on its first only copies its arguments.
        let head = declared.map_or(0, |declared| declared.line);
        let is_below = |(outer, _): &(u32, SourceLine)| *outer > head;
        let has_more = lines.iter().flatten().any(is_below);
        // No end of the prologue is marked where the compiler wrote all the rest, which then has no line.
        let second_line = || lines.iter().position(|line| Some(line) != lines.first()).unwrap_or(0);
        let body = source::body_of(binary, range).unwrap_or_else(|| range.start + 4 * second_line() as u64);
        let mark = |((address, line), exit): ((Address, Option<(u32, SourceLine)>), _)| Mark {
            is_body: address >= body && line.as_ref().is_some_and(|line| !has_more || is_below(line)),
            place: line.map(|(outer, source)| self.intern(source, outer)).unwrap_or_default(),
            exit,
        };
        addresses.zip(lines).zip(exits).map(mark).collect()
    }
}

/// The call that allocates an array literal, or the arguments of `print`, has no line of its own. Where it comes
/// first on its line, the table makes it the last of the line before.
fn move_literals(trace: Option<Trace<'_>>, start: Address, marks: &mut [Mark]) {
    let Some(trace) = trace else { return };
    let index = |site: Address| (site.since(start).unwrap_or(0) / 4) as usize;
    let calls = |call: &Call<'_>, name: &str| matches!(call.callee, Some(Callee::Import(symbol)) if symbol.contains(name));
    let allocates = |call: &Call<'_>| calls(call, "_allocateUninitializedArray");
    for stretch in trace.calls.chunk_by(|_, next| !allocates(next)).filter(|it| allocates(&it[0])) {
        if let Some(end) = stretch.iter().find(|call| calls(call, "rint_9separator")).or(stretch.get(1))
            && let Some(between) = marks.get_mut(index(stretch[0].site)..=index(end.site))
            && let Some(own) = between.iter().position(|it| it.is_body && it.place != between[0].place)
        {
            let mark = between[own];
            between[..own].fill(Mark { exit: None, ..mark });
        }
    }
}

/// The type, the protocol and the requirement of a witness.
pub fn witness(root: Node<'_>) -> Option<(String, String, String)> {
    let Symbol::WitnessThunk { conformance, requirement } = root.as_symbol() else { return None };
    let [ty, protocol, requirement] =
        [conformance.ty, conformance.protocol, requirement].map(|node| node.print(Style::Simplified));
    Some((ty, protocol, without_type(&requirement).into()))
}

/// `cents()` of `Latte.cents()`, and `shots.getter` of `Drink.shots.getter`.
pub fn without_type(name: &str) -> &str {
    let base = name.split('(').next().unwrap_or(name);
    let accessors = [".getter", ".setter", ".modify", ".read"];
    let base = accessors.iter().find_map(|it| base.strip_suffix(it)).unwrap_or(base);
    &name[base.rfind('.').map_or(0, |dot| dot + 1)..]
}

fn purpose_of(root: Node<'_>) -> Purpose {
    use Role::*;
    let has_any = |roles: &[Role]| roles.iter().any(|role| root.has_role(*role));
    if root.has_role(WitnessThunk) {
        Purpose::Witness
    } else if has_any(&[OutlinedCopy, OutlinedRetain, OutlinedInitializeWithCopy, OutlinedAssignWithCopy])
        || has_any(&[OutlinedDirectInitializeWithCopy, OutlinedDirectAssignWithCopy])
    {
        Purpose::Copy
    } else if has_any(&[PartialApplyForwarder, ReabstractionThunk])
        || root.declaration().is_some_and(|it| it.is_closure())
    {
        Purpose::Closure
    } else {
        Purpose::Other
    }
}

fn piece_of(symbol: &str, root: Option<Node<'_>>) -> Option<Piece> {
    // Top-level code that awaits has no mangled name, but its pieces have the same endings.
    let numbered = symbol.strip_suffix('_').map(|it| it.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_piece = |layer: Node<'_>| matches!(layer.as_symbol(), Symbol::AsyncPartial { .. });
    let is_main = symbol.starts_with("async_Main");
    match numbered.filter(|_| is_main || root.is_some_and(|root| root.layers().any(is_piece))) {
        Some(stem) if stem.ends_with("TQ") => Some(Piece::AfterCall),
        Some(_) => Some(Piece::AfterSwitch),
        None => {
            let function = root.and_then(|root| root.declaration()?.function());
            (is_main || function.is_some_and(|it| it.traits.is_async)).then_some(Piece::First)
        }
    }
}

/// Whether someone wrote it, as far as its symbol says.
pub fn is_written(root: Node<'_>) -> bool {
    let is_derived =
        |layer: Node<'_>| matches!(layer.as_symbol(), Symbol::Derived { .. } | Symbol::WitnessThunk { .. });
    !root.layers().any(is_derived) && root.module().is_some_and(|module| module != "Swift")
}

/// Whether it only allocates and calls `init`, or calls `deinit` and frees.
fn only_forwards(subject: Subject<'_>, start: Address, root: Option<Node<'_>>) -> bool {
    use DeclarationKind::{AllocatingInitializer, DeallocatingDeinitializer};
    let kind = root.and_then(Node::declaration).map(|it| it.kind);
    matches!(kind, Some(AllocatingInitializer | DeallocatingDeinitializer))
        && read_scopes(subject, start).all.iter().all(|scope| match scope.inlined {
            Some(_) => scope.locals.is_empty(),
            None => scope
                .locals
                .iter()
                .all(|local| kind == Some(DeallocatingDeinitializer) && local.name == "self"),
        })
}
