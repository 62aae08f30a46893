//! The situations in which an image's conformance records are scanned, and those in which dyld spares it.

use std::cell::OnceCell;

use swiftscope_model::{ImageId, Os, Platform, Scenario, format};

use crate::image::FileKind;
use crate::{Binary, Subject};

/// The key of the one scenario in which dyld has a table of the app's conformances.
pub const LATER_LAUNCH: &str = "later-launch";

/// The key of the scenario for ELF.
pub const LINUX: &str = "linux";

/// The key of the scenario for systems whose dyld knows nothing of conformances.
pub const OLDER_SYSTEM: &str = "older-system";

/// The key of the scenario for a program that dyld never keeps a table for.
const NO_TABLE: &str = "no-table";

/// The situations on an image's platform, those that its users can be in first.
pub fn scenarios(subject: Subject<'_>) -> Vec<Scenario> {
    #[derive(Default)]
    struct Obstacles(OnceCell<Vec<(ImageId, String)>>);

    let binaries = &subject.app.binaries;
    let find =
        || binaries.iter().filter_map(|binary| Some((binary.id, obstacle_to_a_table(binary)?))).collect();
    let obstacles = binaries[0].shared::<Obstacles>();
    let obstacle = obstacles.0.get_or_init(find).iter().find(|(image, _)| subject.runs_with(*image));
    on_platform(subject.image.platform, obstacle.map(|(_, obstacle)| obstacle.clone()))
}

/// Who pays for the scan, in a sentence.
pub fn audience(platform: Platform, scenarios: &[Scenario]) -> String {
    const FIRST_LAUNCH: &str = "on the first launch after an install, an update or a restart";
    let applicable: Vec<_> = scenarios.iter().filter(|scenario| scenario.applies).collect();
    match (platform.os, applicable.iter().find(|scenario| scenario.key == NO_TABLE)) {
        (Os::Linux, _) => {
            "On Linux and Android, every run that casts to a protocol pays for the scan.".into()
        }
        (Os::Macos | Os::Catalyst, _) => {
            "On a Mac, every launch that casts to a protocol pays for the scan.".into()
        }
        (Os::Unknown, _) => "The image names no platform, so who pays for the scan is unknown.".into(),
        _ if platform.simulator => "A simulator scans on every launch, but users run another build.".into(),
        (_, Some(no_table)) => no_table.explanation.clone(),
        _ if applicable.len() > 2 => format!(
            "Users on the oldest systems that it supports pay for the scan on every launch; the rest can pay \
             {FIRST_LAUNCH}."
        ),
        _ => format!("Its users can pay for the scan {FIRST_LAUNCH}."),
    }
}

/// What in an image keeps dyld from saving a launch closure for any process that loads it. The rules are
/// those of dyld's `PrebuiltLoaderSet::makeLaunchSet` and `PathOverrides::dontUsePrebuiltForApp`.
fn obstacle_to_a_table(binary: &Binary) -> Option<String> {
    const OVERRIDES: [&str; 4] = [
        "DYLD_LIBRARY_PATH",
        "DYLD_FRAMEWORK_PATH",
        "DYLD_VERSIONED_LIBRARY_PATH",
        "DYLD_VERSIONED_FRAMEWORK_PATH",
    ];
    let (image, name) = (&binary.image, || format::code(&binary.origin.name));
    if image.section("__interpose").is_some() {
        return Some(format!("{} interposes functions", name()));
    }
    let mut variables =
        image.dyld_environment().iter().filter_map(|setting| Some(setting.split_once('=')?.0));
    let variable =
        variables.find(|variable| image.kind == FileKind::Executable && OVERRIDES.contains(variable))?;
    Some(format!("{} sets `{variable}` in a load command", name()))
}

fn on_platform(platform: Platform, obstacle: Option<String>) -> Vec<Scenario> {
    let mut scenarios = match platform.os {
        Os::Linux => vec![scanning(
            LINUX,
            "Linux",
            true,
            "Linux has no precomputed table. The first cast of each type to each protocol scans these records, \
             and those of every other Swift library in the process.",
        )],
        Os::Macos | Os::Catalyst => mac(platform),
        _ => device(platform, obstacle),
    };
    tiny_sort::stable::sort_by_key(&mut scenarios, |scenario| !scenario.applies);
    scenarios
}

fn scanning(key: &str, label: impl Into<String>, applies: bool, explanation: impl Into<String>) -> Scenario {
    Scenario { key: key.into(), label: label.into(), scans: true, applies, explanation: explanation.into() }
}

fn runs_before(platform: Platform, major: u16) -> bool {
    platform.minimum.is_none_or(|(minimum, _)| minimum < major)
}

fn older_system(name: String, applies: bool) -> Scenario {
    let explanation = "dyld has no table of conformances there. Every launch scans these records, and those of the \
                       system's Swift libraries as well.";
    scanning(OLDER_SYSTEM, format!("Before {name}"), applies, explanation)
}

fn mac(platform: Platform) -> Vec<Scenario> {
    // Catalyst counts in iOS versions.
    let monterey = if platform.os == Os::Catalyst { 15 } else { 12 };
    let every_launch = "dyld saves no launch closure for third-party Mac software, so it has no table of this \
                        image's conformances. Every launch scans these records.";
    vec![
        scanning("mac", "macOS, every launch", true, every_launch),
        older_system("macOS 12".into(), runs_before(platform, monterey)),
    ]
}

fn device(platform: Platform, obstacle: Option<String>) -> Vec<Scenario> {
    // The first version whose dyld keeps a table of an app's conformances.
    let (system, tables) = match platform.os {
        Os::Tvos => ("tvOS", 16),
        Os::Watchos => ("watchOS", 9),
        Os::Visionos => ("visionOS", 1),
        _ => ("iOS", 16),
    };
    let on_device = !platform.simulator;
    let first_launch = "An install, an update of the app or the system, and every restart void dyld's table. Unless \
                        the system has built it ahead, the next launch writes it and scans these records.";
    let gets_table = on_device && obstacle.is_none();
    let later_launch = "dyld looks conformances up in a hash table in the launch closure. These records are not \
                        scanned at all, not even for a cast that fails, unless the image is loaded with dlopen.";
    let profiled = "Running with DYLD_INSERT_LIBRARIES, DYLD_FRAMEWORK_PATH or the like, as Xcode and Instruments \
                    usually do, turns dyld's table off. Such a profile overstates what users pay.";
    let simulated = "dyld saves no launch closure in a simulator or for an iOS app on a Mac. Every launch scans \
                     these records.";
    let mut scenarios = vec![
        scanning("first-launch", format!("{system} {tables}+, first launch"), gets_table, first_launch),
        Scenario {
            scans: false,
            ..scanning(LATER_LAUNCH, format!("{system} {tables}+, later launches"), gets_table, later_launch)
        },
    ];
    scenarios.extend(obstacle.map(|obstacle| {
        let explanation =
            format!("{obstacle}, so dyld keeps no table, and every launch scans these records.");
        scanning(NO_TABLE, format!("{system} {tables}+, every launch"), on_device, explanation)
    }));
    if tables > 1 {
        let previous = format!("{system} {}", tables - 1);
        let system_only =
            "dyld has a table for the system's libraries alone. Every launch scans these records.";
        scenarios.push(scanning(
            "system-table",
            &previous,
            on_device && runs_before(platform, tables),
            system_only,
        ));
        scenarios.push(older_system(previous, on_device && runs_before(platform, tables - 1)));
    }
    scenarios.push(scanning("simulator", "Simulator, or on a Mac", platform.simulator, simulated));
    scenarios.push(scanning("profiled", "From Xcode or Instruments", false, profiled));
    scenarios
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applicable(os: Os, major: u16, simulator: bool) -> Vec<String> {
        let scenarios = on_platform(Platform { os, simulator, minimum: Some((major, 0)) }, None);
        scenarios.into_iter().filter(|scenario| scenario.applies).map(|scenario| scenario.key).collect()
    }

    #[test]
    fn the_minimum_system_decides_who_scans() {
        assert_eq!(applicable(Os::Ios, 17, false), ["first-launch", LATER_LAUNCH]);
        assert_eq!(applicable(Os::Ios, 15, false), ["first-launch", LATER_LAUNCH, "system-table"]);
        assert_eq!(
            applicable(Os::Ios, 13, false),
            ["first-launch", LATER_LAUNCH, "system-table", OLDER_SYSTEM]
        );
        assert_eq!(applicable(Os::Watchos, 9, false), ["first-launch", LATER_LAUNCH]);
        assert_eq!(applicable(Os::Ios, 13, true), ["simulator"]);
        assert_eq!(applicable(Os::Macos, 12, false), ["mac"]);
        assert_eq!(applicable(Os::Macos, 10, false), ["mac", OLDER_SYSTEM]);
    }
}
