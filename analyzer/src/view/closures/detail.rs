//! One allocation site: what it lays out, and who makes and uses it.

use swiftscope_demangle::Style;
use swiftscope_model::{Content, Detail, Entry, Fact, Figure, Known, Link, ListKind, Section, Unit};

use super::find;
use crate::analysis::closures::{self, Kind, Site, ValueUse};
use crate::analysis::functions::{self, FunctionName};
use crate::analysis::layout::{Field, Part};
use crate::analysis::source;
use crate::image::Address;
use crate::view::types::byte_map;
use crate::{Result, Subject};

pub(in crate::view) async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    let (site, _) = find(subject, id).await?;
    // Names are recovered only by the pass over every function.
    functions::functions(subject).await;
    let name = FunctionName::at(subject, site.function);
    let module = crate::view::functions::origin(&name);
    let names = closures::capture_names(subject, site.code, site.captures().len());

    Ok(Detail {
        title: name.title(),
        subtitle: format!("{}{module}, allocated at {}", site.kind.label(), site.address),
        full_name: name.styled(Style::Stable),
        symbol: name.symbol.map(Into::into),
        source: source::of_site(subject.binary, site.address),
        facts: vec![
            Fact::new("Size", site.size()),
            Fact::new("References", site.references()),
            Fact::new("Captures", site.capture_count()),
        ],
        sections: [Some(layout(&site, &names)), captures(&site, &names), Some(origin(subject, &site))]
            .into_iter()
            .flatten()
            .collect(),
        ..Detail::default()
    })
}

fn layout(site: &Site, names: &[String]) -> Section {
    let mut parts = site.parts();
    let captures = parts.iter_mut().filter(|part| part.layout().is_some());
    captures.zip(names).for_each(|(part, name): (&mut Part, _)| part.name.clone_from(name));
    let notes = [
        (
            site.context.is_none(),
            "Its metadata has no capture descriptor: reflection was off, or it captures an opened existential.",
        ),
        (site.is_traced && site.allocated_bytes.is_none(), "The code works out the size at run time."),
        (
            site.kind == Kind::Existential,
            "The value does not fit an existential’s 24-byte buffer, so it gets a box, with the same records as a context.",
        ),
        (
            site.kind == Kind::Either,
            "A closure with one capture and the box of a variable, an existential or an indirect case have the same records, and the code does not show which this is.",
        ),
        (
            site.may_share_record(),
            "Boxes of one reference share a record, as do boxes of trivial types of one size, so this type may be another box’s.",
        ),
    ];
    let notes: Vec<_> = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note).collect();
    Section {
        title: "Layout".into(),
        note: (!notes.is_empty()).then(|| notes.join(" ")),
        content: Content::ByteMap(byte_map(parts, site.size().value.unwrap_or(0))),
    }
}

fn captures(site: &Site, names: &[String]) -> Option<Section> {
    let row = |(index, capture): (usize, &Field)| {
        let layout = site.layout_of(capture);
        let is_after_model = site.captures()[..=index].iter().any(|it| !it.layout.modelled.is_empty());
        let known = if is_after_model { Known::Modelled } else { Known::Computed };
        let offset = match capture.offset {
            Some(offset) => Entry { known, ..Entry::text(offset.to_string()) },
            None => Figure::unknown(Unit::Bytes, None, "it is set at run time").into(),
        };
        vec![
            Entry::text(names.get(index).map_or(capture.label(), String::as_str)),
            Entry { link: layout.link(), ..Entry::text(&*layout.name) },
            offset,
            layout.figure(layout.size).into(),
            layout.retains_figure().into(),
        ]
    };
    let rows = site.captures().iter().enumerate().map(row);
    (!site.captures().is_empty()).then(|| Section {
        title: "Captures".into(),
        note: names.is_empty().then(|| "A capture descriptor gives types, but no names.".into()),
        content: Content::table(&["Name", "Type", "Offset", "Size", "References"], rows),
    })
}

fn origin(subject: Subject<'_>, site: &Site) -> Section {
    let function = |address: Address| {
        let name = FunctionName::at(subject, address);
        let link = Link::to(subject.binary.id, ListKind::Functions, address.to_string());
        Entry { link: Some(link), symbol: name.symbol.map(Into::into), ..Entry::text(name.title()) }
    };
    let address = |address: Address| Entry::text(address.to_string());
    let rows = [
        ("Function", Some(function(site.function))),
        ("Allocates through", site.helper.map(function)),
        ("Closure", site.code.map(function)),
        (
            "Passed to",
            if let Some(ValueUse::Passed(callee)) = site.value_use { callee.map(function) } else { None },
        ),
        ("Destructor", Some(function(site.metadata.destructor))),
        ("Metadata", Some(address(site.metadata.address))),
        ("Capture descriptor", site.metadata.descriptor.map(address)),
    ];
    let rows = rows.into_iter().filter_map(|(part, entry)| Some(vec![Entry::text(part), entry?]));
    Section {
        title: "Site".into(),
        note: (!site.is_traced).then(|| {
            "The function refers to this metadata here, but its way to `swift_allocObject` could not be followed.".into()
        }),
        content: Content::table(&["Part", "Value"], rows),
    }
}
