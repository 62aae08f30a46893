//! Where an Objective-C message is looked up: a class's method lists, its categories' and its superclasses'.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Id, Pointee};
use crate::image::{Address, Pointer};
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::ivar::Ivar;
use crate::objc::method::{Method, MethodList, MethodLists, Side};
use crate::objc::protocol::Protocol;
use crate::objc::sections::ObjcSection;
use crate::objc::selector;
use crate::swift::context::{self, without_module};
use crate::swift::type_descriptor::MOST_SUPERCLASSES;
use crate::{Error, Result, Subject};

/// The root of Swift classes that inherit from no Objective-C class.
const SWIFT_ROOT: &str = "Swift._SwiftObject";

/// One class on the way from a receiver to its root.
#[derive(Clone)]
pub struct Level<'a> {
    /// The image that defines it, or else the one that imports it.
    pub subject: Subject<'a>,
    /// Its qualified name, in the module `__C` if it is not Swift's.
    pub qualified_name: String,
    /// The class, if the app has it.
    pub class: Option<Class<'a>>,
    /// The app's categories on it, and the images that hold them.
    pub categories: Vec<(Subject<'a>, Category<'a>)>,
}

/// A method, and where it is listed.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    /// The entry.
    pub method: Method<'a>,
    /// Whether instances or the class answer it.
    pub side: Side,
    /// The category that adds it.
    pub category: Option<&'a str>,
    /// Whether its list has relative entries.
    pub is_relative: bool,
    /// Its code.
    pub code: Pointee<'a>,
}

impl Listed<'_> {
    /// `-draw` or `+layer`.
    pub fn signed(&self) -> String {
        format!("{}{}", self.side.sign(), self.method.selector)
    }
}

impl<'a> Level<'a> {
    /// The class that a pointer leads to, in this image or in one of the app's libraries.
    pub fn read(subject: Subject<'a>, class: Pointer<'_>) -> Result<Self> {
        if let Some((owner, address)) = subject.objc_class_at(class) {
            return Self::defined(subject, owner, address);
        }
        let name =
            class.import().map_or_else(|| "__C.(missing)".into(), |name| subject.binary.imported_name(name));
        let categories = imported_categories(subject, &[name.to_string()]);
        Ok(Self { subject, qualified_name: name.to_string(), class: None, categories })
    }

    /// The class that a category extends.
    pub fn extended_by(subject: Subject<'a>, category: Category<'a>) -> Result<Self> {
        match category.class {
            Pointer::Local(stub) if Class::is_stub(subject.image, stub)? => {
                let name = subject.binary.names.first_at(stub).map(context::imported_name);
                let qualified_name = name.unwrap_or_else(|| "__C.(built at run time)".into());
                Ok(Self { subject, qualified_name, class: None, categories: vec![(subject, category)] })
            }
            class => Self::read(subject, class),
        }
    }

    fn defined(user: Subject<'a>, subject: Subject<'a>, address: Address) -> Result<Self> {
        let class = Class::read(subject.image, address)?;
        let mut names = subject.binary.class_names(&class);
        let mut categories = imported_categories(user, &names);
        categories.extend(read_categories(
            subject,
            subject.binary.objc_records().categories_of_local.get(&address),
        ));
        Ok(Self { subject, qualified_name: names.swap_remove(0), class: Some(class), categories })
    }

    /// Its name without the module.
    pub fn name(&self) -> &str {
        without_module(&self.qualified_name)
    }

    /// Its row in the Dispatch list of its image.
    pub fn id(&self) -> Option<Id<'static>> {
        self.class.map(|class| class.descriptor.map_or(Id::ObjcClass(class.address), Id::Class))
    }

    /// Its methods on one side, in the order in which they are searched: those of categories first.
    pub fn methods(&self, side: Side) -> Vec<Listed<'a>> {
        let added =
            self.categories.iter().map(|(subject, category)| category_methods(*subject, category, side));
        let own = self.class.map(|class| listed(self.subject, class.address, class.methods, side, None));
        added.chain(own).flatten().collect()
    }

    /// This class and those above it. The last is a root, or a class that the app does not have.
    pub fn with_ancestors(self) -> Result<Vec<Self>> {
        let user = self.subject;
        let mut levels = vec![self];
        while levels.len() <= MOST_SUPERCLASSES {
            let Self { subject, class, .. } = levels[levels.len() - 1];
            levels.push(match class.map_or(Pointer::Null, |class| class.superclass) {
                Pointer::Null => return Ok(levels),
                Pointer::Local(address) => Self::defined(user, subject, address)?,
                imported => Self::read(user, imported)?,
            });
        }
        Err(Error::malformed("its superclasses form a cycle"))
    }

    /// The classes of its own image that inherit directly from it.
    pub fn subclasses(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (subject, own) = (self.subject, self.class.map(|class| Pointer::Local(class.address)));
        let inherits =
            move |class: &Address| own.is_some() && Class::superclass_of(subject.image, *class).ok() == own;
        let classes = subject.binary.objc_records().classes.clone().into_iter();
        classes.filter(inherits).filter_map(move |class| Self::defined(subject, subject, class).ok())
    }

    /// Whether it is the root of plain Swift classes, to which no code sends messages.
    pub fn is_swift_root(&self) -> bool {
        self.qualified_name == SWIFT_ROOT
    }
}

fn category_methods<'a>(subject: Subject<'a>, category: &Category<'a>, side: Side) -> Vec<Listed<'a>> {
    listed(subject, category.address, category.methods, side, Some(category.name))
}

/// The methods of one side of a record; none if the list is damaged, which is noted as a problem.
pub fn method_list(subject: Subject<'_>, record: Address, lists: MethodLists, side: Side) -> MethodList<'_> {
    subject
        .binary
        .checked("the Objective-C methods", record, lists.of(subject.image, side))
        .unwrap_or_default()
}

/// The instance methods of a record, then its class methods.
pub fn listed_on_both_sides(subject: Subject<'_>, record: Address, lists: MethodLists) -> Vec<Listed<'_>> {
    Side::BOTH.map(|side| listed(subject, record, lists, side, None)).concat()
}

/// The protocols of a list; none if it is damaged, which is noted as a problem.
pub fn adopted(subject: Subject<'_>, list: Option<Address>) -> Vec<Protocol<'_>> {
    let protocols = Protocol::list(subject.image, list);
    subject.binary.checked("the list of protocols", list.unwrap_or_default(), protocols).unwrap_or_default()
}

fn listed<'a>(
    subject: Subject<'a>,
    record: Address,
    lists: MethodLists,
    side: Side,
    category: Option<&'a str>,
) -> Vec<Listed<'a>> {
    let MethodList { methods, is_relative, .. } = method_list(subject, record, lists, side);
    let place = |method: Method<'a>| Listed {
        method,
        side,
        category,
        is_relative,
        code: Pointee::of(subject.binary, method.implementation),
    };
    methods.into_iter().map(place).collect()
}

fn imported_categories<'a>(subject: Subject<'a>, names: &[String]) -> Vec<(Subject<'a>, Category<'a>)> {
    let mut categories = Vec::new();
    for holder in subject.search_order() {
        let records = holder.binary.objc_records();
        for name in names {
            categories.extend(read_categories(holder, records.categories_of_imported.get(name)));
        }
    }
    categories
}

/// The runtime puts each category ahead of those that it attached before.
fn read_categories<'a>(
    subject: Subject<'a>,
    addresses: Option<&Vec<Address>>,
) -> Vec<(Subject<'a>, Category<'a>)> {
    let read = |address: &Address| Some((subject, Category::read(subject.image, *address).ok()?));
    addresses.into_iter().flatten().rev().filter_map(read).collect()
}

/// A class or a category that implements a selector.
#[derive(Clone, Copy, Debug)]
pub struct Implementer {
    /// The class or the category.
    pub record: Id<'static>,
    /// Whether instances or the class answer it.
    pub side: Side,
    /// The method's code.
    pub code: Option<Address>,
}

/// How an image uses a selector.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    /// The slot from which code loads it.
    pub reference: Option<Address>,
    /// The classes and categories that implement it.
    pub implementers: Vec<Implementer>,
}

/// Every selector that an image implements or refers to, by name.
#[derive(Default)]
pub struct Selectors(pub BTreeMap<Rc<str>, Selector>);

/// Reads every method list and selector reference.
pub async fn selectors(subject: Subject<'_>) -> Rc<Selectors> {
    let Subject { binary, image, job, .. } = subject;
    let read = async {
        let records = binary.objc_records();
        let class = |address: &Address| {
            Some((Id::ObjcClass(*address), *address, Class::read(image, *address).ok()?.methods))
        };
        let category = |address: &Address| {
            Some((Id::Category(*address), *address, Category::read(image, *address).ok()?.methods))
        };
        let owners =
            records.classes.iter().filter_map(class).chain(records.categories.iter().filter_map(category));
        let mut selectors = BTreeMap::<Rc<str>, Selector>::new();
        for (index, (record, address, lists)) in owners.enumerate() {
            job.tick("Reading Objective-C methods", index, records.classes.len() + records.categories.len())
                .await;
            for side in Side::BOTH {
                for method in method_list(subject, address, lists, side).methods {
                    let implementer = Implementer { record, side, code: method.implementation.local() };
                    selectors.entry(method.selector.into()).or_default().implementers.push(implementer);
                }
            }
        }
        let references = binary.checked(
            "the selector references",
            image.base,
            ObjcSection::SelectorReferences.slots(image),
        );
        let references = references.unwrap_or_default();
        for (index, reference) in references.iter().map(|slot| slot.address()).enumerate() {
            job.tick("Reading selectors", index, references.len()).await;
            if let Some(name) =
                binary.checked("the selector reference", reference, selector::read(image, reference))
            {
                selectors.entry(name.into()).or_default().reference = Some(reference);
            }
        }
        Selectors(selectors)
    };
    binary.cached(read).await
}

/// The class of an [`Id::ObjcClass`], or the one that an [`Id::Category`] extends, or the Objective-C side of
/// an [`Id::Class`].
pub fn level_of<'a>(subject: Subject<'a>, id: Id<'_>) -> Result<Option<Level<'a>>> {
    let class = match id {
        Id::ObjcClass(class) => Some(class),
        Id::Class(descriptor) => subject.binary.objc_records().by_descriptor.get(&descriptor).copied(),
        Id::Category(address) => {
            return Level::extended_by(subject, Category::read(subject.image, address)?).map(Some);
        }
        _ => None,
    };
    class.map(|class| Level::read(subject, Pointer::Local(class))).transpose()
}

/// How far the runtime slides the ivars of the first of `levels`, because its superclasses are larger than their
/// headers told the compiler. A superclass that the app does not have may add to that.
pub fn ivar_slide(levels: &[Level<'_>]) -> u64 {
    let (mut size, mut slide) = (0_u64, 0);
    for (image, class) in levels.iter().rev().filter_map(|level| Some((level.subject.image, level.class?))) {
        let alignments = Ivar::list(image, class.ivars).into_iter().flatten().map(|ivar| ivar.alignment);
        let overlap = size.saturating_sub(class.instance_start.into());
        slide = overlap.next_multiple_of(alignments.max().unwrap_or(1).into());
        size = u64::from(class.instance_size) + slide;
    }
    slide
}
