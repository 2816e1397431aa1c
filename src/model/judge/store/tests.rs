//! The judge against one that tries every order.

use std::collections::BTreeSet;

use super::blame::{Happening, fewest};
use super::register::{Halt, Register};
use crate::base::random::{Purpose, Random};
use crate::model::report::Call;
use crate::protocol::{Answer, Operation, Request};

/// Straight from the definition: some operation comes first, and the rest can follow it.
fn is_linearizable(left: &[Call], value: Option<u64>) -> bool {
    left.iter().all(|it| it.answer.is_none())
        || (0..left.len()).any(|place| {
            let (mut rest, mut value) = (left.to_vec(), value);
            let first = rest.remove(place);
            let answer = first.operation().apply(&mut value);
            !first.is_refused()
                && first.answer.is_none_or(|given| given == answer)
                && !rest.iter().any(|it| it.answer.is_some() && it.returned < Some(first.called))
                && is_linearizable(&rest, value)
        })
}

/// What one store would give, with some outcomes then falsified. Values repeat in half of them.
fn history(seed: u64) -> Vec<Call> {
    let mut random = Random::new(seed, Purpose::Client, [0; 3]);
    let mut below = |bound: u64| random.within(&(0..=bound - 1));
    let (length, spread, mut stored) = (1 + below(8), 1 + below(9), None);
    let call = |id| {
        let value = if seed.is_multiple_of(2) { id } else { below(3) };
        let from = stored.filter(|_| below(2) == 0).unwrap_or(below(id + 1));
        let operation = match below(3) {
            0 => Operation::Read { key: 1 },
            1 => Operation::Write { key: 1, value },
            _ => Operation::Cas { key: 1, from, to: value },
        };
        let moment = 10 + 2 * id;
        let (called, returned) = (moment - below(spread), Some(moment + below(spread)));
        let (returned, answer) = match (below(12), operation) {
            (0, _) => (returned, None),
            (1, _) => (None, None),
            (2, _) => (None, Some(operation.apply(&mut stored)).filter(|_| false)),
            (3, _) => (returned, Some(operation.apply(&mut stored)).filter(|_| false)),
            (4, _) => (returned, Some(operation.apply(&mut stored.clone()))),
            (5 | 6, Operation::Read { .. }) => (returned, Some(Answer::Value(below(length)))),
            (5, Operation::Cas { .. }) => (returned, Some(Answer::Swapped(below(2) == 0))),
            _ => (returned, Some(operation.apply(&mut stored))),
        };
        let request = Request { id, client: 1, operation };
        Call { request, process: 1, called, returned, answer, is_blamed: false }
    };
    (0..length).map(call).collect()
}

/// Within a moment the order is arbitrary, apart from an operation's own call and return.
fn order(history: &[Call]) -> Vec<Happening> {
    let both = |(place, call): (usize, &Call)| {
        let at = |moment, is_return| Happening { moment, place, is_return };
        [Some(at(call.called, false)), call.returned.map(|round| at(round, true))]
    };
    let mut order = Vec::from_iter(history.iter().enumerate().flat_map(both).flatten());
    order.sort_by_key(|it| it.moment);
    order
}

/// Some unknown operations are given up, and some are still awaited at the end.
fn judged(history: &[Call], mut register: Register) -> Option<Halt> {
    for moment in order(history).chunk_by(|one, other| one.moment == other.moment) {
        register.end_moment();
        for &Happening { place, is_return, .. } in moment {
            let (call, id) = (history[place], place as u64);
            match (is_return, call.answer) {
                (false, _) => register.call(id, call.operation()),
                (true, Some(answer)) => register.succeed(id, answer),
                (true, None) => register.refuse(id),
            }
            if call.returned.is_none() && call.called.is_multiple_of(2) {
                register.give_up(id);
            }
        }
    }
    register.conclusion()
}

#[test]
fn the_judge_agrees_with_one_that_tries_every_order() {
    let (mut good, mut bad, mut outcomes) = (0, 0, BTreeSet::new());
    for seed in 0..30_000 {
        let history = history(seed);
        let expected = (!is_linearizable(&history, None)).then_some(Halt::NotLinearizable);
        assert_eq!(judged(&history, Register::default()), expected, "seed {seed}: {history:#?}");
        *(if expected.is_none() { &mut good } else { &mut bad }) += 1;
        outcomes.extend(history.iter().map(|it| (it.outcome(), expected.is_none())));
    }
    assert!(good > 5000 && bad > 5000 && outcomes.len() == 6, "{good}, {bad}, {outcomes:?}");
}

#[test]
fn the_blamed_operations_fail_whatever_became_of_the_others() {
    for history in (0..3000).map(history).filter(|it| !is_linearizable(it, None)) {
        let blamed = fewest(&history, &order(&history), 1);
        let mut vague = history.clone();
        for (_, call) in vague.iter_mut().enumerate().filter(|(it, _)| !blamed.contains(it)) {
            (call.returned, call.answer) = (None, None);
        }
        assert!(!is_linearizable(&vague, None), "{blamed:?} of {history:#?}");
    }
}

/// Each of the writes has a reader of its own, so that any set of them may have come first.
#[test]
fn a_history_that_is_too_hard_is_given_up() {
    let call = |id: u64| {
        let (operation, answer) = match id % 2 {
            0 => (Operation::Write { key: 1, value: id }, Answer::Nothing),
            _ => (Operation::Read { key: 1 }, Answer::Value(id - 1)),
        };
        let (request, answer) = (Request { id, client: 1, operation }, Some(answer));
        Call { request, process: 1, called: 0, returned: Some(1 + id), answer, is_blamed: false }
    };
    let judged = |length| judged(&Vec::from_iter((0..length).map(call)), Register::hasty());
    assert_eq!([8, 100, 200].map(judged), [None, Some(Halt::TooHard), Some(Halt::TooHard)]);
}
