//! The state space: where runs begin, and what may follow each state.

use std::ops::Range;

use super::cut::{Cut, TOO_MANY_CUTS};
use super::globals::{Globals, ProcessSet};
use super::inboxes::Inboxes;
use super::judges::Judges;
use super::local::LocalStep;
use super::processes::Processes;
use super::reduce;
use super::setup::{Setup, Setups};
use super::system::{JUDGE_WORD, Status, System, local_word};
use super::timing::{Successors, Timing, Way};
use super::transition::{Action, Transition};
use crate::base::error::{Error, require};
use crate::driver::Input;
use crate::model::event::Stop;
use crate::protocol::{Code, Hashing};
use crate::running::execution::Execution;

/// The most ways in which crashes may cut the starts of one setup short.
const MAX_CUT_ROOTS: usize = 1_000_000;

/// Each thread has a clone.
#[derive(Clone)]
pub(super) struct StateSpace<'a> {
    pub(super) system: System<'a>,
    pub(super) timing: &'static dyn Timing,
    is_reduced: bool,
    /// The only root, if the search goes on from the middle of a run.
    resumed: Option<Vec<u32>>,
    moves: Vec<Transition>,
    successors: Successors,
}

/// A state in which a search begins. All who start in round 0 have done so, as on every engine.
pub(super) struct Root<'a> {
    pub(super) setup: &'a Setup,
    /// By index, each process's reaction to round 0.
    pub(super) boots: &'a [u32],
    /// The crashes that cut some of those short.
    pub(super) cuts: &'a [Cut],
    pub(super) state: &'a [u32],
}

impl<'a> StateSpace<'a> {
    pub(super) fn new(
        code: (&'a dyn Code, Hashing),
        setups: &'a Setups<'a>,
        timing: &'static dyn Timing,
        is_reduced: bool,
    ) -> Self {
        let processes = Processes::new(code, timing.has_rounds());
        let system = System::new(setups, processes, setups.bounds.reorder && !timing.has_rounds());
        let (resumed, moves, successors) = Default::default();
        Self { system, timing, is_reduced, resumed, moves, successors }
    }

    /// Makes the state that an execution has reached the only root. Who is down then stays down.
    pub(super) fn resume(&mut self, execution: Execution<'a>) {
        let (mut state, system) = (vec![Inboxes::EMPTY; self.system.width()], &mut self.system);
        let down = execution.nodes.iter().filter(|node| node.is_down());
        let gone: ProcessSet = down.map(|node| node.index()).collect();
        system.set_globals(&mut state, Globals { gone, ..Globals::default() });
        state[JUDGE_WORD] = match execution.monitor.stop() {
            Some(Stop::Panic) => Judges::FAILED,
            _ => system.judges.intern(0, execution.monitor.judge.clone()),
        };
        for packet in execution.packets() {
            let (to, letter) = system.steps.table().processes.intern_packet(packet.clone());
            self.timing.send(system, &mut state, to, letter);
        }
        system.steps.table().processes.adopt(execution.nodes, execution.states);
        system.catch_up();
        (0..system.size).for_each(|index| state[local_word(index)] = index);
        self.resumed = Some(state);
    }

    /// Visits the roots, for as long as `visit` says to go on. A setup has one root for each way in
    /// which the random choices of round 0 can fall, and in which crashes can cut its starts short.
    pub(super) fn roots(
        &mut self,
        visit: &mut dyn FnMut(&System<'_>, Root<'_>) -> bool,
    ) -> Result<(), Error> {
        // Those with a start cut short come last, so that of two failures the plainer is told.
        let may_crash = Globals::default().may_crash(self.system.bounds);
        if self.some_roots(false, visit)? && may_crash && self.resumed.is_none() {
            self.some_roots(true, visit)?;
        }
        Ok(())
    }

    /// Returns whether it has visited them all.
    fn some_roots(
        &mut self,
        are_cut: bool,
        visit: &mut dyn FnMut(&System<'_>, Root<'_>) -> bool,
    ) -> Result<bool, Error> {
        let Self { system, timing, resumed, .. } = self;
        system.setups.each(&mut |setup| {
            if let Some(state) = resumed {
                visit(system, Root { setup, boots: &[], cuts: &[], state });
                return Ok(false);
            }
            let blank = system.blank(&setup.plan, timing.first_globals(system, setup.globals));
            let boot = |index| {
                let local = blank[local_word(index)];
                system.steps.take(LocalStep { local, input: Input::Boot, round: 0 })
            };
            let options = (0..setup.plan.world.size()).map(boot).collect::<Result<Vec<_>, _>>()?;
            let mut boots = Vec::from_iter(options.iter().map(|reactions| reactions.start));
            let all_cuts = match are_cut {
                true => cuts_of_boots(system, setup.globals, &options)?,
                false => vec![Vec::new()],
            };
            loop {
                for cuts in &all_cuts {
                    let mut state = blank.clone();
                    for (index, &reaction) in (0..).zip(&boots) {
                        let cut = cuts.iter().find(|cut| cut.crash.index == index);
                        timing.carry_out(system, &mut state, index, reaction, cut.copied());
                    }
                    cuts.iter().try_for_each(|&cut| timing.crash(system, &mut state, cut))?;
                    if !visit(system, Root { setup, boots: &boots, cuts, state: &state }) {
                        return Ok(false);
                    }
                }
                // The next combination, counted as on an odometer.
                let last = boots.iter().zip(&options).rposition(|(it, all)| it + 1 < all.end);
                let Some(index) = last else { return Ok(true) };
                boots[index] += 1;
                (index + 1..boots.len()).for_each(|later| boots[later] = options[later].start);
            }
        })
    }

    /// Finds the moves of a state, for [`successors`](Self::successors) to make.
    #[inline]
    pub(super) fn open(&mut self, state: &[u32]) -> Status {
        self.moves.clear();
        let System { judges, steps, setups, .. } = &mut self.system;
        let calls =
            if setups.is_store { judges.calls(state[JUDGE_WORD], steps, setups) } else { &[] };
        self.moves.extend_from_slice(calls);
        self.timing.moves(&self.system, state, &mut self.moves)
    }

    /// The states that follow the one that was opened last, each with its move and reaction.
    #[inline]
    pub(super) fn successors(
        &mut self,
        state: &[u32],
    ) -> Result<impl Iterator<Item = (&[u32], &Way)>, Error> {
        if self.is_reduced {
            reduce::prune(&mut self.system, state, &mut self.moves)?;
        }
        self.timing.make(&mut self.system, state, &self.moves, &mut self.successors)?;
        Ok(self.successors.words.chunks_exact(state.len()).zip(&self.successors.ways))
    }
}

/// Each set of one or more crashes that may cut the starts of round 0 short, the smallest first. `options` has
/// each process's reactions to that round.
fn cuts_of_boots(
    system: &System<'_>,
    globals: Globals,
    options: &[Range<u32>],
) -> Result<Vec<Vec<Cut>>, Error> {
    let mut sets = vec![(globals, Vec::new())];
    for (index, reactions) in (0..).zip(options) {
        for earlier in 0..sets.len() {
            for cut in Cut::all(system, &sets[earlier].0, index, reactions.clone())? {
                let (mut globals, mut cuts) = sets[earlier].clone();
                match cut.crash.action {
                    Action::CrashForGood => globals.crash_for_good(index),
                    _ => globals.crash_for_now(index),
                }
                cuts.push(cut);
                sets.push((globals, cuts));
            }
            require(sets.len() <= MAX_CUT_ROOTS, TOO_MANY_CUTS)?;
        }
    }
    sets.sort_by_key(|(_, cuts)| cuts.len());
    Ok(sets.into_iter().skip(1).map(|(_, cuts)| cuts).collect())
}
