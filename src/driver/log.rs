//! The `tracing` output: the result at info, each step at debug, rounds and threads at trace.

use serde_json::Value;
use tracing::field::display;
use tracing::{Level, debug, info};

use crate::model::event::{Event, EventKind, Label};
use crate::model::plan::Plan;
use crate::model::report::Report;
#[cfg(feature = "mpi")]
use crate::protocol::Index;
use crate::protocol::{Id, Mark, Output};

pub(crate) fn wants_steps() -> bool {
    tracing::enabled!(target: "ringleader", Level::DEBUG)
}

/// The steps that were taken on another rank.
#[cfg(feature = "mpi")]
pub(crate) fn steps(events: &[(Index, Event)], followed: Option<Id>) {
    let events = Vec::from_iter(events.iter().map(|(_, event)| event.clone()));
    events.chunk_by(|_, next| !next.kind.begins_step()).for_each(|it| step(it, followed));
}

/// Whether the step that begins with this event is one that a log which follows a process shows.
pub(super) fn is_shown(input: &Event, followed: Option<Id>) -> bool {
    let origin = match &input.kind {
        EventKind::Deliver { message, .. } | EventKind::Drop { message, .. } => message.origin,
        _ => None,
    };
    followed.is_none_or(|id| input.process == id || origin == Some(id))
}

/// One line for the input, with what was done with it and what was sent, and one for each output.
#[cold]
pub(super) fn step(events: &[Event], followed: Option<Id>) {
    let Some((input, effects)) = events.split_first() else { return };
    if !wants_steps() || !is_shown(input, followed) {
        return;
    }
    let (process, round) = (input.process, input.round);
    let joined = |part: fn(&EventKind) -> Option<String>, between| {
        let parts = Vec::from_iter(events.iter().filter_map(|event| part(&event.kind)));
        (!parts.is_empty()).then(|| display(harmless(&parts.join(between))))
    };
    let (action, sent) = (joined(action, ", "), joined(sending, "; "));
    match &input.kind {
        EventKind::Deliver { from, message, .. } | EventKind::Drop { from, message, .. } => {
            let Label { kind, port, origin, phase, text } = message;
            let (kind, content) = (display(harmless(kind)), display(harmless(text)));
            let port = port.map(display);
            debug!(target: "ringleader", process, round, phase, port, from, kind, origin, action, content, sent, "message");
        }
        EventKind::Timeout { timer } => {
            debug!(target: "ringleader", process, round, timer = %harmless(timer), action, sent, "timeout");
        }
        other => {
            debug!(target: "ringleader", process, round, action, sent, "{}", harmless(&other.to_string()))
        }
    }
    for effect in effects {
        match &effect.kind {
            EventKind::Output { output } => {
                let (output, value) = name_and_value(*output);
                debug!(target: "ringleader", process, round, %output, value, "output");
            }
            EventKind::Record { value } => {
                debug!(target: "ringleader", process, round, value = %harmless(&value.to_string()), "record");
            }
            EventKind::Panic { text } => {
                debug!(target: "ringleader", process, round, panic = %harmless(text), "panic");
            }
            _ => {}
        }
    }
}

fn action(kind: &EventKind) -> Option<String> {
    match kind {
        EventKind::Note { text } => Some(text.clone()),
        EventKind::Mark { mark: Mark::TakenUp(_) } => Some("takes up a deferred message".into()),
        EventKind::Mark { mark } => mark.fate().map(String::from),
        EventKind::Drop { cause, .. } => Some(cause.phrase().into()),
        _ => None,
    }
}

fn sending(kind: &EventKind) -> Option<String> {
    let EventKind::Send { to, message: Label { port, text, .. }, .. } = kind else { return None };
    Some(port.map_or_else(|| format!("{text} to {to}"), |port| format!("{text} to the {port}")))
}

/// As a trace spells them.
fn name_and_value(output: Output) -> (String, Option<u64>) {
    match serde_json::json!(output) {
        Value::String(name) => (name, None),
        named => {
            let field = named.as_object().and_then(|fields| fields.iter().next());
            field.map(|(name, value)| (name.clone(), value.as_u64())).unwrap_or_default()
        }
    }
}

/// A protocol's text must not drive the terminal, or begin a line of its own.
fn harmless(text: &str) -> String {
    let shown =
        |it: char| if it.is_control() { it.escape_default().to_string() } else { it.into() };
    text.chars().map(shown).collect()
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
