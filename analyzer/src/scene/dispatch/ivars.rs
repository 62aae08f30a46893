//! Non-fragile ivars: the offset variable, the slide when a superclass grows, and the fixed offset.

use swiftscope_model::{Hue, Known, OptionKey, RegionKind};

use super::{Calls, caller};
use crate::analysis::dispatch::messages::{Level, ivar_slide};
use crate::objc::ivar::Ivar;
use crate::scene::parts::{self, row};
use crate::scene::{BlockDraft, SceneBuilder, block, cell, code};

/// How much a superclass is made to grow if it has not really. It keeps every ivar aligned.
const MODELLED_GROWTH: u64 = 16;
const NS_OBJECT: &str = "__C.NSObject";

/// A class whose ivars the runtime could slide.
pub(super) struct IvarLayout<'a> {
    /// The class, and at least one superclass.
    levels: Vec<Level<'a>>,
    start: u64,
    /// How far the runtime really slides its ivars.
    slide: u64,
    /// Its ivars, with their offsets.
    ivars: Vec<(Ivar<'a>, u64)>,
}

impl<'a> IvarLayout<'a> {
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

    /// The block `object`, once the superclass has grown by that much.
    fn object(&self, chosen: usize, growth: u64) -> BlockDraft {
        let inherited = cell("inherited", self.levels[1].name(), Hue::Linkage).at(0).bytes(self.start);
        let inherited = inherited.value(if self.is_size_unknown() { "as compiled" } else { "" });
        let added =
            (growth > 0).then(|| cell("added", "more ivars", Hue::Linkage).at(self.start).bytes(growth));
        let own = parts::table((self.ivars.len(), "ivar", Hue::Value), (chosen, 2), |index| {
            let (ivar, offset) = self.ivars[index];
            cell(index, ivar.name, Hue::Value).at(offset + growth).bytes(u64::from(ivar.size))
        });
        let object = block("object", format!("{} instance", self.levels[0].name()), self.known(growth));
        object.cell(inherited.known(Known::Read)).cells(added).cells(own)
    }

    /// The block `variable`, once the runtime has slid them that far.
    fn variables(&self, chosen: usize, slide: u64) -> BlockDraft {
        let variables = parts::table((self.ivars.len(), "variable", Hue::Metadata), (chosen, 2), |index| {
            let (ivar, offset) = self.ivars[index];
            cell(index, ivar.name, Hue::Metadata).value((offset + slide).to_string())
        });
        block("variable", self.levels[0].name(), self.known(slide)).cells(variables)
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

pub(super) fn play(stage: &mut SceneBuilder, calls: &Calls<'_>) -> Option<()> {
    let (class, assembly) = (IvarLayout::of(calls)?, calls.assembly());
    let names = class.ivars.iter().map(|(ivar, _)| ivar.name.into());
    let chosen = caller::choose(stage, (OptionKey::Ivar, "Ivar"), names, 0);
    let ((ivar, offset), superclass) = (class.ivars[chosen], code(class.levels[1].name()));
    let (object, scratch, address) = (assembly.argument(0), assembly.scratch(), ivar.offset_variable?);
    let (variable, field) = (row("variable", chosen), row("object", chosen));
    let growth = if class.slide > 0 { class.slide } else { MODELLED_GROWTH };

    caller::begin(stage, "Non-fragile ivars");
    stage.note(&format!("The superclass's growth is {}.", class.known(growth).label()));
    let lines = [assembly.load_from(scratch, &address.to_string()), assembly.load_indexed(&object, scratch)];
    caller::listing(stage, "", lines);
    stage.note("The instructions are the usual ones, with this binary's offsets and addresses.");
    caller::registers(stage, calls, None, [cell("self", &object, Hue::Reference).value("self")]);
    stage.region("variables", RegionKind::Binary, "Offset variables", 1).region(
        "heap",
        RegionKind::Heap,
        "Heap",
        2,
    );
    stage.place("variables", class.variables(chosen, 0)).place("heap", class.object(chosen, 0));
    step!(stage, "access" => "{} comes after the ivars of {superclass}, so its offset depends on that \
        class's size.", code(ivar.name));

    caller::load(stage, 0, &variable, offset.to_string(), Hue::Metadata);
    step!(stage, "load-offset" => "Code first loads the offset from the variable at `{address}`. In the file \
        it is {offset}.");

    caller::load(stage.point(&variable, &field), 1, &field, ivar.name, Hue::Value);
    let is_guess = class.is_size_unknown() || class.slide > 0;
    let reads =
        if is_guess { "If that offset held, a second load would read" } else { "A second load reads" };
    step!(stage, "load-ivar" => "{reads} the ivar, {offset} bytes into the object.");

    stage.place("heap", class.object(chosen, growth)).touch("object.added").unpoint(&variable);
    match class.slide {
        0 if class.is_size_unknown() => {
            step!(stage, "grow" => "But the real size of {superclass} is not in this app. Suppose that it is \
                {growth} bytes more than the compiler saw.")
        }
        0 => {
            step!(stage, "grow" => "Suppose that a later {superclass} is {growth} bytes larger, and this \
                code is not compiled again.")
        }
        _ => {
            step!(stage, "grow" => "But {superclass} has {growth} more bytes of ivars than its header told \
                the compiler.")
        }
    }

    stage.place("variables", class.variables(chosen, growth)).touch(&variable).point(&variable, &field);
    step!(stage, "slide" => "As it sets the class up, the runtime slides every offset variable by {growth}.");

    caller::load(stage.reset_counters(), 0, &variable, "", Hue::Metadata);
    caller::load(stage, 1, &field, ivar.name, Hue::Value);
    step!(stage, "load-again" => "The same two instructions now find it at +{}.", offset + growth);

    let fixed = offset + class.slide;
    stage
        .place("heap", class.object(chosen, class.slide))
        .place("variables", class.variables(chosen, class.slide));
    caller::listing(stage.fade("variable").unpoint(&variable), "", [assembly.load(&object, Some(fixed))]);
    caller::load(stage.reset_counters(), 0, &field, ivar.name, Hue::Value);
    match class.foreign_superclass() {
        None if class.levels[1].qualified_name == NS_OBJECT => {
            step!(stage, "lower" => "In practice `NSObject` never grows, so a compiler that sees the whole \
                hierarchy may fix the offset at +{fixed}: one load.")
        }
        None => {
            step!(stage, "lower" => "No superclass can change without this image, so a compiler that sees \
                them all may fix the offset at +{fixed}: one load.")
        }
        Some(foreign) => {
            step!(stage, "lower" => "A fixed offset would save a load, but is not safe here: {} is in \
                another image, and may grow.", code(foreign.name()))
        }
    }
    Some(())
}
