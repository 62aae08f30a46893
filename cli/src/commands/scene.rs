//! `swiftscope scene`: what the page would draw for one row.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use swiftscope_model::{
    Detail, ImageId, Item, Link, ListKind, ListPage, ListQuery, OptionKey, Request, Scene, SceneKey,
    Selection,
};

use crate::app::OpenApp;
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
    let app = OpenApp::open_binary(&args.input)?;
    let images = app.images(args.input.options.image.as_deref())?;
    let item = images.into_iter().find_map(|image| find(&app, image, args).transpose()).transpose()?;
    let item = item.with_context(|| format!("no row matches {}", args.row))?;
    let detail: Detail = app.ask(Request::Detail(item.clone()))?;
    if args.detail {
        return output::print_json(&detail);
    }
    let scene = Some(SceneKey::among(&detail.scenes, args.scene.as_deref())?);
    let link = Link { item, scene, options: args.options.iter().cloned().collect() };
    let scene: Scene = app.ask(Request::Scene(link))?;
    anyhow::ensure!(scene.ignored.is_empty(), "{}", scene.ignored.join(" "));
    output::print_json(&scene)
}

/// The row of one image with that id, else with that title, else the top one with those words.
fn find(app: &OpenApp, image: ImageId, args: &Args) -> Result<Option<Item>> {
    let by_id = Item { image, kind: args.list, id: args.row.clone() };
    if app.ask::<Detail>(Request::Detail(by_id.clone())).is_ok() {
        return Ok(Some(by_id));
    }
    let selection = Selection { search: args.row.clone(), ..Selection::default() };
    let ListPage { rows, .. } =
        app.ask(Request::List(ListQuery::top(1000, vec![image], args.list, selection)))?;
    Ok(rows.iter().find(|row| row.title == args.row).or(rows.first()).map(|row| row.item(args.list)))
}
