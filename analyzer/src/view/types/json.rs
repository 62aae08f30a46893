//! What `swiftscope types --json` gives an image.

use serde::Serialize;
use swiftscope_model::Known;

use crate::Subject;
use crate::analysis::layout::{self, Layouts, Shape, Storage, TypeSummary};
use crate::image::Address;

#[derive(Serialize)]
pub(super) struct Json {
    types: Vec<TypeFields>,
    debug_only_types: Vec<String>,
}

#[derive(Serialize)]
struct TypeFields {
    name: String,
    module: Option<String>,
    kind: &'static str,
    descriptor: Address,
    generic: bool,
    reflection: bool,
    size: Option<u64>,
    stride: Option<u64>,
    alignment: Option<u64>,
    existential: Option<&'static str>,
    boxed_because: Option<&'static str>,
    instance_size: Option<u64>,
    added_size: Option<u64>,
    known: Known,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    modelled_on: Vec<ModelFields>,
    at_least: Option<u64>,
    unknown_because: Option<String>,
    padding: Option<u64>,
    retains: Option<u64>,
    reordering_saves: u64,
    fields: Vec<FieldFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cases: Option<Vec<CaseFields>>,
}

#[derive(Serialize)]
struct ModelFields {
    r#type: String,
    holds_for: &'static str,
    source: &'static str,
}

#[derive(Serialize)]
struct FieldFields {
    name: Option<String>,
    r#type: Option<String>,
    offset: Option<u64>,
    size: Option<u64>,
}

#[derive(Serialize)]
struct CaseFields {
    name: Option<String>,
    r#type: Option<String>,
    size: Option<u64>,
    indirect: bool,
}

pub(super) async fn json(subject: Subject<'_>) -> Json {
    let (rows, layouts) = (layout::summaries(subject).await, Layouts::of(subject).await);
    let debug_only_types = layout::debug_only_types(subject).await.0.clone();
    Json { types: rows.0.iter().map(|row| type_fields(row, &layouts)).collect(), debug_only_types }
}

fn type_fields(row: &TypeSummary, layouts: &Layouts<'_>) -> TypeFields {
    let (value, body) = (&row.value, row.body());
    let mut type_names = layouts.member_type_names(row.descriptor).into_iter();
    let fields = body.fields().iter().map(|field| FieldFields {
        name: field.name.as_deref().map(Into::into),
        r#type: type_names.next().flatten(),
        offset: field.offset,
        size: field.layout.exact_size(),
    });
    let fields = fields.collect();
    let case = |case: &layout::Case| CaseFields {
        name: case.name.as_deref().map(Into::into),
        r#type: type_names.next().flatten(),
        size: case.payload.as_ref().map_or(Some(0), |payload| payload.exact_size()),
        indirect: case.indirect,
    };
    let cases = if let Shape::Enum(shape) = &value.shape {
        Some(shape.cases.iter().map(case).collect())
    } else {
        None
    };
    let (existential, boxed_because) = match value.storage() {
        Some(Storage::Inline) => (Some("inline"), None),
        Some(Storage::Boxed(reason)) => (Some("boxed"), Some(reason.label())),
        None => (None, None),
    };
    let model = |model: &layout::Model| ModelFields {
        r#type: model.name.to_string(),
        holds_for: model.source.holds_for,
        source: model.source.origin,
    };
    TypeFields {
        name: row.name.clone(),
        module: row.module.clone(),
        kind: row.kind,
        descriptor: row.descriptor,
        generic: row.is_generic,
        reflection: row.has_reflection,
        size: value.exact_size(),
        stride: value.exact_size().map(|_| value.stride()),
        alignment: value.exact_size().map(|_| value.alignment),
        existential,
        boxed_because,
        instance_size: row.instance.as_ref().and_then(|instance| instance.layout.exact_size()),
        added_size: row.instance.as_ref().and_then(|instance| instance.added()?.exact_size()),
        known: body.known(),
        modelled_on: body.modelled.iter().map(model).collect(),
        at_least: body.unknown.as_ref().map(|_| body.size),
        unknown_because: body.unknown.as_ref().map(ToString::to_string),
        padding: body.hidden_padding.is_none().then_some(body.padding),
        retains: value.hidden_retains.is_none().then_some(value.retains),
        reordering_saves: row.saving,
        fields,
        cases,
    }
}
