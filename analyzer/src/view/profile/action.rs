//! What a line does that costs it its samples, in words, and the scene that shows it.

use swiftscope_demangle::{Style, Tree};
use swiftscope_model::format::{bytes, code};
use swiftscope_model::{Link, ListKind, Mechanism, SceneKey, short_name};

use crate::Subject;
use crate::analysis::casts::{Cast, CastTypes};
use crate::analysis::closures::{self, Kind, Site};
use crate::analysis::dispatch::Id;
use crate::analysis::functions::{self, callee_title};
use crate::analysis::layout::Layout;
use crate::analysis::shown_types::{Accessors, ShownType};
use crate::code::{Call, Callee, Decoder, Dispatch, Runtime, Trace};
use crate::image::Address;
use crate::swift::context;
use crate::swift::value_witness;
use crate::view::casts::lookup;

const LONGEST_NAME: usize = 48;

/// The action of some sites of the function at `start`, the costliest first. It follows the name of their line.
pub(super) async fn of(
    subject: Subject<'_>,
    mechanism: Option<Mechanism>,
    start: Address,
    sites: &[Address],
) -> (String, Link) {
    let place = sites.first().unwrap_or(&start).to_string();
    let frame = Link::to(subject.binary.id, ListKind::Functions, place).scene(SceneKey::Frame);
    let Some(mechanism) = mechanism else { return ("runs its own code".into(), frame) };
    let functions = functions::functions(subject).await;
    let mut decoder = subject.decoder(&functions.bounds);
    let traced =
        functions.bounds.starting_at(start).and_then(|index| Some((index, decoder.trace(index).ok()?)));
    let Some((index, trace)) = traced else { return (in_general(mechanism).into(), frame) };

    let allocations = closures::sites_in(subject, &[index]).await;
    let reader = Reader { subject, mechanism, start, trace: &trace, allocations };
    let calls = sites.iter().filter_map(|site| trace.calls.iter().find(|call| call.site == *site));
    let mut actions: Vec<_> = calls.take(8).map(|call| reader.action(call, &mut decoder)).collect();
    // What a line makes says more than that it frees the one before.
    tiny_sort::stable::sort_by_key(&mut actions, |(action, _)| {
        action.starts_with("frees") || action.starts_with("destroys")
    });
    let counts_both = ["retains", "releases"].iter().all(|it| actions.iter().any(|(action, _)| action == it));
    match actions.into_iter().next().filter(|_| !counts_both) {
        Some((action, scene)) => (action, scene.unwrap_or(frame)),
        None => (in_general(mechanism).into(), frame),
    }
}

fn in_general(mechanism: Mechanism) -> &'static str {
    match mechanism {
        Mechanism::RetainRelease => "retains and releases",
        Mechanism::Allocation => "allocates or frees",
        Mechanism::Casts => "casts",
        Mechanism::ConformanceLookup => "looks up a conformance",
        Mechanism::Metadata => "looks up metadata",
        Mechanism::Copies => "copies a value",
        Mechanism::Exclusivity => "checks an access for exclusivity",
        Mechanism::Messages => "sends a message",
    }
}

fn named(name: &str) -> String {
    code(&short_name(name, LONGEST_NAME))
}

/// `a 32-byte`, or `an 80-byte`.
fn sized(size: u64) -> String {
    let starts_with_vowel = size.to_string().starts_with('8') || size == 11 || size == 18;
    format!("{} {size}-byte", if starts_with_vowel { "an" } else { "a" })
}

struct Reader<'r, 'a> {
    subject: Subject<'r>,
    mechanism: Mechanism,
    start: Address,
    trace: &'r Trace<'a>,
    allocations: Vec<Site>,
}

impl<'a> Reader<'_, 'a> {
    fn action(&self, call: &Call<'a>, decoder: &mut Decoder<'a>) -> (String, Option<Link>) {
        let (image, general) = (self.subject.binary.id, in_general(self.mechanism));
        let allocation = self.allocations.iter().find(|site| site.address == call.site);
        if let Some(site) = allocation.filter(|_| self.mechanism == Mechanism::Allocation) {
            return (self.allocation(site), Some(site.link(image)));
        }
        let cast = Cast::of(call, self.start, self.trace, decoder, &CastTypes::new(self.subject));
        if let Some(cast) = cast.filter(|cast| !cast.is_indirect()) {
            let target = cast.target.as_ref().map(|target| format!(" to {}", named(&target.title)));
            let scene = match cast.protocols().first() {
                Some(protocol) => lookup(image, protocol),
                None => Link::to(image, ListKind::Casts, cast.site.to_string()),
            };
            return (format!("casts{}", target.unwrap_or_default()), Some(scene));
        }
        let text = match (call.runtime, decoder.dispatch(call, self.trace)) {
            (Some(Runtime::Retain), _) => "retains".into(),
            (Some(Runtime::Release), _) if self.mechanism == Mechanism::Allocation => {
                "frees an object".into()
            }
            (Some(Runtime::Release), _) => "releases".into(),
            (Some(Runtime::AllocateObject), _) => return self.object(call, decoder),
            (_, Dispatch::Message(Some(selector))) => {
                let also = (self.mechanism != Mechanism::Messages).then(|| format!(", which {general}"));
                let text = format!("sends {}{}", named(selector), also.unwrap_or_default());
                return (text, Some(Id::Selector(selector).link(image)));
            }
            (_, Dispatch::Direct(callee) | Dispatch::Thunk(callee)) => self.callee(callee, call),
            (_, Dispatch::ValueWitness(offset)) if value_witness::function_at(offset) == Some("destroy") => {
                "destroys a value through its metadata".into()
            }
            (_, Dispatch::ValueWitness(_)) => "copies a value through its metadata".into(),
            _ => format!("calls code that {general}"),
        };
        (text, None)
    }

    fn callee(&self, callee: Callee<'a>, call: &Call<'a>) -> String {
        const HELPERS: [(&str, &str); 10] = [
            ("type metadata accessor for ", "looks up the metadata of"),
            ("lazy protocol witness table accessor for ", "looks up the witness table of"),
            ("outlined init with copy of ", "copies"),
            ("outlined assign with copy of ", "copies"),
            ("outlined copy of ", "copies"),
            ("outlined init with take of ", "moves"),
            ("outlined retain of ", "retains"),
            ("outlined release of ", "releases"),
            ("outlined consume of ", "releases"),
            ("outlined destroy of ", "destroys"),
        ];
        let (title, general) = (callee_title(self.subject, callee), in_general(self.mechanism));
        let helper = HELPERS.iter().find_map(|(start, verb)| Some((verb, title.strip_prefix(start)?)));
        match (helper, call.arguments[2].number()) {
            (Some((verb, subject)), _) => format!("{verb} {}", named(subject)),
            (_, Some(size)) if title == "memcpy" || title == "memmove" => format!("copies {}", bytes(size)),
            _ if title.contains("destroy_boxed_opaque_existential") => "destroys an existential".into(),
            _ if Runtime::mechanism_named(&title) == Some(self.mechanism) => general.into(),
            _ => format!("calls {}, which {general}", named(&title)),
        }
    }

    fn allocation(&self, site: &Site) -> String {
        let size = site.allocated_bytes.map_or("a".into(), sized);
        match (site.kind, &site.variable) {
            (Kind::Existential, Some(value)) => {
                let size = if value.unknown.is_none() { sized(value.size) } else { "a".into() };
                let container =
                    self.protocol_of(value).map_or("an existential".into(), |it| named(&format!("any {it}")));
                format!("boxes {size} {} in {container}", named(&value.name))
            }
            (Kind::Existential, None) => "boxes a value in an existential".into(),
            (Kind::Context, _) => format!("allocates {size} context for a closure"),
            (kind, _) => format!("allocates {size} {}", kind.label()),
        }
    }

    /// The protocol, if the function takes just one of the type's witness tables.
    fn protocol_of(&self, value: &Layout) -> Option<String> {
        let symbols =
            self.trace.addresses().filter_map(|(_, address)| self.subject.binary.names.first_at(address));
        let mut protocols = symbols.filter(|symbol| symbol.ends_with("WP")).filter_map(|symbol| {
            let tree = Tree::symbol(self.subject.image.unprefixed(symbol)).ok()?;
            let conformance =
                tree.root().conformance().filter(|it| it.ty.print(Style::Simplified) == *value.name)?;
            Some(conformance.protocol.print(Style::Simplified))
        });
        protocols.next().filter(|first| protocols.all(|other| other == *first))
    }

    /// An instance of a class, which the code may show.
    fn object(&self, call: &Call<'a>, decoder: &mut Decoder<'a>) -> (String, Option<Link>) {
        let Subject { binary, image, .. } = self.subject;
        let size = call.arguments[1].number().map_or("an".into(), sized);
        let accessors = Accessors::of(self.subject);
        let name = match accessors.shown_type(call.arguments[0], self.trace, decoder) {
            Some(ShownType::Symbol(symbol)) => symbol.read(|ty| ty.print(Style::Simplified)),
            Some(ShownType::Descriptor(descriptor)) => context::qualified_name(image, descriptor).ok(),
            _ => None,
        };
        let accessor =
            self.trace.result_of(call.arguments[0]).and_then(|(accessor, _)| accessor.callee?.local());
        let descriptor = accessor.and_then(|accessor| accessors.accessed_type(accessor));
        (
            format!("allocates {size} {}", name.map_or("object".into(), |name| named(&name))),
            descriptor.map(|descriptor| Link::to(binary.id, ListKind::Types, descriptor.to_string())),
        )
    }
}
