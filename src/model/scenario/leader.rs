//! Faults that strike whoever leads. A run turns each into an ordinary fault when its time comes.

use std::borrow::Cow;

use super::fault::{Aimed, Fault, LEADER};
use super::script::{self, Starters};
use super::{Network, Settings};
use crate::base::error::{Error, require};
use crate::protocol::{Id, World};

/// How many processes a fault on the leader is tried on, before it is refused as fit for none.
const MOST_TRIED: usize = 64;

impl Fault {
    /// The fault on this process, some rounds later.
    fn aimed_at(&self, leader: Id, delay: u64) -> Self {
        let mut fault = self.clone();
        // The leader goes where `leader` stands, and not also where its id does.
        if let Self::Partition(partition) = &mut fault {
            partition.groups.iter_mut().for_each(|group| group.retain(|&id| id != leader));
        }
        let name = |id| Some(if id == LEADER { leader } else { id });
        let mut fault = fault.renamed(&name).unwrap_or(fault);
        fault.reschedule(&|round| round.saturating_add(delay));
        fault
    }
}

impl Settings {
    fn faults_on_leader(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| fault.is_on_leader())
    }

    /// The round in which the next fault on the leader is to begin.
    pub(crate) fn next_leader_fault(&self) -> Option<u64> {
        self.faults_on_leader().map(Fault::begins).min()
    }

    /// Without the faults whose target is not yet known.
    pub(crate) fn as_far_as_known(&self) -> Cow<'_, Self> {
        let mut known = Cow::Borrowed(self);
        if self.next_leader_fault().is_some() {
            known.to_mut().faults.retain(|fault| !fault.is_on_leader());
        }
        known
    }

    /// Settles the faults on the leader that were to begin next, and the recovery from a crash among
    /// them. They strike the `target`, which is a process and a round, or else nobody.
    pub(crate) fn aim(&mut self, target: Option<(Id, u64)>) {
        let Some(begins) = self.next_leader_fault() else { return };
        let is_recovery = |fault: &Fault| matches!(fault, Fault::Recover(_));
        let is_due =
            |it: &mut Fault| it.is_on_leader() && it.begins() == begins && !is_recovery(it);
        let mut due = Vec::from_iter(self.faults.extract_if(.., is_due));
        if due.is_empty() || due.iter().any(|fault| matches!(fault, Fault::Crash(_))) {
            due.extend(self.take_recovery(due.is_empty()));
        }
        for asked in due {
            let struck = target.map(|(leader, round)| asked.aimed_at(leader, round - begins));
            self.faults.extend(struck.clone());
            self.aimed.push(Aimed { asked, struck });
        }
    }

    /// The first recovery of the leader, unless it belongs to a later crash.
    fn take_recovery(&mut self, whatever_follows: bool) -> Option<Fault> {
        let lives = self.faults.iter().enumerate().filter_map(|(place, fault)| match fault {
            Fault::Recover(at) if at.id == LEADER => Some((at.round, false, place)),
            Fault::Crash(at) if at.id == LEADER && !whatever_follows => {
                Some((at.round, true, place))
            }
            _ => None,
        });
        let (_, is_crash, place) = lives.min()?;
        (!is_crash).then(|| self.faults.remove(place))
    }

    /// These settings as they were once a run had settled its faults on the leader in this way.
    pub(crate) fn after(&self, aimed: &[Aimed]) -> Self {
        let mut after = self.as_far_as_known().into_owned();
        after.faults.extend(aimed.iter().filter_map(|it| it.struck.clone()));
        Self { aimed: aimed.to_vec(), ..after }
    }

    /// The first fault on the leader that struck nobody, as a flag.
    pub(crate) fn missed(&self) -> Option<String> {
        let (flag, value) = self.aimed.iter().find(|it| it.struck.is_none())?.asked.flag();
        Some(format!("{flag} {value}"))
    }

    /// Refuses a fault on the leader that would be refused whoever led.
    pub(crate) fn check_faults_on_leader(
        &self,
        world: &World,
        has_engine: bool,
    ) -> Result<(), Error> {
        if self.next_leader_fault().is_none() {
            return Ok(());
        }
        require(
            has_engine,
            "only a run has one leader at a time to strike; name a process by its id",
        )?;
        require(world.index(LEADER).is_none(), &format!("the id {LEADER} stands for the leader"))?;
        let mut rest =
            Self { faults: self.faults_on_leader().cloned().collect(), ..Self::default() };
        while let Some(begins) = rest.next_leader_fault() {
            let attempt = |&leader: &Id| {
                let mut aimed = rest.clone();
                aimed.aim(Some((leader, begins)));
                let known = aimed.as_far_as_known();
                Network::new(&known, world, 1)?;
                script::write(&known, world, Starters::Everyone)?;
                script::clocks(&known, world).map(drop)
            };
            let mut attempts = world.ids.iter().take(MOST_TRIED).map(attempt);
            if let Some(Err(first)) = attempts.next()
                && attempts.all(|it| it.is_err())
            {
                return Err(first);
            }
            rest.aim(None);
        }
        Ok(())
    }
}
