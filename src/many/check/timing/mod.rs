//! A timing says what may happen next in a state. There are three:
//!
//! | Timing | Messages take | Timers run out | Faults |
//! |---|---|---|---|
//! | [`AnyOrder`] | Any time | Whatever their length | Wherever the bounds allow |
//! | [`Rounds`] | The engines' usual delay | On time | In any round, as the bounds allow |
//! | [`Timed`] | Any delay that the scenario allows | On time, by a clock that may drift | As the scenario schedules them, and as the bounds allow |

mod any_order;
mod due;
mod rounds;
mod timed;

pub(super) use any_order::AnyOrder;
pub(super) use rounds::Rounds;
pub(super) use timed::Timed;

use super::cut::Cut;
use super::globals::{Globals, ProcessSet};
use super::inboxes::Letter;
use super::system::{JUDGE_WORD, Status, System, local_word};
use super::transition::{Action, Transition};
use crate::base::error::Error;
use crate::protocol::Index;

/// How a successor is reached.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub(super) transition: Transition,
    /// If a process took a step.
    pub(super) reaction: Option<u32>,
    /// If it crashed in the middle of that step.
    pub(super) cut: Option<Cut>,
}

impl Way {
    #[inline]
    pub(super) fn is_fault(&self) -> bool {
        self.transition.action.is_fault() || self.cut.is_some()
    }
}

/// The states that some moves lead to.
#[derive(Clone, Default)]
pub(super) struct Successors {
    /// The states, one after another.
    pub(super) words: Vec<u32>,
    /// One for each state.
    pub(super) ways: Vec<Way>,
}

pub(super) trait Timing: Sync {
    /// Lists the moves of a state, after the calls of a store's clients, which are there already.
    fn moves(&self, system: &System<'_>, state: &[u32], moves: &mut Vec<Transition>) -> Status;

    /// Does this timing's own part of a move.
    fn apply(&self, _: &mut System<'_>, _state: &mut [u32], _: Transition) -> Result<(), Error>;

    /// Puts a message on its way to the process `to`.
    fn send(&self, system: &mut System<'_>, state: &mut [u32], to: Index, letter: Letter);

    /// Whether time is counted in rounds. If not, a state does not say when anything is due.
    fn has_rounds(&self) -> bool {
        true
    }

    /// The globals in round 0, given those of the setup.
    fn first_globals(&self, _: &System<'_>, globals: Globals) -> Globals {
        globals
    }

    /// The processes whose messages are dropped at once, and so are not in the state.
    fn unreachable(&self, _: &System<'_>, _state: &[u32]) -> ProcessSet {
        ProcessSet::default()
    }

    /// The time at which a story places a move, given that of the move before.
    fn time_of(&self, action: Action, before: u64) -> u64 {
        if let Action::Wait(rounds) = action { before.saturating_add(rounds) } else { before }
    }

    /// Works out the states that the moves lead to: one for each reaction that a move may have.
    fn make(
        &self,
        system: &mut System<'_>,
        state: &[u32],
        moves: &[Transition],
        successors: &mut Successors,
    ) -> Result<(), Error> {
        let Successors { words, ways } = successors;
        words.clear();
        ways.clear();
        for &transition in moves {
            let start = words.len();
            words.extend_from_slice(state);
            system.apply(&mut words[start..], transition);
            self.apply(system, &mut words[start..], transition)?;
            let Some(step) = system.step(state, transition) else {
                ways.push(Way { transition, reaction: None, cut: None });
                continue;
            };
            let reactions = system.steps.take(step)?;
            for _ in 1..reactions.len() {
                words.extend_from_within(start..start + state.len());
            }
            for (place, reaction) in reactions.enumerate() {
                let next = &mut words[start + place * state.len()..];
                self.carry_out(system, next, transition.index, reaction, None);
                ways.push(Way { transition, reaction: Some(reaction), cut: None });
            }
        }
        if system.globals(state).may_crash(system.bounds) {
            self.make_cuts(system, state, moves, successors)?;
        }
        Ok(())
    }

    /// Adds the states that follow if a process crashes in the middle of one of the moves.
    #[inline(never)]
    fn make_cuts(
        &self,
        system: &mut System<'_>,
        state: &[u32],
        moves: &[Transition],
        Successors { words, ways }: &mut Successors,
    ) -> Result<(), Error> {
        let mut begun = Vec::new();
        for &transition in moves.iter().filter(|it| !it.action.is_fault()) {
            let Some(step) = system.step(state, transition) else { continue };
            let (index, reactions) = (transition.index, system.steps.take(step)?);
            state.clone_into(&mut begun);
            system.apply(&mut begun, transition);
            self.apply(system, &mut begun, transition)?;
            for cut in Cut::all(system, system.globals(&begun), index, reactions.clone())? {
                for reaction in reactions.clone() {
                    let start = words.len();
                    words.extend_from_slice(&begun);
                    self.carry_out(system, &mut words[start..], index, reaction, Some(cut));
                    self.crash(system, &mut words[start..], cut)?;
                    ways.push(Way { transition, reaction: Some(reaction), cut: Some(cut) });
                }
            }
        }
        Ok(())
    }

    /// Makes the crash that has cut a step short.
    fn crash(&self, system: &mut System<'_>, state: &mut [u32], cut: Cut) -> Result<(), Error> {
        system.apply(state, cut.crash);
        self.apply(system, state, cut.crash)?;
        if let Some(step) = system.step(state, cut.crash) {
            let reaction = system.steps.take(step)?.start;
            self.carry_out(system, state, cut.crash.index, reaction, None);
        }
        Ok(())
    }

    /// Applies the reaction of a process to a state.
    #[inline(always)]
    fn carry_out(
        &self,
        system: &mut System<'_>,
        state: &mut [u32],
        index: Index,
        number: u32,
        cut: Option<Cut>,
    ) {
        for nth in 0..system.steps.reaction(number).sends.len() {
            let sends = &system.steps.reaction(number).sends;
            if !cut.is_some_and(|cut| cut.keeps_back(sends, nth)) {
                let (to, letter) = sends[nth];
                self.send(system, state, to, letter);
            }
        }
        let reaction = system.steps.reaction(number);
        state[local_word(index)] = reaction.local;
        if reaction.has_panicked || !reaction.observations.is_empty() {
            let plan = system.plan(state);
            state[JUDGE_WORD] = system.judges.tell(state[JUDGE_WORD], number, &system.steps, plan);
        }
    }
}
