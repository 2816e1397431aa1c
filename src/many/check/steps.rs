//! What each input does to each state of a process: worked out once, and then remembered.
//!
//! That is right only for a deterministic protocol, so each step is also repeated and compared.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::intern::Map;
use super::local::{Local, LocalStep, Reaction, StepKey};
use super::processes::Processes;
use super::setup::Setups;
use crate::base::error::Error;
use crate::model::plan::Plan;
use crate::protocol::{Choice, MAX_DICTATED_CHOICES};

/// The most ways in which the random choices of one step may fall.
const MAX_OUTCOMES: u64 = 4096;
/// A protocol that tosses a coin of its own gives itself away in only half of the repeats, so the
/// first steps are repeated many more times.
const FIRST_STEPS: usize = 256;
const REPEATS_OF_FIRST_STEPS: usize = 24;

/// One thread's copy of the steps that are known. Clones share one [`StepTable`].
#[derive(Clone)]
pub(super) struct Steps<'a> {
    table: Arc<Mutex<StepTable<'a>>>,
    /// By number.
    pub(super) locals: Vec<Local>,
    reactions: Vec<Reaction>,
    known: Map<StepKey, Range<u32>>,
}

/// All the steps that any thread has asked for. Handlers run under its lock, one at a time.
pub(super) struct StepTable<'a> {
    setups: &'a Setups<'a>,
    pub(super) processes: Processes<'a>,
    /// The numbers of each step's reactions.
    known: Map<StepKey, Range<u32>>,
    pub(super) reactions: Vec<Reaction>,
    /// One for each reaction.
    pub(super) causes: Vec<Cause>,
    /// Of the reactions and the causes, roughly.
    bytes: usize,
}

/// How a reaction comes about.
#[derive(Clone)]
pub(super) struct Cause {
    pub(super) step: LocalStep,
    /// The first values of the step's random choices that lead to it.
    pub(super) choices: Vec<u64>,
    /// Of all the values that do.
    pub(super) probability: f64,
    /// Whether it is the first of its step's reactions.
    pub(super) is_first: bool,
}

impl<'a> Steps<'a> {
    pub(super) fn new(setups: &'a Setups<'a>, processes: Processes<'a>) -> Self {
        let (known, reactions, causes, bytes) = Default::default();
        let table = StepTable { setups, processes, known, reactions, causes, bytes };
        let (locals, reactions, known) = Default::default();
        Self { table: Arc::new(Mutex::new(table)), locals, reactions, known }
    }

    /// After adding to it, call [`catch_up`](Self::catch_up).
    pub(super) fn table(&self) -> MutexGuard<'_, StepTable<'a>> {
        self.table.lock()
    }

    /// Copies what is new in the table.
    pub(super) fn catch_up(&mut self) {
        let table = self.table.lock();
        self.locals.extend_from_slice(&table.processes.locals[self.locals.len()..]);
        self.reactions.extend_from_slice(&table.reactions[self.reactions.len()..]);
    }

    /// The numbers of a step's distinct reactions.
    #[inline(always)]
    pub(super) fn take(&mut self, step: LocalStep) -> Result<Range<u32>, Error> {
        match self.known.get(&step.key()) {
            Some(reactions) => Ok(reactions.clone()),
            None => self.fetch(step),
        }
    }

    #[inline(never)]
    fn fetch(&mut self, step: LocalStep) -> Result<Range<u32>, Error> {
        let reactions = self.table().reactions_to(step)?;
        self.catch_up();
        self.known.insert(step.key(), reactions.clone());
        Ok(reactions)
    }

    #[inline]
    pub(super) fn reaction(&self, number: u32) -> &Reaction {
        &self.reactions[number as usize]
    }

    /// Of the table and of this copy.
    pub(super) fn bytes(&self) -> usize {
        let table = self.table();
        2 * table.bytes + table.processes.bytes() + 100 * table.known.capacity()
    }
}

impl<'a> StepTable<'a> {
    /// Takes every step once more. One that reads what another process wrote may have changed.
    pub(super) fn confirm_all(&mut self) -> Result<(), Error> {
        for (Cause { step, choices, .. }, reaction) in self.causes.iter().zip(&self.reactions) {
            let plan = self.plan(*step);
            if self.processes.run(plan, *step, choices).0 != *reaction {
                return Err(Error::not_deterministic(plan.algorithm));
            }
        }
        Ok(())
    }

    /// Takes the step with every combination of values for its random choices.
    fn reactions_to(&mut self, step: LocalStep) -> Result<Range<u32>, Error> {
        if let Some(known) = self.known.get(&step.key()) {
            return Ok(known.clone());
        }
        let (first, plan) = (self.reactions.len(), self.plan(step));
        let mut repeats = if first < FIRST_STEPS { REPEATS_OF_FIRST_STEPS } else { 1 };
        let mut given = Vec::new();
        for tried in 1.. {
            let result = self.processes.run(plan, step, &given);
            if (0..repeats).any(|_| self.processes.run(plan, step, &given) != result) {
                return Err(Error::not_deterministic(plan.algorithm));
            }
            repeats = 1;
            let (reaction, mut choices) = result;
            let is_vast = |it: &Choice| it.most - it.least >= MAX_OUTCOMES;
            if tried > MAX_OUTCOMES
                || choices.len() > MAX_DICTATED_CHOICES
                || choices.iter().any(is_vast)
            {
                return Err(too_many_choices(plan.algorithm));
            }
            let probability =
                choices.iter().map(|it| 1.0 / (it.most - it.least + 1) as f64).product();
            // Different values may come to the same, as when they only set the length of a timer
            // and there is no clock.
            match self.reactions[first..].iter().position(|it| *it == reaction) {
                Some(same) => self.causes[first + same].probability += probability,
                None => {
                    self.bytes += 200 + size_of_val(&reaction.sends[..]);
                    self.reactions.push(reaction);
                    self.causes.push(Cause {
                        step,
                        choices: given,
                        probability,
                        is_first: tried == 1,
                    });
                }
            }
            // The next combination, counted as on an odometer.
            while choices.pop_if(|it| it.value == it.most).is_some() {}
            let Some(last) = choices.last_mut() else { break };
            last.value += 1;
            given = choices.iter().map(|it| it.value).collect();
        }
        let reactions = first as u32..self.reactions.len() as u32;
        self.known.insert(step.key(), reactions.clone());
        Ok(reactions)
    }

    fn plan(&self, step: LocalStep) -> &'a Plan {
        self.setups.plan(self.processes.locals[step.local as usize].order)
    }
}

fn too_many_choices(algorithm: &str) -> Error {
    Error::invalid(format!(
        "one step of {algorithm} draws too much for a check, which tries every outcome and takes \
         {MAX_OUTCOMES} of them, from up to {MAX_DICTATED_CHOICES} draws; draw from a smaller range (the \
         lengths of a lock's visits are draws too), or use a search"
    ))
}
