//! The clients of a store, as a scenario sets them.

use super::cuts::Cuts;
use super::{Fault, Scenario, Settings};
use crate::base::error::{Error, require};
use crate::protocol::{Demand, World};

const USUAL_CLIENTS: u32 = 3;
const MOST_CLIENTS: u32 = 1000;
/// A report keeps every operation.
const MOST_OPERATIONS: u64 = 20_000_000;
/// Unless their operations are counted, clients work for this many timeouts at a time.
const TIMEOUTS_OF_WORK: u64 = 10;
/// A client waits for this many timeouts, and at least for a chain of this many messages.
const TIMEOUTS_OF_PATIENCE: u64 = 4;
const DELAYS_OF_PATIENCE: u64 = 20;

impl Scenario {
    /// How many clients a [store](crate::Goal::Linearizable) has, up to 1,000. The default is 3,
    /// and none in a [live](Self::spawn) ring.
    pub fn clients(mut self, clients: u32) -> Self {
        self.settings.clients = Some(clients);
        self
    }

    /// How many operations each client of a store makes. By default they work for ten timeouts from
    /// the start, and from each beginning or end of a fault, or else for as long as the run is to
    /// [last](Self::run_for). In a check or an [`Execution`](crate::Execution) they make one each.
    pub fn operations(mut self, operations: u64) -> Self {
        self.settings.operations = Some(operations);
        self
    }

    /// How many keys the clients of a store use. The default is 1.
    pub fn keys(mut self, keys: u64) -> Self {
        self.settings.keys = Some(keys);
        self
    }
}

impl Settings {
    /// All of the demand that does not depend on the protocol's code. The world must have its timeout.
    pub(crate) fn demand(&self, world: &World, has_engine: bool) -> Result<Demand, Error> {
        let (clients, keys) = (self.clients.unwrap_or(USUAL_CLIENTS), self.keys.unwrap_or(1));
        let counted = self.operations.or((!has_engine).then_some(1));
        require(clients <= MOST_CLIENTS, "a store takes at most 1,000 `clients`")?;
        require(keys > 0, "`keys` is at least 1")?;
        require(counted != Some(0), "`operations` is at least 1")?;
        require(
            counted.unwrap_or(0).saturating_mul(clients.into()) <= MOST_OPERATIONS,
            "the clients may make 20,000,000 operations in all; lower `clients` or `operations`",
        )?;

        let timeouts = |count: u64| world.timeout_rounds.saturating_mul(count);
        let usual_delay = if self.reorder { 3 } else { 1 };
        let delay = self.delay.as_ref().map_or(usual_delay, |it| *it.end());
        let patience = timeouts(TIMEOUTS_OF_PATIENCE).max(delay.saturating_mul(DELAYS_OF_PATIENCE));

        // No fault that is yet to come has a say in this, so one may be added to a run under way.
        let known = self.as_far_as_known();
        let mut moments = vec![0];
        for fault in &known.faults {
            let [first, last] = fault.moments();
            moments.push(first);
            moments.extend((last != first).then_some(last));
        }
        moments.sort_unstable();
        let length = match counted.or(self.run_for) {
            Some(_) => u64::MAX,
            None => timeouts(TIMEOUTS_OF_WORK),
        };
        let busy = moments.into_iter().map(|round| round..round.saturating_add(length)).collect();

        let is_lasting_loss = |fault: &Fault| matches!(fault, Fault::LinkLoss { probability, rounds, .. } if *probability > 0.0 && rounds.until.is_none());
        let stays_lossy = self.loss > 0.0 || known.faults.iter().any(is_lasting_loss);
        let calm_from = if stays_lossy { u64::MAX } else { known.last_scheduled() };
        let calm_until = self.run_for.map_or(u64::MAX, |last| last.saturating_sub(patience));

        let (cuts, for_good) = (Cuts::new(&known.faults, world)?, u64::MAX - 1);
        let is_cut = |from, to| cuts.cause(from, to, for_good).is_some();
        let mut parted = Vec::new();
        if cuts.any_in(for_good) {
            for one in 0..world.size() {
                let others = (0..world.size()).filter(|&it| is_cut(one, it) || is_cut(it, one));
                parted.extend(others.map(|other| (one, other)));
            }
        }
        Ok(Demand {
            clients,
            operations: counted.unwrap_or(MOST_OPERATIONS / u64::from(clients.max(1))),
            keys,
            has_cas: true,
            has_holder: false,
            busy,
            patience,
            calm: calm_from..calm_until,
            parted,
        })
    }
}
