//! A list as CSV or JSON.

use std::borrow::Cow;

use serde_json::json;
use swiftscope_model::{ExportFormat, ListQuery, Row, SourceLine};

use crate::{App, Error, Job, Result};

/// Every row that a query selects, whatever its window.
pub async fn list(app: &App, query: ListQuery, format: ExportFormat, job: &Job) -> Result<String> {
    let list = super::list(app, &ListQuery { offset: 0, limit: usize::MAX, ..query }, job).await?;
    let columns: Vec<_> = list.columns.iter().map(|column| column.key.to_string()).collect();
    let images: Vec<_> = app.binaries.iter().map(|binary| binary.origin.name.as_str()).collect();
    export(&columns, &list.rows, &images, format)
}

/// Rows under the keys of their columns, each figure beside how it is known. Given the names of the app's
/// images, each row ends with its image and its line.
pub fn export(columns: &[String], rows: &[Row], images: &[&str], format: ExportFormat) -> Result<String> {
    match format {
        ExportFormat::Csv => csv(columns, rows, images).map_err(|error| Error::Read(error.to_string())),
        ExportFormat::Json => Ok(json(columns, rows, images)),
    }
}

fn csv(columns: &[String], rows: &[Row], images: &[&str]) -> csv::Result<String> {
    let mut text = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut text);
    let figures = columns.iter().flat_map(|key| [key.clone(), format!("{key}_known")]);
    let headings = ["name", "module", "tags", "id"].map(String::from).into_iter().chain(figures);
    writer.write_record(
        headings.chain(["image", "source"].map(String::from).into_iter().filter(|_| !images.is_empty())),
    )?;
    for row in rows {
        for text in [&row.title, row.module.as_deref().unwrap_or_default(), &row.tags.join("; "), &row.id] {
            writer.write_field(as_text(text).as_bytes())?;
        }
        for figure in &row.figures {
            writer.write_field(figure.value.map(|value| value.to_string()).unwrap_or_default())?;
            writer.write_field(figure.known.label())?;
        }
        let source = row.source.as_ref().map(SourceLine::in_full).unwrap_or_default();
        let place = images.get(row.image).into_iter().flat_map(|image| [*image, &source]);
        writer.write_record(place.map(|text| as_text(text).into_owned()))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// A spreadsheet runs a cell that starts like a formula, as `-[View init]` and `== infix` do.
fn as_text(name: &str) -> Cow<'_, str> {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}").into() } else { name.into() }
}

fn json(columns: &[String], rows: &[Row], images: &[&str]) -> String {
    let row = |row: &Row| {
        let mut object = json!({"name": row.title, "module": row.module, "tags": row.tags, "id": row.id});
        for (key, figure) in columns.iter().zip(&row.figures) {
            object[key] = json!({"value": figure.value, "known": figure.known});
        }
        if let Some(image) = images.get(row.image) {
            object["image"] = json!(image);
            object["source"] = json!(row.source);
        }
        object.to_string()
    };
    format!("{{\"schema\":1,\"rows\":[\n{}\n]}}\n", rows.iter().map(row).collect::<Vec<_>>().join(",\n"))
}

#[cfg(test)]
mod tests {
    use swiftscope_model::{Figure, Known};

    use super::*;

    #[test]
    fn names_stay_text() {
        let row = |title| Row { figures: vec![Figure::bytes(8, Known::Read)], ..Row::new("", title, None) };
        let rows = [row("=1+1"), row("a, \"b\"")];
        let export = |format| export(&["size".into()], &rows, &["@App"], format).unwrap();
        assert_eq!(
            export(ExportFormat::Csv),
            "name,module,tags,id,size,size_known,image,source\n'=1+1,,,,8,read,'@App,\n\"a, \"\"b\"\"\",,,,8,read,'@App,\n"
        );
        let json: serde_json::Value = serde_json::from_str(&export(ExportFormat::Json)).unwrap();
        assert_eq!([&json["rows"][0]["name"], &json["rows"][0]["image"]], ["=1+1", "@App"]);
        assert_eq!(json["rows"][1]["size"]["value"], 8);
    }
}
