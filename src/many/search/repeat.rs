//! Making sure that a run takes the same course when it is made again. A protocol with a generator
//! of its own does not, and then neither a pass nor a reproducer is worth anything.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use crate::base::error::Error;
use crate::driver::{Recorder, quietly};
use crate::model::event::{Event, EventKind};
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::protocol::Code;
use crate::running::engine::execute;

/// Runs the plan twice, and tells `recorder` of the second run.
pub(super) fn twice(
    plan: &Arc<Plan>,
    code: &dyn Code,
    recorder: Recorder<'_>,
) -> Result<Report, Error> {
    let run = |recorder: Recorder<'_>| {
        let mut digest = DefaultHasher::new();
        let mut hear = |event: &Event| {
            absorb(&mut digest, event);
            recorder(event)
        };
        let report = quietly(|| execute(plan, code, Some(&mut hear)))?;
        Ok::<_, Error>((report, digest.finish()))
    };
    let (_, first) = run(&mut |_| Ok(()))?;
    let (report, second) = run(recorder)?;
    match first == second || report.is_interrupted() {
        true => Ok(report),
        false => Err(Error::not_deterministic(plan.algorithm)),
    }
}

fn absorb(digest: &mut DefaultHasher, Event { round, process, kind }: &Event) {
    // A hash set prints its items in any order, so a text counts only by the letters in it.
    let letters =
        |text: &str| text.bytes().map(|it| u64::from(it).pow(4)).fold(0, u64::wrapping_add);
    match kind {
        // These are only for people to read.
        EventKind::Note { .. } | EventKind::State { .. } | EventKind::Mark { .. } => return,
        EventKind::Send { to, message, .. } => (to, letters(&message.text)).hash(digest),
        EventKind::SetTimer { timer, rounds } => (letters(timer), rounds).hash(digest),
        EventKind::Output { output } => output.hash(digest),
        _ => {}
    }
    (round, process, discriminant(kind)).hash(digest);
}
