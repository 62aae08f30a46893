//! A list as CSV or JSON.

use std::borrow::Cow;

use serde_json::json;
use swiftscope_model::{ExportFormat, ListPage, Row};

use crate::{Error, Result};

/// The rows of `list`, each figure beside how it is known.
pub fn export(list: &ListPage, format: ExportFormat) -> Result<String> {
    match format {
        ExportFormat::Csv => csv(list).map_err(|error| Error::Read(error.to_string())),
        ExportFormat::Json => Ok(json(list)),
    }
}

fn csv(list: &ListPage) -> csv::Result<String> {
    let mut text = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut text);
    let figures =
        list.columns.iter().flat_map(|column| [column.key.clone(), format!("{}_known", column.key)]);
    writer.write_record(["name", "module", "tags", "id"].map(String::from).into_iter().chain(figures))?;
    for row in &list.rows {
        for text in [&row.title, row.module.as_deref().unwrap_or_default(), &row.tags.join("; "), &row.id] {
            writer.write_field(as_text(text).as_bytes())?;
        }
        for figure in &row.figures {
            writer.write_field(figure.value.map(|value| value.to_string()).unwrap_or_default())?;
            writer.write_field(figure.known.label())?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.flush()?;
    drop(writer);
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// A spreadsheet runs a cell that starts like a formula, as `-[View init]` and `== infix` do.
fn as_text(name: &str) -> Cow<'_, str> {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}").into() } else { name.into() }
}

fn json(list: &ListPage) -> String {
    let row = |row: &Row| {
        let mut object = json!({"name": row.title, "module": row.module, "tags": row.tags, "id": row.id});
        for (column, figure) in list.columns.iter().zip(&row.figures) {
            object[&column.key] = json!({"value": figure.value, "known": figure.known});
        }
        object.to_string()
    };
    format!("{{\"schema\":1,\"rows\":[\n{}\n]}}\n", list.rows.iter().map(row).collect::<Vec<_>>().join(",\n"))
}

#[cfg(test)]
mod tests {
    use swiftscope_model::{Choice, Figure, Known};

    use super::*;

    #[test]
    fn names_stay_text() {
        let row = |title: &str| Row {
            title: title.into(),
            figures: vec![Figure::bytes(8, Known::Read)],
            ..Row::default()
        };
        let rows = vec![row("=1+1"), row("a, \"b\"")];
        let list = ListPage { columns: vec![Choice::new("size", "Size")], rows, ..ListPage::default() };
        assert_eq!(
            export(&list, ExportFormat::Csv).unwrap(),
            "name,module,tags,id,size,size_known\n'=1+1,,,,8,read\n\"a, \"\"b\"\"\",,,,8,read\n"
        );
        let json: serde_json::Value =
            serde_json::from_str(&export(&list, ExportFormat::Json).unwrap()).unwrap();
        assert_eq!(json["rows"][0]["name"], "=1+1");
        assert_eq!(json["rows"][1]["size"]["value"], 8);
    }
}
