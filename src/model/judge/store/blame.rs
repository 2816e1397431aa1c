//! The few operations that show a history not to be linearizable, and a sentence about them.

use std::collections::BTreeSet;

use super::super::spec::Scene;
use super::register::{Halt, Register};
use crate::model::report::Call;
use crate::protocol::{Answer, Operation};

/// The search for fewer operations ends once it has gone through this many.
const EFFORT: usize = 5_000_000;
const MOST_TOLD: usize = 6;

/// A call or a return, by its operation's place in the history, and the moment in which it came.
#[derive(Clone, Copy)]
pub(super) struct Happening {
    pub(super) moment: u64,
    pub(super) place: usize,
    pub(super) is_return: bool,
}

/// The places of some operations on this key whose outcomes cannot all be true, whatever became of
/// the others. Unless the history is very long, none of them can be left out.
pub(super) fn fewest(history: &[Call], order: &[Happening], key: u64) -> BTreeSet<usize> {
    let is_on_key = |it: &&Happening| history[it.place].operation().key() == key;
    let order = Vec::from_iter(order.iter().filter(is_on_key).copied());
    let mut kept = Vec::from_iter(order.iter().filter(|it| it.is_return).map(|it| it.place));
    let (mut size, mut effort) = (kept.len(), 0);
    while size > 1 && effort < EFFORT {
        size = size.div_ceil(2);
        // The latest go first, so that the earliest failure is the one that is told.
        let mut end = kept.len();
        while end > 0 && effort < EFFORT {
            let start = end.saturating_sub(size);
            let rest = BTreeSet::from_iter(kept[..start].iter().chain(&kept[end..]).copied());
            if fails(history, &order, &rest) {
                kept.drain(start..end);
            }
            (end, effort) = (start, effort + order.len());
        }
    }
    kept.into_iter().collect()
}

/// Whether the history fails by the outcomes of the `kept` alone. Any other operation that could
/// store a value counts as a write that got no answer.
fn fails(history: &[Call], order: &[Happening], kept: &BTreeSet<usize>) -> bool {
    let (mut seen, mut failed_swaps) = (BTreeSet::new(), 0);
    for call in kept.iter().map(|&place| &history[place]) {
        match (call.operation(), call.answer) {
            (_, Some(Answer::Value(value))) => _ = seen.insert(value),
            (Operation::Cas { from, .. }, Some(answer)) => {
                seen.insert(from);
                failed_swaps += usize::from(answer == Answer::Swapped(false));
            }
            _ => {}
        }
    }
    let (mut register, mut now) = (Register::hasty(), 0);
    for &Happening { moment, place, is_return } in order {
        if std::mem::replace(&mut now, moment) != moment {
            register.end_moment();
        }
        let (call, id) = (&history[place], place as u64);
        match (kept.contains(&place), is_return, call.answer, call.operation().written()) {
            (true, false, ..) => register.call(id, call.operation()),
            (true, true, Some(answer), _) => register.succeed(id, answer),
            (true, true, None, _) => register.refuse(id),
            // A value that nobody names can only make a swap fail, and the earliest do that best.
            (false, false, _, Some(value)) if seen.contains(&value) || failed_swaps > 0 => {
                failed_swaps -= usize::from(!seen.contains(&value));
                register.call(id, Operation::Write { key: 0, value });
                register.give_up(id);
            }
            _ => {}
        }
    }
    register.conclusion() == Some(Halt::NotLinearizable)
}

/// Such as "client 2 read 3 in rounds 40..44, after the write of 5 had returned in round 31".
pub(super) fn sentence(scene: &Scene<'_>, blamed: &[Call]) -> String {
    let mut calls = blamed.to_vec();
    calls.sort_by_key(|it| (it.answer.is_some(), it.returned, it.called));
    let Some(last) = calls.pop() else { return String::new() };
    let mut sentence = deed(scene, &last);
    if scene.world.demand.keys > 1 || last.operation().key() != 1 {
        sentence.insert_str(0, &format!("on key {}, ", last.operation().key()));
    }
    let is_before = |one: &Call, other: &Call| one.returned.is_some_and(|it| it < other.called);
    let latest_before = calls.iter().rposition(|it| it.answer.is_some() && is_before(it, &last));
    let before = latest_before.map(|place| calls.remove(place));
    if let Some(it @ Call { returned: Some(round), .. }) = &before {
        sentence += &format!(", after {} had returned in {}", noun(it), scene.time(*round));
    } else if calls.is_empty() {
        sentence += match (last.operation(), last.answer) {
            (Operation::Read { .. }, Some(Answer::Value(_)))
            | (Operation::Cas { .. }, Some(Answer::Swapped(true))) => {
                ", and nobody had written that value"
            }
            _ => ", which is no answer to such an operation",
        };
    }
    for call in calls.iter().rev().take(MOST_TOLD) {
        let link = match () {
            () if call.is_refused() => "yet",
            () if is_before(call, before.as_ref().unwrap_or(&last)) => "earlier,",
            () => "meanwhile",
        };
        sentence += &format!("; {link} {}", deed(scene, call));
    }
    if calls.len() > MOST_TOLD {
        sentence += &format!("; {} more operations bear on it", calls.len() - MOST_TOLD);
    }
    sentence
}

/// Such as "client 2 read 3 in rounds 40..44".
fn deed(scene: &Scene<'_>, call: &Call) -> String {
    let deed = match (call.operation(), call.answer) {
        (_, None) => format!("had {} refused", noun(call)),
        (Operation::Read { .. }, Some(answer)) => format!("read {answer}"),
        (Operation::Write { value, .. }, Some(Answer::Nothing)) => format!("wrote {value}"),
        (Operation::Cas { from, to, .. }, Some(Answer::Swapped(has_swapped))) => {
            format!("{} {from} for {to}", if has_swapped { "swapped" } else { "failed to swap" })
        }
        (_, Some(answer)) => format!("got {answer} for {}", noun(call)),
    };
    let time = match call.returned.filter(|&round| round != call.called) {
        Some(returned) => format!("{}s {}..{returned}", scene.rules.clock.unit(), call.called),
        None => scene.time(call.called),
    };
    format!("client {} {deed} in {time}", call.client())
}

/// Such as "the write of 5".
pub(super) fn noun(call: &Call) -> String {
    match (call.operation(), call.answer) {
        (Operation::Read { .. }, Some(answer)) => format!("a read of {answer}"),
        (Operation::Read { .. }, None) => "a read".into(),
        (Operation::Write { value, .. }, _) => format!("the write of {value}"),
        (Operation::Cas { from, to, .. }, Some(Answer::Swapped(false))) => {
            format!("the failed swap of {from} for {to}")
        }
        (Operation::Cas { from, to, .. }, _) => format!("the swap of {from} for {to}"),
    }
}
