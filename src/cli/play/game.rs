//! All that has been played: the moves, and the system that they lead to.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use crate::base::error::{Error, require};
use crate::model::event::{Event, EventKind, Stop};
use crate::model::scenario::Scenario;
use crate::protocol::{Code, Id};
use crate::record::trace;
use crate::running::execution::{Execution, Move};

/// The page lists every message in flight, and is drawn afresh after each step.
const MAX_PROCESSES: usize = 32;
pub(super) const MAX_STEPS: usize = 5000;

/// A move, with the outcomes of its random choices unless they come from the seed.
pub(super) type Step = (Move, Option<Vec<u64>>);

pub(super) struct RandomChoice {
    pub(super) process: Id,
    pub(super) range: RangeInclusive<u64>,
    pub(super) value: u64,
}

pub struct Game {
    pub(super) code: Arc<dyn Code>,
    pub(super) scenario: Scenario,
    /// The outcomes of the random choices in each process's start, unless they come from the seed.
    starts: BTreeMap<Id, Vec<u64>>,
    steps: Vec<Step>,
    /// What each Undo since the last move has taken back, the latest last.
    undone: Vec<Vec<Step>>,
    /// If the checker has found that some of the steps are a loop: how many lead to its end, and what
    /// a trace that ends there says of it.
    endless: Option<(usize, Stop)>,
    /// The system after some number of the steps. That is its `now`.
    pub(super) system: Execution<'static>,
}

impl Game {
    pub fn new(code: Arc<dyn Code>, scenario: Scenario) -> Result<Self, Error> {
        Self::starting_with(code, scenario, BTreeMap::new())
    }

    pub(super) fn starting_with(
        code: Arc<dyn Code>,
        scenario: Scenario,
        starts: BTreeMap<Id, Vec<u64>>,
    ) -> Result<Self, Error> {
        let advice = format!(
            "play takes up to {MAX_PROCESSES} processes; use fewer, or watch a larger run with --html"
        );
        require(scenario.settings.ids.len() <= MAX_PROCESSES, &advice)?;
        let system = begin(&*code, &scenario, &starts)?;
        Ok(Self {
            code,
            scenario,
            starts,
            steps: Vec::new(),
            undone: Vec::new(),
            endless: None,
            system,
        })
    }

    /// How many steps have been played.
    pub(super) fn length(&self) -> usize {
        self.steps.len()
    }

    /// How many of them the system has taken.
    pub(super) fn at(&self) -> usize {
        self.system.now as usize
    }

    /// Brings the system to where it was after this many steps. The later ones are kept.
    pub(super) fn go_to(&mut self, at: usize) -> Result<(), Error> {
        require(at <= self.length(), "that step has not been played")?;
        if at < self.at() {
            self.system = self.rebuilt(at)?;
        }
        self.steps[self.at()..at].iter().try_for_each(|step| take(&mut self.system, step))
    }

    /// A new system, after this many of the steps.
    pub(super) fn rebuilt(&self, at: usize) -> Result<Execution<'static>, Error> {
        let mut system = begin(&*self.code, &self.scenario, &self.starts)?;
        self.steps[..at].iter().try_for_each(|step| take(&mut system, step))?;
        Ok(system)
    }

    /// Takes a step from where the system is, in place of any that came later.
    pub(super) fn take(&mut self, step: Step) -> Result<(), Error> {
        let at = self.at();
        require(at < MAX_STEPS, &format!("play takes up to {MAX_STEPS} steps"))?;
        take(&mut self.system, &step)?;
        // A program behind `--exec` may have hung or died, which is no step of its algorithm.
        if self.system.monitor.stop() == Some(Stop::Panic) {
            // The system is now of no use, and `revive` makes the one from before this step.
            self.require_program().inspect_err(|_| self.system.now = at as u64)?;
        }
        self.drop_steps_after(at);
        self.steps.push(step);
        Ok(())
    }

    pub(super) fn require_program(&self) -> Result<(), Error> {
        self.code.breakdown().map_or(Ok(()), |reason| Err(Error::invalid(reason)))
    }

    /// Starts a program that has broken down again, and brings it to where the game stands.
    pub(super) fn revive(&mut self) -> Result<(), Error> {
        self.code.revive().map_err(Error::invalid)?;
        self.system = self.rebuilt(self.at().min(self.length()))?;
        self.require_program()
    }

    /// The game goes another way from this step, so none of those that came later can come back.
    pub(super) fn drop_steps_after(&mut self, at: usize) {
        self.steps.truncate(at);
        self.undone.clear();
        self.endless.take_if(|(end, _)| *end > at);
    }

    /// Says that the steps so far end in a loop.
    pub(super) fn end_in(&mut self, endless: Stop) {
        self.endless = Some((self.length(), endless));
    }

    /// Takes back the system's latest step, and any that came later. Returns how many that is.
    pub(super) fn undo(&mut self) -> Result<usize, Error> {
        require(self.at() > 0, "there is no step to undo")?;
        self.go_to(self.at() - 1)?;
        let tail = self.steps.split_off(self.at());
        let count = tail.len();
        self.undone.push(tail);
        Ok(count)
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Brings back all that the latest Undo took, and goes to the first of those steps.
    pub(super) fn redo(&mut self) -> Result<(), Error> {
        let tail = self.undone.pop().ok_or_else(|| Error::invalid("there is no step to redo"))?;
        let first = self.length() + 1;
        self.steps.extend(tail);
        self.go_to(first)
    }

    /// Those of the system's latest step.
    pub(super) fn random_choices(&self) -> Vec<RandomChoice> {
        let Execution { events, now, .. } = &self.system;
        let latest = &events[events.partition_point(|event| event.round < *now)..];
        let choice = |event: &Event| match event.kind {
            EventKind::Draw { least, most, value } => {
                Some(RandomChoice { process: event.process, range: least..=most, value })
            }
            _ => None,
        };
        latest.iter().filter_map(choice).collect()
    }

    /// Takes the latest step again, with another outcome for one of its random choices.
    pub(super) fn choose(&mut self, place: usize, value: &str) -> Result<(), Error> {
        let mut choices = self.random_choices();
        let choice =
            choices.get_mut(place).ok_or_else(|| Error::invalid("there is no such choice"))?;
        let (process, (least, most)) = (choice.process, choice.range.clone().into_inner());
        let value = value.parse().ok().filter(|value| choice.range.contains(value));
        choice.value = value
            .ok_or_else(|| Error::invalid(format!("give a whole number from {least} to {most}")))?;
        let values = choices.iter().filter(|it| it.process == process).map(|it| it.value).collect();
        if let Some(&(latest, _)) = self.steps[..self.at()].last() {
            self.go_to(self.at() - 1)?;
            return self.take((latest, Some(values)));
        }
        self.starts.insert(process, values);
        self.drop_steps_after(0);
        self.system = self.rebuilt(0)?;
        Ok(())
    }

    /// All the steps, as a trace.
    pub(super) fn trace(&mut self) -> Result<Vec<u8>, Error> {
        let mut trace = Vec::new();
        self.go_to(self.length())?;
        let system = &self.system;
        let report = match &self.endless {
            Some((end, stop)) if *end == self.length() => {
                system.conclude(stop.clone(), true, Duration::ZERO)
            }
            _ => system.report(),
        };
        trace::write(&system.plan, &mut trace, |recorder| system.tell(recorder).map(|()| report))?;
        Ok(trace)
    }
}

/// The timer that a [`Move::Timeout`] is about, as a trace names it.
pub(super) fn timer_name(system: &Execution<'_>, id: Id, nth: usize) -> Option<String> {
    let node = &system.nodes[system.plan.world.index(id)? as usize];
    Some(format!("{:?}", node.timers().get(nth)?.name))
}

fn begin(
    code: &(dyn Code + 'static),
    scenario: &Scenario,
    starts: &BTreeMap<Id, Vec<u64>>,
) -> Result<Execution<'static>, Error> {
    let ids = &scenario.settings.ids;
    Execution::begin(code, scenario, &|index| starts.get(&ids[index as usize]).map(Vec::as_slice))
}

fn take(system: &mut Execution<'_>, (next, choices): &Step) -> Result<(), Error> {
    match choices {
        Some(values) => system.take_with(*next, values),
        None => system.take(*next),
    }
}
