//! The operations of a store's clients, as bars from call to return.

use std::collections::HashMap;

use super::looks::BarKind;
use super::timeline::Bar;
use crate::model::event::{Event, EventKind};
use crate::model::judge::{Judge, Verdict};
use crate::model::report::Call;
use crate::protocol::{Answer, Operation, Output, World};

/// The judge has the history, and this has its times as a picture counts them.
#[derive(Default)]
pub(super) struct Operations {
    /// By place in the history.
    times: Vec<(u64, Option<u64>)>,
    /// By the request's id.
    places: HashMap<u64, usize>,
}

impl Operations {
    /// The event's round is the picture's time, and the judge has already seen it.
    pub(super) fn hear(&mut self, event: &Event, judge: &Judge) {
        let Some(store) = judge.store() else { return };
        match event.kind {
            EventKind::Request { request } if self.times.len() < store.history.len() => {
                self.places.insert(request.id, self.times.len());
                self.times.push((event.round, None));
            }
            EventKind::Output { output: Output::Respond(id, _) | Output::Refuse(id) } => {
                if let Some(&place) = self.places.get(&id)
                    && store.history[place].returned.is_some()
                {
                    self.times[place].1.get_or_insert(event.round);
                }
            }
            _ => {}
        }
    }

    pub(super) fn finish(
        self,
        history: &[Call],
        verdict: Verdict,
        world: &World,
        end: u64,
    ) -> Vec<Bar> {
        // A run that was stopped early still owes answers, but has not failed for that.
        let has_failed = matches!(verdict, Verdict::NotLinearizable | Verdict::Unanswered);
        let mut next_calls = HashMap::new();
        let bar = |(call, (from, returned)): (&Call, (u64, Option<u64>))| {
            let next_call = next_calls.insert(call.client(), from);
            let (kind, outcome) = match (call.returned, call.answer, call.operation()) {
                (None, ..) if next_call.is_some() => {
                    (BarKind::Unknown, "and gives up with no answer".into())
                }
                (None, ..) => (BarKind::Unknown, "and has no answer by the end".into()),
                (_, None, _) => (BarKind::Refused, "which is refused".into()),
                (_, Some(answer), Operation::Read { .. }) => {
                    (BarKind::Read, format!("and gets {answer}"))
                }
                (.., Operation::Write { .. }) => (BarKind::Write, "which is done".into()),
                (_, Some(Answer::Swapped(false)), _) => (BarKind::Swap, "which fails".into()),
                _ => (BarKind::Swap, "which is done".into()),
            };
            let (client, process) = (call.client(), world.names.of(call.process));
            Bar {
                lane: client as usize - 1,
                from,
                until: returned.or(next_call).unwrap_or(end),
                is_open: returned.or(next_call).is_none(),
                labels: labels(call, world.demand.keys > 1),
                text: format!("Client {client} asks {process} to {}, {outcome}", call.operation()),
                kind,
                is_blamed: call.is_blamed && has_failed,
            }
        };
        let mut bars = Vec::from_iter(history.iter().zip(self.times).rev().map(bar));
        bars.reverse();
        bars
    }
}

/// Such as "read 3" and "r3".
fn labels(call: &Call, names_key: bool) -> [String; 2] {
    let (long, short) = match (call.operation(), call.answer) {
        (Operation::Read { .. }, Some(Answer::Nothing)) => ("read nothing".into(), "r–".into()),
        (Operation::Read { .. }, Some(answer)) => (format!("read {answer}"), format!("r{answer}")),
        (Operation::Read { .. }, None) => ("read".into(), "r".into()),
        (Operation::Write { value, .. }, _) => (format!("write {value}"), format!("w{value}")),
        (Operation::Cas { from, to, .. }, _) => {
            (format!("swap {from}→{to}"), format!("{from}→{to}"))
        }
    };
    let (word, sign) = match (call.returned, call.answer) {
        (None, _) => (": no answer", "?"),
        (_, None) => (": refused", "!"),
        (_, Some(Answer::Swapped(false))) => (": failed", "×"),
        _ => ("", ""),
    };
    let key = if names_key { format!("key {}: ", call.operation().key()) } else { String::new() };
    [format!("{key}{long}{word}"), format!("{short}{sign}")]
}
