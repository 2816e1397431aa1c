//! Striking a live ring, and healing it. Each call adds an ordinary fault to the scenario, or ends one.

use std::ops::RangeInclusive;

use super::Live;
use crate::base::error::Error;
use crate::model::scenario::{Fault, Link, Scenario, Settings};
use crate::protocol::{Id, Protocol};

/// The faults are those of a [`Scenario`], and last until they are healed.
///
/// # Errors
///
/// Each of these fails if a scenario with that fault would be refused, as when it crashes a process
/// that is down. The ring then goes on as it was. It also fails if the run has been stopped.
impl<P: Protocol + 'static> Live<P> {
    /// As [`Scenario::crash`].
    pub fn crash(&mut self, id: Id) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.crash(id, now))
    }

    /// As [`Scenario::recover`].
    pub fn recover(&mut self, id: Id) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.recover(id, now))
    }

    /// As [`Scenario::pause`].
    pub fn pause(&mut self, id: Id) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.pause(id, now..))
    }

    /// Ends the pause of one process. It fails if that process is not paused.
    pub fn resume(&mut self, id: Id) -> Result<(), Error> {
        let index = self.run.plan().world.require_index(id)?;
        if !self.run.monitor().judge.roster.paused.contains(&index) {
            return Err(Error::invalid(format!("{id} cannot resume: it is not paused")));
        }
        self.end_faults(&|fault| matches!(fault, Fault::Pause { id: paused, .. } if *paused == id))
    }

    /// As [`Scenario::partition`].
    pub fn partition(
        &mut self,
        groups: impl IntoIterator<Item = impl IntoIterator<Item = Id>>,
    ) -> Result<(), Error> {
        let groups = Vec::from_iter(groups.into_iter().map(Vec::from_iter));
        self.strike(&|scenario, now| scenario.partition(groups.clone(), now..))
    }

    /// As [`Scenario::cut`].
    pub fn cut(&mut self, one: Id, other: Id) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.cut(one, other, now..))
    }

    /// As [`Scenario::one_way_cut`].
    pub fn one_way_cut(&mut self, from: Id, to: Id) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.one_way_cut(from, to, now..))
    }

    /// As [`Scenario::link_delay`].
    pub fn link_delay(&mut self, link: Link, delay: RangeInclusive<u64>) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.link_delay(link, delay.clone(), now..))
    }

    /// As [`Scenario::link_loss`].
    pub fn link_loss(&mut self, link: Link, probability: f64) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.link_loss(link, probability, now..))
    }

    /// As [`Scenario::drift`].
    pub fn drift(&mut self, id: Id, rate: f64) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.drift(id, rate, now..))
    }

    /// As [`Scenario::jump`].
    pub fn jump(&mut self, id: Id, by: i64) -> Result<(), Error> {
        self.strike(&|scenario, now| scenario.jump(id, by, now))
    }

    /// Ends every fault that is in force: partitions, cuts, slow and lossy links, pauses and drifts. A
    /// crashed process stays down until you have it [`recover`](Self::recover).
    pub fn heal(&mut self) -> Result<(), Error> {
        self.end_faults(&|_| true)
    }

    fn strike(&mut self, add: &dyn Fn(Scenario, u64) -> Scenario) -> Result<(), Error> {
        self.change(&|settings, now| {
            *settings = add(Scenario::with(settings.clone()), now).settings
        })
    }

    fn end_faults(&mut self, is_meant: &dyn Fn(&Fault) -> bool) -> Result<(), Error> {
        self.change(&|settings, now| {
            let begun =
                settings.faults.iter_mut().filter(|it| it.begins() < now && !it.is_on_leader());
            for end in begun.filter(|fault| is_meant(fault)).filter_map(Fault::end) {
                *end = Some(end.map_or(now, |planned| planned.min(now)));
            }
        })
    }

    fn change(&mut self, change: &dyn Fn(&mut Settings, u64)) -> Result<(), Error> {
        if !self.run.monitor().goes_on() {
            return Err(self.unmet("the next round"));
        }
        let round = self.run.change(&self.code, change)?;
        self.run_to(round)
    }
}
