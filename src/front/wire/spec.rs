//! A specification: a second program, which says what the first is to achieve, and judges it.

use std::sync::Arc;

use serde_json::json;

use super::audit::Audited;
use super::hello::{Feature, Hello};
use super::program::Program;
use crate::base::error::Error;
use crate::protocol::Description;

/// The program that takes the steps, and the spec that it is held to, if there is one.
pub(super) struct Programs {
    pub(super) own: Arc<Audited>,
    pub(super) spec: Option<Arc<Audited>>,
    pub(super) description: Description,
}

impl Programs {
    pub(super) fn new(own: Arc<Audited>, spec: Option<Arc<Audited>>) -> Result<Self, Error> {
        let description = match &spec {
            Some(spec) => {
                own.audit_thoroughly();
                describe(&own.program, &spec.program)?
            }
            None => own.program.hello.description,
        };
        Ok(Self { own, spec, description })
    }

    /// The one that is asked about all the processes together. Under a spec, the other never
    /// hears of more than one process at a time.
    pub(super) fn judge(&self) -> &Audited {
        self.spec.as_ref().unwrap_or(&self.own)
    }
}

/// What a submission is taken to be under a spec. Of its own first line, only its name counts. Even its
/// options do not, since an option may hide one of the flags by which it is tested.
fn describe(submission: &Program, spec: &Program) -> Result<Description, Error> {
    let (own, mut wanted) = (submission.hello.description, spec.hello.description);
    if let Some(departure) = departure(&submission.hello, &spec.hello) {
        return Err(Error::invalid(format!("{} declares {departure}", own.name)));
    }
    wanted.features.has_timeouts |= own.features.has_timeouts && spec.hello.may_set_timers();
    Ok(Description { name: own.name, ..wanted })
}

/// The first thing that a submission declares and the spec does not allow.
fn departure(submission: &Hello, spec: &Hello) -> Option<String> {
    let [own, wanted] = [submission, spec].map(|it| it.description);
    let parts = [
        ("goal", json!(own.goal), json!(wanted.goal)),
        ("topology", json!(own.topology), json!(wanted.topology)),
    ];
    if let Some((part, its, right)) = parts.iter().find(|(_, its, right)| its != right) {
        return Some(format!("the {part} {its}, and the spec {} has {right}", wanted.name));
    }
    let is_allowed = |it: &&Feature| it.is_only_a_promise() || spec.features.contains(it);
    let feature = submission.features.iter().find(|it| !is_allowed(it))?;
    Some(format!("the feature {}, which the spec {} does not allow", json!(feature), wanted.name))
}
