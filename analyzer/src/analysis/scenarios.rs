//! The situations in which an image's conformance records are scanned, and those in which dyld spares it.

use swiftscope_model::{Os, Platform, Scenario};

/// The key of the one scenario in which dyld has a table of the app's conformances.
pub const LATER_LAUNCH: &str = "later-launch";

/// The key of the scenario for ELF.
pub const LINUX: &str = "linux";

/// The key of the scenario for systems whose dyld knows nothing of conformances.
pub const OLDER_SYSTEM: &str = "older-system";

/// The situations on an image's platform, those that its users can be in first.
pub fn scenarios(platform: Platform) -> Vec<Scenario> {
    let mut scenarios = match platform.os {
        Os::Linux => vec![scanning(
            LINUX,
            "Linux",
            true,
            "Linux has no precomputed table. The first cast of each type to each protocol scans these records, \
             and those of every other Swift library in the process.",
        )],
        Os::Macos | Os::Catalyst => mac(platform),
        _ => device(platform),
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

fn device(platform: Platform) -> Vec<Scenario> {
    // The first version whose dyld keeps a table of an app's conformances.
    let (system, tables) = match platform.os {
        Os::Tvos => ("tvOS", 16),
        Os::Watchos => ("watchOS", 9),
        Os::Visionos => ("visionOS", 1),
        _ => ("iOS", 16),
    };
    let on_device = !platform.simulator;
    let first_launch = "dyld's table is written during the first launch after an install, an app update or a system \
                        update, and is used from the next. That one launch scans these records.";
    let later_launch = "dyld looks conformances up in a hash table in the launch closure. These records are not \
                        scanned at all, not even for a cast that fails, unless the image is loaded with dlopen.";
    let profiled = "Running with DYLD_INSERT_LIBRARIES, DYLD_FRAMEWORK_PATH or the like, as Xcode and Instruments \
                    usually do, turns dyld's table off. Such a profile overstates what users pay.";
    let simulated = "dyld saves no launch closure in a simulator or for an iOS app on a Mac. Every launch scans \
                     these records.";
    let mut scenarios = vec![
        scanning("first-launch", format!("{system} {tables}+, first launch"), on_device, first_launch),
        Scenario {
            scans: false,
            ..scanning(LATER_LAUNCH, format!("{system} {tables}+, later launches"), on_device, later_launch)
        },
    ];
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
        let scenarios = scenarios(Platform { os, simulator, minimum: Some((major, 0)) });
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
