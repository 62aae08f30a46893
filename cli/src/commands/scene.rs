//! `swiftscope scene`: what the page would draw for one row.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use swiftscope_analyzer::view;
use swiftscope_model::{Link, ListKind, ListQuery, OptionKey, SceneKey, Selection};

use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// types, dispatch, functions, closures, casts or conformances
    #[arg(value_parser = list_kind)]
    list: ListKind,
    /// The row's id, or words of its name
    #[arg(allow_hyphen_values = true)]
    row: String,
    /// The key of one of the row's scenes [default: the first]
    scene: Option<String>,
    /// Set one of the scene's controls
    #[arg(long = "option", value_name = "KEY=CHOICE", value_parser = option)]
    options: Vec<(OptionKey, String)>,
    /// Print the row's detail, which lists its scenes, instead
    #[arg(long)]
    detail: bool,
    /// Accepted as by every command: the output is always JSON
    #[arg(long)]
    json: bool,
}

fn list_kind(name: &str) -> Result<ListKind, serde::de::value::Error> {
    ListKind::deserialize(name.into_deserializer())
}

fn option(text: &str) -> Result<(OptionKey, String), String> {
    let (key, choice) = text.split_once('=').ok_or("expected KEY=CHOICE")?;
    Ok((key.parse()?, choice.into()))
}

pub fn run(args: &Args) -> Result<()> {
    let app = args.input.open()?;
    let binary = args.input.images(&app)?[0];
    let id = output::analyze(&app, binary, async |subject| {
        if view::detail(subject, args.list, &args.row).await.is_ok() {
            return Ok(Some(args.row.clone()));
        }
        let selection = Selection { search: args.row.clone(), ..Selection::default() };
        let query = ListQuery { image: binary.id, kind: args.list, selection, offset: 0, limit: 1000 };
        let rows = app.list(&query, subject.job).await?.rows;
        Ok(rows.iter().find(|row| row.title == args.row).or(rows.first()).map(|row| row.id.clone()))
    })?;
    let id = id.with_context(|| format!("no row matches {}", args.row))?;

    let detail = output::analyze(&app, binary, async |subject| view::detail(subject, args.list, &id).await)?;
    if args.detail {
        return output::print_json(&detail);
    }
    let scene = Some(SceneKey::among(&detail.scenes, args.scene.as_deref())?);
    let options = args.options.iter().cloned().collect();
    let link = Link { scene, options, ..Link::to(binary.id, args.list, id) };
    output::print_json(&output::analyze(&app, binary, async |subject| view::scene(subject, &link).await)?)
}
