//! Objective-C's messages, to the app's own classes, and the little of `NSObject` that their life needs.

use std::rc::Rc;

use super::Family;
use crate::image::Image;
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::method::{MethodLists, Side};
use crate::objc::sections::ObjcSection;
use crate::run::calls::Deferred;
use crate::run::types::Key;
use crate::run::{EventKind, Halt, Machine, ObjectKind, Outcome};
use crate::swift::type_descriptor::MOST_SUPERCLASSES;

const ROOT: &str = "NSObject";
/// What a search of a class's methods and its categories counts as.
const INSTRUCTIONS_PER_CLASS: u64 = 200;

pub(super) const SHIMS: Family = &[
    ("objc_msgSend", |m| note_message(m).and_then(|selector| send(m, &selector))),
    ("objc_msgSendSuper2", |m| {
        let [receiver, class] = [m.pointer(m.cpu.x(0))?, m.pointer(m.cpu.x(0).wrapping_add(8))?];
        m.cpu.set_x(0, receiver);
        let selector = note_message(m)?;
        send_from(m, m.pointer(class + 8)?, &selector)
    }),
    ("objc_alloc", |m| send(m, "alloc")),
    ("objc_allocWithZone", |m| send(m, "allocWithZone:")),
    ("objc_opt_class", |m| send(m, "class")),
    ("objc_alloc_init objc_opt_new", |m| {
        let [object, _] = m.call(m.program.host.address_of("objc_alloc"), &[m.cpu.x(0)])?;
        m.cpu.set_x(0, object);
        send(m, "init")
    }),
    ("swiftscope_dealloc", |m| send(m, "dealloc")),
    // A result is handed to its caller. One that nobody claims stays, since no pool is ever drained.
    ("objc_autoreleaseReturnValue", hand_over),
    ("objc_retainAutoreleaseReturnValue", |m| m.retain(m.cpu.x(0), 1).and_then(|()| hand_over(m))),
    ("objc_retainAutoreleasedReturnValue objc_claimAutoreleasedReturnValue", |m| {
        if std::mem::take(&mut m.handed_over) == m.cpu.x(0) { Ok(()) } else { m.retain(m.cpu.x(0), 1) }
    }),
];

fn hand_over(m: &mut Machine) -> Outcome {
    m.handed_over = m.cpu.x(0);
    Ok(())
}

/// Logs the message that the program sends, and gives its name.
fn note_message(m: &mut Machine) -> Outcome<String> {
    let selector = m.cpu.x(1);
    m.note(EventKind::Message { selector });
    Ok(String::from_utf8_lossy(&m.c_string(selector)?).into())
}

fn send(m: &mut Machine, selector: &str) -> Outcome {
    let [receiver] = m.pointers();
    if receiver == 0 {
        (0..4).for_each(|register| m.cpu.set_v(register, 0));
        return m.give_pair(0, 0);
    }
    match m.system_class(receiver) {
        Some((class, _)) => Err(lacks(Side::Class, &class, selector)),
        None => send_from(m, m.pointer(receiver)?, selector),
    }
}

/// Looks for the method from a class or a metaclass up.
fn send_from(m: &mut Machine, class: u64, selector: &str) -> Outcome {
    let (classes, root, side) = ancestry(m, class)?;
    if side == Side::Class {
        initialize(m, m.pointers::<1>()[0])?;
    }
    for &class in &classes {
        if let Some(code) = method(m, class, selector)? {
            return m.jump(code);
        }
    }
    let [receiver] = m.pointers();
    match (&*root, side, selector) {
        (ROOT, Side::Class, "alloc" | "allocWithZone:") => {
            let (loaded, address) = m.program.place(receiver)?;
            let bytes = u64::from(Class::read(&loaded.image, address)?.instance_size).max(16);
            let object = m.allocate(bytes, 0, ObjectKind::Instance)?;
            m.cpu.memory.fill(object, bytes, 0)?;
            m.set_word(object, receiver)?;
            m.count_aside(object);
            m.give(object)
        }
        (ROOT, Side::Class, "new") => m.jump(m.program.host.address_of("objc_opt_new")),
        (ROOT, Side::Instance, "dealloc") => {
            for class in ancestry(m, m.pointer(receiver)?)?.0 {
                let destroyer = method(m, class, ".cxx_destruct")?;
                destroyer.into_iter().for_each(|code| m.defer(Deferred::new(code, [receiver, 0, 0])));
            }
            m.defer_shim("swift_deallocClassInstance", [receiver, 0, 0]);
            Ok(())
        }
        (ROOT, Side::Instance, "init") | (ROOT, _, "self") | (ROOT, Side::Class, "class") => Ok(()),
        (ROOT, Side::Instance, "class") => m.give(m.pointer(receiver)?),
        _ => Err(lacks(side, &root, selector)),
    }
}

/// Sends `+initialize` before a class's first message, and first to its superclasses. The arguments are kept.
fn initialize(m: &mut Machine, class: u64) -> Outcome {
    let (words, vectors) = (m.arguments::<9>(), std::array::from_fn::<_, 8, _>(|number| m.cpu.v(number)));
    for class in ancestry(m, class)?.0.into_iter().rev().skip(1) {
        let mut is_new = false;
        m.unique(Key::Initialized(class), |_| Ok(std::mem::replace(&mut is_new, true).into()))?;
        for owner in if is_new { ancestry(m, m.pointer(class)?)?.0 } else { Vec::new() } {
            if let Some(code) = method(m, owner, "initialize")? {
                m.call(code, &[class])?;
                break;
            }
        }
    }
    words.into_iter().enumerate().for_each(|(number, word)| m.cpu.set_x(number, word));
    vectors.into_iter().enumerate().for_each(|(number, vector)| m.cpu.set_v(number, vector));
    Ok(())
}

fn lacks(side: Side, class: &str, selector: &str) -> Halt {
    Halt::unmodelled(format_args!("the message {}[{class} {selector}]", side.sign()))
}

/// A class or a metaclass and those above it, the last of which is the system's, with that one's name.
fn ancestry(m: &Machine, class: u64) -> Outcome<(Vec<u64>, String, Side)> {
    let mut classes = vec![class];
    while let Some(&last) = classes.last().filter(|_| classes.len() <= MOST_SUPERCLASSES) {
        if let Some((root, side)) = m.system_class(last) {
            return Ok((classes, root, side));
        }
        classes.push(m.pointer(last.wrapping_add(8))?);
    }
    Err(Halt::Stopped(format!("the superclasses of the class at {class:#x} form a cycle")))
}

/// The code that the app gives a class or a metaclass for a selector. A category comes before the class itself.
fn method(m: &mut Machine, class: u64, selector: &str) -> Outcome<Option<u64>> {
    m.cpu.executed += INSTRUCTIONS_PER_CLASS;
    let program = Rc::clone(&m.program);
    let find = |image: &Image, lists: MethodLists, side| -> Outcome<_> {
        let mut methods = lists.of(image, side)?.methods.into_iter();
        Ok(methods.find(|method| method.selector == selector).and_then(|it| it.implementation.local()))
    };
    for loaded in &program.own {
        for mut slot in ObjcSection::Categories.slots(&loaded.image)? {
            let Some(address) = slot.pointer()?.local() else { continue };
            let category = Category::read(&loaded.image, address)?;
            let extended = loaded.value_of(category.class);
            let is_metaclass = match (m.system_class(extended), m.system_class(class)) {
                (Some((name, _)), other) => other == Some((name, Side::Class)),
                (None, _) => m.pointer(extended) == Ok(class),
            };
            let side = if is_metaclass { Side::Class } else { Side::Instance };
            if (is_metaclass || extended == class)
                && let Some(code) = find(&loaded.image, category.methods, side)?
            {
                return Ok(Some(loaded.at(code)));
            }
        }
    }
    if m.system_class(class).is_some() {
        return Ok(None);
    }
    let (loaded, address) =
        program.place(class).map_err(|_| Halt::unmodelled("a message to a generic class"))?;
    let code = find(&loaded.image, Class::read(&loaded.image, address)?.methods, Side::Instance)?;
    Ok(code.map(|code| loaded.at(code)))
}

impl Machine {
    /// The name of a class that is not the app's, and whether the address is that of its metaclass.
    fn system_class(&self, class: u64) -> Option<(String, Side)> {
        let symbol = self.program.host.name_at(class)?;
        Some(match symbol.strip_prefix("OBJC_METACLASS_$_") {
            Some(name) => (name.into(), Side::Class),
            None => (symbol.trim_start_matches("OBJC_CLASS_$_").into(), Side::Instance),
        })
    }

    /// Whether a class is `NSObject` itself.
    pub(in crate::run) fn is_nsobject(&self, class: u64) -> bool {
        self.system_class(class).is_some_and(|(name, _)| name == ROOT)
    }
}
