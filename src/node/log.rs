//! The `tracing` output: the result at info, each step at debug, rounds and threads at trace.
//!
//! There are events only. `tracing-subscriber` panics once more than 4,096 threads make spans.

use tracing::field::display;
use tracing::{Level, debug, info};

use crate::event::{Event, EventKind};
use crate::plan::Plan;
#[cfg(feature = "mpi")]
use crate::protocol::Index;
use crate::report::Report;

pub(crate) fn wants_steps() -> bool {
    tracing::enabled!(target: "ringleader", Level::DEBUG)
}

/// The steps that were taken on another rank.
#[cfg(feature = "mpi")]
pub(crate) fn steps(events: &[(Index, Event)]) {
    let events = Vec::from_iter(events.iter().map(|(_, event)| event.clone()));
    events.chunk_by(|_, next| !next.kind.begins_step()).for_each(step);
}

/// One line for the input, with the notes on what was done with it, and one for each output.
#[cold]
pub(super) fn step(events: &[Event]) {
    let Some((input, effects)) = events.split_first().filter(|_| wants_steps()) else {
        return;
    };
    let (process, round) = (input.process, input.round);
    let effects = || effects.iter().map(|event| &event.kind);
    let notes: Vec<&str> = effects()
        .filter_map(|what| if let EventKind::Note { text } = what { Some(&**text) } else { None })
        .collect();
    let action = (!notes.is_empty()).then(|| display(notes.join(", ")));
    match &input.kind {
        EventKind::Deliver { from, message, .. } | EventKind::Drop { from, message, .. } => {
            let action = match input.kind {
                EventKind::Drop { cause, .. } => Some(display(cause.phrase().to_owned())),
                _ => action,
            };
            let (phase, port, origin) = (message.phase, message.port.map(display), message.origin);
            let kind = display(&message.kind);
            debug!(target: "ringleader", process, round, phase, port, from, kind, origin, action, "message");
        }
        other => debug!(target: "ringleader", process, round, action, "{other}"),
    }
    for what in
        effects().filter(|what| matches!(what, EventKind::Output { .. } | EventKind::Panic { .. }))
    {
        debug!(target: "ringleader", process, round, "{what}");
    }
}

pub(super) fn result(plan: &Plan, report: &Report) {
    for phase in report.phases() {
        let (candidates, messages) = (phase.candidates(), phase.messages());
        info!(target: "ringleader", phase = phase.number(), candidates, messages, "phase");
    }
    info!(
        target: "ringleader",
        algorithm = %plan.algorithm,
        nodes = plan.world.size(),
        verdict = %report.verdict(),
        leader = report.leader(),
        rounds = report.rounds(),
        messages = report.messages(),
        "finished",
    );
}
