//! Answers the Run view: where a run can start, and the steps of one.

use swiftscope_model::{MOST_RUN_STEPS, Response, RunRequest, RunStart, RunSteps, Runnable, Starts};

use crate::analysis::calls::Program;
use crate::analysis::functions::{self, FunctionName};
use crate::image::Address;
use crate::replay::{Replay, is_written};
use crate::run::{self, Signatures, Start};
use crate::{Error, Result, Subject, scene};

/// How many functions are offered at once.
const MOST_STARTS: usize = 100;

/// `subject` is the image that the request's start names.
pub async fn answer(subject: Subject<'_>, request: &RunRequest) -> Result<Response> {
    let start = request.start();
    if let RunRequest::Starts(_, words) = request {
        return Ok(Response::Starts(starts(subject, start, words).await?));
    }
    let function = function(subject, start).await?;
    let replay = Replay::of(subject, &Start { function, arguments: start.arguments.clone() }).await?;
    Ok(match *request {
        RunRequest::Steps(_, grain, ref steps) => {
            let end = steps.end.min(replay.count(grain)).min(steps.start.saturating_add(MOST_RUN_STEPS));
            if steps.start >= end {
                return Err(Error::NotFound("such steps in this run".into()));
            }
            let name = function
                .map_or(subject.binary.origin.name.clone(), |it| FunctionName::at(subject, it).title());
            let scene =
                scene::run::steps(subject, &replay, grain, steps.start..end, &format!("A run of {name}"))
                    .await?;
            Response::Steps(RunSteps { grain, first: steps.start, scene })
        }
        RunRequest::Seek { grain, from, goal, backwards, .. } => {
            Response::Step(replay.seek(grain, from, goal, backwards))
        }
        _ => Response::Run(replay.summary()),
    })
}

async fn function(subject: Subject<'_>, start: &RunStart) -> Result<Option<Address>> {
    let Some(typed) = &start.function else { return Ok(None) };
    let program = Program::of(vec![subject]).await;
    Ok(Some(program.start(program.find(typed).await?)))
}

async fn starts(subject: Subject<'_>, start: &RunStart, words: &str) -> Result<Starts> {
    let mut signatures = Signatures::of(subject).await?;
    let (bounds, words) = (&functions::functions(subject).await.bounds, words.to_lowercase());
    let mut functions = Vec::new();
    for index in 0..bounds.len() {
        subject.job.tick("Reading names", index, bounds.len()).await;
        let address = bounds.range(index).start;
        let name = FunctionName::at(subject, address);
        let has_words = || words.split_whitespace().all(|word| name.title().to_lowercase().contains(word));
        if name.tree.as_ref().is_some_and(|tree| is_offered(tree.root())) && has_words() {
            functions.extend(runnable(subject, &mut signatures, address));
        }
        if functions.len() > MOST_STARTS {
            break;
        }
    }
    let has_more = functions.len() > MOST_STARTS;
    functions.truncate(MOST_STARTS);
    let chosen = match function(subject, start).await {
        Ok(Some(address)) => runnable(subject, &mut signatures, address),
        _ => None,
    };
    Ok(Starts { has_entry_point: run::entry_point(subject).is_ok(), chosen, functions, has_more })
}

/// Accessors, closures and the pieces of async functions can be named, but would crowd the list.
fn is_offered(root: swiftscope_demangle::Node<'_>) -> bool {
    let is_function =
        |it: swiftscope_demangle::Declaration<'_>| it.kind == swiftscope_demangle::DeclarationKind::Function;
    is_written(root) && root.layers().count() == 1 && root.declaration().is_some_and(is_function)
}

/// It goes by its name, which another build of it has too.
fn runnable(subject: Subject<'_>, signatures: &mut Signatures<'_>, address: Address) -> Option<Runnable> {
    let (name, parameters) = (FunctionName::at(subject, address), signatures.parameters(address).ok()?);
    let key = if name.symbol.is_some() { name.title() } else { address.to_string() };
    Some(Runnable { key, name: name.title(), parameters })
}
