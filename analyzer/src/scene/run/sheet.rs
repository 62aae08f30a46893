//! One step's picture before it is compared with the last: what is new in it is active, and what has moved travels.

use swiftscope_model::{Hue, Known};

use crate::scene::{SceneBuilder, block, cell};

/// A cell to be.
#[derive(Clone, Default)]
pub struct Row {
    pub key: String,
    pub label: String,
    pub text: String,
    pub group: String,
    pub offset: Option<u64>,
    pub bytes: Option<u64>,
    pub hue: Hue,
    /// Whether a change in it is beside the point.
    pub is_quiet: bool,
    /// Whether the step reads it.
    pub is_read: bool,
    /// The id of what it points at.
    pub target: Option<String>,
    /// The value that starts in it, if that can have come from elsewhere or go on from here.
    pub cargo: Option<String>,
    /// Whether it is a parameter or a result, whose value has certainly moved.
    pub is_passed: bool,
}

impl Row {
    pub fn new(key: impl Into<String>, label: impl Into<String>, text: impl Into<String>, hue: Hue) -> Self {
        Self { key: key.into(), label: label.into(), text: text.into(), hue, ..Self::default() }
    }
}

/// A block to be.
#[derive(Clone, Default)]
pub struct Panel {
    pub id: String,
    pub region: &'static str,
    pub title: String,
    pub note: String,
    pub rows: Vec<Row>,
    pub is_dead: bool,
    /// Whether it comes from the model of the library.
    pub is_modelled: bool,
}

impl Panel {
    pub fn new(
        id: impl Into<String>,
        region: &'static str,
        title: impl Into<String>,
        rows: Vec<Row>,
    ) -> Self {
        Self { id: id.into(), region, title: title.into(), rows, ..Self::default() }
    }

    pub fn id_of(&self, row: &Row) -> String {
        format!("{}.{}", self.id, row.key)
    }
}

#[derive(Default)]
pub struct Sheet {
    pub panels: Vec<Panel>,
}

impl Sheet {
    fn rows(&self) -> impl Iterator<Item = (String, &Panel, &Row)> {
        self.panels.iter().flat_map(|panel| panel.rows.iter().map(move |row| (panel.id_of(row), panel, row)))
    }

    /// Puts it on an empty stage. Values travel only if the step before is in the scene too.
    pub fn put_on(&self, stage: &mut SceneBuilder, before: Option<&Self>, can_travel: bool) {
        for panel in &self.panels {
            let cells = panel.rows.iter().map(|row| {
                let draft =
                    cell(&row.key, &row.label, row.hue).value(&row.text).group(&row.group).bytes(row.bytes);
                if row.offset.is_some() { draft.at(row.offset) } else { draft }
            });
            let known = if panel.is_modelled { Known::Modelled } else { Known::Read };
            stage.place(panel.region, block(&panel.id, &panel.title, known).note(&panel.note).cells(cells));
            if panel.is_dead {
                stage.fade(&panel.id);
            } else if before.is_none_or(|before| before.panels.iter().all(|old| old.id != panel.id)) {
                stage.touch(&panel.id);
            }
        }
        for (id, panel, row) in self.rows().filter(|(_, panel, _)| !panel.is_dead) {
            let old =
                before.and_then(|before| before.rows().find(|(old, ..)| *old == id)).map(|(.., row)| row);
            let is_new = old.is_none_or(|old| {
                (&old.text, &old.cargo) != (&row.text, &row.cargo)
                    || row.target.is_some() && row.target != old.target
            });
            let is_furniture =
                old.is_none() && row.cargo.is_none() && row.group.is_empty() && panel.region != super::HEAP;
            let is_active =
                row.is_read || is_new && !row.is_quiet && row.hue != Hue::Padding && !is_furniture;
            if is_active {
                stage.touch(&id);
            }
            match row.target.as_ref().filter(|target| stage.has(target)) {
                Some(target) if is_active => _ = stage.point(&id, target),
                Some(target) => _ = stage.point_quietly(&id, target),
                None => {}
            }
            if let Some(origin) =
                before.filter(|_| is_new && can_travel).and_then(|it| it.origin_of(&id, row))
            {
                stage.send(&origin, &id);
            }
        }
    }

    /// The one cell of this picture that a new value can have come from. A digit alone proves too little.
    fn origin_of(&self, id: &str, row: &Row) -> Option<String> {
        let cargo = row.cargo.as_ref()?;
        let holds = |(other, panel, old): &(String, &Panel, &Row)| {
            old.cargo.as_ref() == Some(cargo) && other != id && !panel.is_dead
        };
        let holders: Vec<_> = self.rows().filter(holds).collect();
        let result = holders.iter().find(|(.., old)| old.key == super::memory::RESULT);
        let innermost = holders.iter().rfind(|(_, panel, _)| panel.region == super::STACK).map(|it| &it.1.id);
        let near: Vec<_> =
            holders.iter().filter(|it| innermost.is_none_or(|frame| *frame == it.1.id)).collect();
        let only = near.first().copied().filter(|_| near.len() == 1 && (row.is_passed || cargo.len() > 1));
        result.or(only).map(|(origin, ..)| origin.clone())
    }
}
