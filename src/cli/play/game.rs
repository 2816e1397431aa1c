//! All that has been played: the moves, and the system that they lead to.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::error::{Error, require};
use crate::model::event::{Event, EventKind};
use crate::model::scenario::Scenario;
use crate::protocol::{Code, Id};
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
        Ok(Self { code, scenario, starts, steps: Vec::new(), system })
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
        self.steps.splice(at.., [step]);
        Ok(())
    }

    /// Takes back the system's latest step, and any that came later.
    pub(super) fn undo(&mut self) -> Result<(), Error> {
        require(self.at() > 0, "there is no step to undo")?;
        self.go_to(self.at() - 1)?;
        self.steps.truncate(self.at());
        Ok(())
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
            self.undo()?;
            return self.take((latest, Some(values)));
        }
        self.starts.insert(process, values);
        self.steps.clear();
        self.system = self.rebuilt(0)?;
        Ok(())
    }

    /// All the steps, as a trace.
    pub(super) fn trace(&mut self) -> Result<Vec<u8>, Error> {
        let mut trace = Vec::new();
        self.go_to(self.length())?;
        self.system.record(&mut trace)?;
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
