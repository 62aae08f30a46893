//! What a route says of a run: where it starts, its grain, and which of its steps are drawn together.

use std::ops::Range;

use swiftscope_model::{Grain, ImageId, MOST_RUN_STEPS, RunStart};

use crate::{Route, Screen};

/// The option that holds the grain. Those of the arguments are `1`, `2` and so on.
const GRAIN: &str = "by";
/// The option that holds the chosen stretch, as `4-12`. It counts from 1, as the timeline does.
const STRETCH: &str = "steps";
/// How many steps are drawn together, unless the reader chooses a stretch.
const WINDOW: usize = 40;

impl Route {
    /// The first step of a run, in the same app and at the same grain.
    pub fn running(&self, RunStart { function, arguments, .. }: RunStart) -> Self {
        let options = (1..).map(|number: usize| number.to_string()).zip(arguments).collect();
        let mut route =
            Self { item_image: self.item_image.clone(), item: function, options, ..self.to(Screen::Run) };
        route.set_grain(self.grain());
        route
    }

    /// The run that it names.
    pub fn run_start(&self, image: ImageId) -> RunStart {
        let arguments = (1..).map_while(|number: usize| self.options.get(&number.to_string()).cloned());
        RunStart { image, function: self.item.clone(), arguments: arguments.collect() }
    }

    /// What its step is counted in.
    pub fn grain(&self) -> Grain {
        self.options.get(GRAIN).and_then(|grain| grain.parse().ok()).unwrap_or_default()
    }

    /// Changes that. A stretch means nothing at another grain.
    pub fn set_grain(&mut self, grain: Grain) {
        self.set_option(GRAIN, (grain != Grain::default()).then(|| grain.to_string()));
        self.set_stretch(None);
    }

    /// The steps that the reader has chosen.
    pub fn stretch(&self) -> Option<Range<usize>> {
        let (first, last) = self.options.get(STRETCH)?.split_once('-')?;
        let steps = first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?;
        (1..=MOST_RUN_STEPS).contains(&steps.len()).then_some(steps)
    }

    /// Chooses some, or none.
    pub fn set_stretch(&mut self, steps: Option<Range<usize>>) {
        self.set_option(STRETCH, steps.map(|steps| format!("{}-{}", steps.start + 1, steps.end)));
    }

    /// The steps to draw together with its own, of `total`. They depend on nothing but the route, so that a step
    /// looks the same however it was reached. Windows overlap, so that the way into each step can be played.
    pub fn window(&self, total: usize) -> Range<usize> {
        let step = self.step.min(total.saturating_sub(1));
        let start = step / WINDOW * WINDOW;
        let steps = self.stretch().filter(|steps| steps.contains(&step));
        let steps = steps.unwrap_or(start.saturating_sub(1)..start + WINDOW);
        steps.start..steps.end.min(total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_carries_the_whole_start_and_the_stretch() {
        let arguments = vec!["\"a & b\"".into(), String::new(), "-3".into()];
        let start = RunStart { image: 0, function: Some("greet(_:_:times:)".into()), arguments };
        let mut route = Route { step: 50, ..Route::default().running(start.clone()) };
        route.set_grain(Grain::Event);
        route.set_stretch(Some(45..52));
        let (route, fault) = Route::parse(&route.href());
        assert_eq!((route.run_start(0), route.grain(), fault), (start, Grain::Event, None));
        assert_eq!(route.window(1000), 45..52);
    }

    #[test]
    fn every_step_is_in_its_window_with_the_one_before_it() {
        for step in 1..200 {
            let route = Route::parse(&format!("#/run?o.steps=9-3&step={}", step + 1)).0;
            let (window, step) = (route.window(150), step.min(149));
            assert!(window.contains(&step) && window.contains(&(step - 1)) && window.end <= 150, "{step}");
        }
    }
}
