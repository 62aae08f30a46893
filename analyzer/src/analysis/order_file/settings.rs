//! The build settings that hand an order file to the linker.

use swiftscope_model::{BuildSetting, Linker};

use crate::image::Image;

pub(super) fn settings(file: &str, linker: Linker, image: &Image) -> Vec<BuildSetting> {
    let setting = |tool: &str, text| BuildSetting { tool: tool.into(), text };
    let needs_lld = linker == Linker::Lld || !image.is_macho();
    let flag = if image.is_macho() { "-order_file" } else { "--symbol-ordering-file" };

    let use_lld = if needs_lld { "\"-use-ld=lld\", " } else { "" };
    let swiftpm = format!(
        "linkerSettings: [.unsafeFlags([\n    {use_lld}\"-Xlinker\", \"{flag}\",\n    \
         \"-Xlinker\", \"\\(Context.packageDirectory)/{file}\",\n])]"
    );
    let use_lld = if needs_lld { "\"-fuse-ld=lld\", " } else { "" };
    let bazel = format!(
        "additional_linker_inputs = [\"{file}\"],\nlinkopts = [{use_lld}\"-Wl,{flag},$(location {file})\"],"
    );
    let use_lld = if needs_lld { "\nOTHER_LDFLAGS = $(inherited) -fuse-ld=/path/to/ld64.lld" } else { "" };
    let xcode =
        image.is_macho().then(|| setting("Xcode", format!("ORDER_FILE = $(SRCROOT)/{file}{use_lld}")));
    xcode.into_iter().chain([setting("SwiftPM", swiftpm), setting("Bazel", bazel)]).collect()
}
