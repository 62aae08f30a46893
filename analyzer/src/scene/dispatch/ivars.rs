//! Non-fragile ivars: the offset variable, the slide when a superclass grows, and the fixed offset.

use swiftscope_model::{Cell, Hue, Known, OptionKey, Options, RegionKind, Scene};

use super::Calls;
use super::machine::Machine;
use super::parts::{self, LOADS, quoted};
use crate::analysis::dispatch::messages::{Level, ivar_slide};
use crate::objc::ivar::Ivar;
use crate::scene::{CellExt, SceneBuilder, cell};

/// How much a superclass is made to grow if it has not really. It keeps every ivar aligned.
const MODELLED_GROWTH: u64 = 16;
const NS_OBJECT: &str = "__C.NSObject";

/// A class whose ivars the runtime could slide.
pub(super) struct Sliding<'a> {
    /// The class, and at least one superclass.
    levels: Vec<Level<'a>>,
    start: u64,
    /// How far the runtime really slides its ivars.
    slide: u64,
    /// Its ivars, with their offsets.
    ivars: Vec<(Ivar<'a>, u64)>,
}

impl<'a> Sliding<'a> {
    pub fn of(calls: &Calls<'a>) -> Option<Self> {
        let level = calls.receivers.first().filter(|_| calls.has_own_ivars)?;
        let (class, levels) = (level.class?, level.clone().with_ancestors().ok()?);
        let ivars = Ivar::list(level.subject.image, class.ivars).ok()?.into_iter();
        let ivars: Vec<_> = ivars.filter_map(|ivar| Some((ivar, u64::from(ivar.offset?)))).collect();
        let can_slide = levels.len() > 1 && !levels.iter().any(Level::is_swift_root) && !ivars.is_empty();
        can_slide.then_some(Self {
            slide: ivar_slide(&levels),
            levels,
            start: class.instance_start.into(),
            ivars,
        })
    }

    fn known(&self, growth: u64) -> Known {
        match growth {
            0 => Known::Read,
            _ if growth == self.slide => Known::Computed,
            _ => Known::Modelled,
        }
    }

    fn object(&self, chosen: usize, growth: u64) -> Vec<Cell> {
        let known = self.known(growth);
        let inherited = cell("inherited", self.levels[1].name(), Hue::Linkage).at(0).bytes(self.start);
        let inherited = if self.is_size_unknown() { inherited.value("as compiled") } else { inherited };
        let added = (growth > 0)
            .then(|| cell("added", "more ivars", Hue::Linkage).at(self.start).bytes(growth).known(known));
        let own = parts::window("field", (self.ivars.len(), "ivar"), (chosen, 2), |id, index| {
            let (ivar, offset) = self.ivars[index];
            cell(id, ivar.name, Hue::Value).at(offset + growth).bytes(ivar.size.into()).known(known)
        });
        [inherited].into_iter().chain(added).chain(own).collect()
    }

    fn variables(&self, chosen: usize, growth: u64) -> Vec<Cell> {
        parts::window("variable", (self.ivars.len(), "variable"), (chosen, 2), |id, index| {
            let (ivar, offset) = self.ivars[index];
            let known = self.known(growth);
            cell(id, ivar.name, Hue::Metadata).value((offset + growth).to_string()).known(known)
        })
    }

    /// Whether a superclass is outside the app, so that the file's offsets are only the compiler's guess.
    fn is_size_unknown(&self) -> bool {
        self.levels.iter().any(|level| level.class.is_none() && level.qualified_name != NS_OBJECT)
    }

    /// The nearest superclass whose size another image decides. `NSObject` is only ever an isa.
    fn foreign_superclass(&self) -> Option<&Level<'a>> {
        let own = self.levels[0].subject.binary.id;
        let is_foreign = |level: &&Level<'_>| level.class.is_none() || level.subject.binary.id != own;
        self.levels.iter().find(is_foreign).filter(|level| level.qualified_name != NS_OBJECT)
    }
}

pub(super) fn scene(calls: &Calls<'_>, options: &Options) -> Option<Scene> {
    let mut scene = SceneBuilder::new("Non-fragile ivars");
    let class = Sliding::of(calls)?;
    let chosen = parts::choose(
        &mut scene,
        (OptionKey::Ivar, "Ivar"),
        class.ivars.iter().map(|(ivar, _)| ivar.name.into()),
        0,
        options,
    );
    let (ivar, offset) = class.ivars[chosen];
    let (name, superclass) = (class.levels[0].name(), quoted(class.levels[1].name()));
    let machine = Machine(calls.subject.image.arch);
    let ([object, ..], scratch) = (machine.arguments(), machine.scratch());
    let (variable, field) = (format!("variable.{chosen}"), format!("field.{chosen}"));
    let show_object = |scene: &mut SceneBuilder, growth| {
        scene.block("object", "heap", format!("{name} instance"), class.object(chosen, growth));
    };
    let show_variables = |scene: &mut SceneBuilder, growth| {
        scene.block("variables", "variables", name, class.variables(chosen, growth));
    };

    let (growth, how) =
        if class.slide > 0 { (class.slide, "computed") } else { (MODELLED_GROWTH, "modelled") };
    scene.note(format!("{} The superclass's growth is {how}.", parts::USUAL_INSTRUCTIONS));
    parts::caller_regions(&mut scene);
    scene.region("variables", RegionKind::Binary, "Offset variables", 1);
    scene.region("heap", RegionKind::Heap, "Heap", 2);
    let address = ivar.offset_variable?.to_string();
    parts::listing(
        &mut scene,
        "",
        [machine.load_from(scratch, &address), machine.load_indexed(scratch, object, scratch)],
    );
    let registers = [
        parts::register("self", object, Hue::Reference).value("self"),
        parts::register("scratch", scratch, Hue::Metadata),
    ];
    scene.block("registers", "registers", "", registers);
    show_variables(&mut scene, 0);
    show_object(&mut scene, 0);
    scene.count(LOADS, 0);
    scene.step(
        "access",
        format!(
            "{} comes after the ivars of {superclass}, so its offset depends on that class's size.",
            quoted(ivar.name)
        ),
    );

    scene.touch("line0");
    parts::load(&mut scene, &variable, "scratch", offset.to_string(), Hue::Metadata);
    scene.count(LOADS, 1);
    scene.step(
        "load-offset",
        format!("Code first loads the offset from the variable at `{address}`. In the file it is {offset}."),
    );

    let load_field = |scene: &mut SceneBuilder, line: &str| {
        scene.touch(line);
        parts::load(scene, &field, "scratch", ivar.name, Hue::Value);
    };
    load_field(&mut scene, "line1");
    scene.point(&variable, &field);
    scene.count(LOADS, 1);
    let caption = if class.is_size_unknown() || class.slide > 0 {
        format!("If that offset held, a second load would read the ivar {offset} bytes into the object.")
    } else {
        format!("A second load reads the ivar, {offset} bytes into the object.")
    };
    scene.step("load-ivar", caption);

    show_object(&mut scene, growth);
    scene.touch("added");
    scene.unpoint(&variable);
    scene.step("grow", match class.slide {
        0 if class.is_size_unknown() => format!("But the real size of {superclass} is not in this app. Suppose that it is {growth} bytes more than the compiler saw."),
        0 => format!("Suppose that a later {superclass} is {growth} bytes larger, and this code is not compiled again."),
        _ => format!("But {superclass} has {growth} more bytes of ivars than its header told the compiler."),
    });

    show_variables(&mut scene, growth);
    scene.touch(&variable);
    scene.point(&variable, &field);
    scene.step(
        "slide",
        format!("As it sets the class up, the runtime slides every offset variable by {growth}."),
    );

    scene.touch("line0");
    load_field(&mut scene, "line1");
    scene.step("load-again", format!("The same two instructions now find it at +{}.", offset + growth));

    let fixed = offset + class.slide;
    show_object(&mut scene, class.slide);
    show_variables(&mut scene, class.slide);
    scene.fade("variables");
    scene.unpoint(&variable);
    parts::listing(&mut scene, "", [machine.load(scratch, object, Some(fixed))]);
    load_field(&mut scene, "line0");
    scene.reset_counters();
    scene.count(LOADS, 1);
    scene.step("lower", match class.foreign_superclass() {
        None if class.levels[1].qualified_name == NS_OBJECT => format!("In practice `NSObject` never grows, so a compiler that sees the whole hierarchy may fix the offset at +{fixed}: one load."),
        None => format!("No superclass can change without this image, so a compiler that sees them all may fix the offset at +{fixed}: one load."),
        Some(foreign) => format!("A fixed offset would save a load, but is not safe here: {} is in another image, and may grow.", quoted(foreign.name())),
    });
    Some(scene.finish())
}
