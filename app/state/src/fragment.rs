//! A [`Route`] as text, and back.

use swiftscope_model::{Arch, format};

use crate::{Origin, Route, Screen};

const SAMPLE: &str = "sample";
const FILE: &str = "file";
const BUILD: &str = "build";
const ARCH: &str = "arch";
const PROCESS: &str = "process";
const IMAGE: &str = "image";
const MODULE: &str = "module";
const SEARCH: &str = "search";
const SORT: &str = "sort";
const FILTER: &str = "filter";
const ITEM_IMAGE: &str = "in";
const ITEM: &str = "item";
const SCENE: &str = "scene";
/// Stands before the key of each option.
const OPTION: &str = "o.";
/// Counts from 1, as the timeline does.
const STEP: &str = "step";

impl Route {
    /// The link to this place, starting with `#`.
    pub fn href(&self) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        let mut put = |key: &str, value: Option<&str>| {
            if let Some(value) = value {
                query.append_pair(key, value);
            }
        };
        match &self.origin {
            Some(Origin::Sample(key)) => put(SAMPLE, Some(key)),
            Some(Origin::File(name)) => put(FILE, Some(name)),
            None => {}
        }
        put(BUILD, self.build.as_deref());
        put(ARCH, self.arch.map(Arch::name));
        put(PROCESS, self.process.as_deref());
        put(IMAGE, self.image.as_deref());
        for module in &self.modules {
            put(MODULE, Some(module));
        }
        put(SEARCH, (!self.search.is_empty()).then_some(&self.search));
        put(SORT, self.sort.as_deref());
        for filter in &self.filters {
            put(FILTER, Some(filter));
        }
        put(ITEM_IMAGE, self.item_image.as_deref());
        put(ITEM, self.item.as_deref());
        put(SCENE, self.scene.as_deref());
        for (key, value) in &self.options {
            put(&format!("{OPTION}{key}"), Some(value));
        }
        put(STEP, (self.step > 0).then(|| self.step.saturating_add(1).to_string()).as_deref());
        let query = query.finish();
        format!("#/{}{}{query}", self.screen.key(), if query.is_empty() { "" } else { "?" })
    }

    /// As much of a link as makes sense, and the first part of it that does not.
    pub fn parse(fragment: &str) -> (Self, Option<String>) {
        let fragment = fragment.trim_start_matches('#');
        let (path, query) = fragment.split_once('?').unwrap_or((fragment, ""));
        let path = path.trim_matches('/');
        let screen = path.parse().ok();
        let mut fault = screen.is_none().then(|| path.to_owned());
        let mut route = Self { screen: screen.unwrap_or(Screen::Overview), ..Self::default() };
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            if route.take(&key, value.to_string()).is_none() {
                fault.get_or_insert_with(|| format!("{key}={value}"));
            }
        }
        (route, fault.map(|part| format::shorten(&part, 60).into_owned()))
    }

    fn take(&mut self, key: &str, value: String) -> Option<()> {
        match key {
            SAMPLE => self.origin = Some(Origin::Sample(value)),
            FILE => self.origin = Some(Origin::File(value)),
            ARCH => self.arch = Some(Arch::ALL.into_iter().find(|arch| arch.name() == value)?),
            BUILD => self.build = Some(value),
            PROCESS => self.process = Some(value),
            IMAGE => self.image = Some(value),
            MODULE => self.modules.push(value),
            SEARCH => self.search = value,
            SORT => self.sort = Some(value),
            FILTER => self.filters.push(value),
            ITEM_IMAGE => self.item_image = Some(value),
            ITEM => self.item = Some(value),
            SCENE => self.scene = Some(value),
            STEP => self.step = value.parse::<usize>().ok()?.checked_sub(1)?,
            _ => self.set_option(key.strip_prefix(OPTION)?, Some(value)),
        }
        Some(())
    }
}
