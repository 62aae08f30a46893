//! What of an image could not be read, in the detail that a budget needs to say which limits that spoils.

use serde::{Deserialize, Serialize};

use crate::analysis::functions::{self, Counted, FunctionName};
use crate::analysis::layout::{self, Unknown};
use crate::code::Undecodable;
use crate::swift::sections::SwiftSection;
use crate::{Part, Subject};

/// One thing that could not be read. This is part of the saved report's format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    /// What it leaves in doubt.
    pub part: Part,
    /// The type or function; for another part, the problem's text.
    pub name: String,
    /// The module of that type or function, if it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
}

impl Unread {
    pub(super) fn problem(name: String, part: Part) -> Self {
        Self { part, name, module: None }
    }
}

/// All of them, once every analysis has run.
pub(super) async fn unread(subject: Subject<'_>) -> Vec<Unread> {
    for section in [SwiftSection::Protocols, SwiftSection::Fields, SwiftSection::Captures] {
        subject.binary.note_if_blank(section);
    }
    let problems = subject.binary.problems_by_part().into_iter().filter(|(_, part)| *part != Part::Function);
    let mut unread: Vec<_> = problems.map(|(problem, part)| Unread::problem(problem, part)).collect();

    // The other causes are those for which the size is set at run time.
    for summary in &layout::summaries(subject).await.0 {
        if matches!(summary.body().unknown, Some(Unknown::Unreadable(_) | Unknown::NoReflection(_))) {
            unread.push(Unread {
                part: Part::Type,
                name: summary.name.clone(),
                module: summary.module.clone(),
            });
        }
    }

    let functions = functions::functions(subject).await;
    for (index, function) in functions.all.iter().enumerate() {
        subject.job.tick("Reading names", index, functions.all.len()).await;
        let part = match function.frame {
            Ok(_) if function.calls.get(Counted::Direct).is_err() => Part::Sites,
            // A jump table is no function, and missing code is one problem for all its functions.
            Ok(_) | Err(Undecodable::JumpTable | Undecodable::Missing) => continue,
            Err(_) => Part::Function,
        };
        let name = FunctionName::at(subject, functions.bounds.range(index).start);
        unread.push(Unread { part, name: name.title(), module: name.module().map(Into::into) });
    }
    unread.extend(
        functions::unnamed_runtime(subject).map(|why| Unread::problem(why.to_string(), Part::Runtime)),
    );
    unread
}
