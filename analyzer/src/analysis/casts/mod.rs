//! The places where code casts, and the types that it casts to.

mod cast_type;

use std::rc::Rc;

use serde::Serialize;

pub use cast_type::{CastType, CastTypes};

use super::functions::{self, Counted, FunctionName};
use crate::Subject;
use crate::code::{Call, Caster, Decoder, Runtime, Trace};
use crate::image::Address;

/// A call that casts. It is a place in the code, which may run never or often.
#[derive(Clone, Debug)]
pub struct Cast {
    /// The instruction.
    pub site: Address,
    /// The start of its function.
    pub function: Address,
    /// What it calls.
    pub via: Via,
    /// What it casts to, if the code shows it.
    pub target: Option<Rc<CastType>>,
}

/// What a cast calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Via {
    /// The runtime's function of that name.
    Runtime(Rc<str>),
    /// Library code that casts.
    Library(Caster),
}

impl Via {
    /// What the reader sees.
    pub fn label(&self) -> &str {
        match self {
            Self::Runtime(name) => name,
            Self::Library(caster) => caster.label(),
        }
    }
}

/// Every cast of an image, by address.
pub struct Casts(pub Vec<Cast>);

/// Finds the casts, by tracing again the functions that have any.
pub async fn casts(subject: Subject<'_>) -> Rc<Casts> {
    let find = async {
        let functions = functions::functions(subject).await;
        let mut decoder = subject.decoder(&functions.bounds);
        let targets = CastTypes::new(subject);
        let (mut casts, mut trace) = (Vec::new(), Trace::default());
        for (index, function) in functions.all.iter().enumerate() {
            if function.calls[Counted::Cast] + function.calls[Counted::IndirectCast] > 0
                && decoder.retrace(index, &mut trace).is_ok()
            {
                subject.job.checkpoint("Finding casts", index as u64, functions.all.len() as u64).await;
                let start = functions.bounds.range(index).start;
                casts.extend(
                    trace
                        .calls
                        .iter()
                        .filter_map(|call| Cast::of(call, start, &trace, &mut decoder, &targets)),
                );
            }
        }
        Casts(casts)
    };
    subject.binary.cached(find).await
}

impl Cast {
    /// The cast that a call makes, if it makes one.
    pub fn of<'a>(
        call: &Call<'a>,
        function: Address,
        trace: &Trace<'a>,
        decoder: &mut Decoder<'a>,
        targets: &CastTypes<'_>,
    ) -> Option<Self> {
        let (via, target) = match call.runtime? {
            Runtime::IndirectCast(caster) => (Via::Library(caster), None),
            Runtime::Cast(to) => {
                (Via::Runtime(decoder.symbol(call.callee?)?.into()), targets.of(to, call, trace, decoder))
            }
            _ => return None,
        };
        Some(Self { site: call.site, function, via, target })
    }

    /// Whether it only calls library code that casts.
    pub fn is_indirect(&self) -> bool {
        matches!(self.via, Via::Library(_))
    }

    /// The Swift protocols whose conformances it looks up.
    pub fn protocols(&self) -> &[String] {
        self.target.as_ref().map_or(&[], |target| &target.protocols)
    }

    /// Its names, for JSON, findings and comparisons.
    pub fn summary(&self, subject: Subject<'_>) -> Summary {
        let function = FunctionName::at(subject, self.function);
        Summary {
            address: self.site,
            function: function.name(),
            function_address: self.function,
            function_symbol: function.symbol.map(Into::into),
            module: function.module().map(Into::into),
            recovered: function.recovered().is_some(),
            target: self.target.as_ref().map(|target| target.name.clone()),
            protocols: self.protocols().to_vec(),
            via: self.via.label().into(),
            indirect: self.is_indirect(),
        }
    }
}

/// A cast's names. What is unknown is none.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The instruction.
    pub address: Address,
    /// The name of its function.
    pub function: Option<String>,
    /// Where that function starts.
    pub function_address: Address,
    /// That function's symbol.
    pub function_symbol: Option<String>,
    /// That function's module.
    pub module: Option<String>,
    /// Whether the function's name and module are recovered, for want of a symbol.
    pub recovered: bool,
    /// The type that it casts to, with its module.
    pub target: Option<String>,
    /// The Swift protocols whose conformances it looks up.
    pub protocols: Vec<String>,
    /// The function that it calls.
    pub via: String,
    /// Whether it only calls library code that casts.
    pub indirect: bool,
}

/// The summary of every cast, by address.
pub async fn summaries(subject: Subject<'_>) -> impl Iterator<Item = Summary> {
    let casts = casts(subject).await;
    (0..casts.0.len()).map(move |index| casts.0[index].summary(subject))
}
