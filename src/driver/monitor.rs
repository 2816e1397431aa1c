//! Where the batches of all nodes meet: it feeds the judge and the trace, and watches the limits.

use std::io;
use std::sync::Arc;

use super::calls::Calls;
use super::{Awaited, Batch, Until};
use crate::base::error::Error;
use crate::base::memory::Watch;
use crate::model::event::{Event, Stop};
use crate::model::judge::{Judge, Observation, Spec};
use crate::model::plan::Plan;
use crate::model::scenario::Interruption;
use crate::protocol::{Id, Output, States, Traffic};

const MESSAGES_PER_PROGRESS: u64 = 4096;

/// Takes each event, in the order of the trace.
pub(crate) type Recorder<'a> = &'a mut (dyn FnMut(&Event) -> io::Result<()> + Send);

pub(crate) type OwnedRecorder<'a> = Box<dyn FnMut(&Event) -> io::Result<()> + Send + 'a>;

impl From<Interruption> for Stop {
    fn from(interruption: Interruption) -> Self {
        match interruption {
            Interruption::Time => Self::TimeLimit,
            Interruption::Cancelled => Self::Cancelled,
        }
    }
}

/// Takes each output, with its round and its process.
pub(crate) type Listener = Box<dyn FnMut(u64, Id, Output) + Send>;

pub(crate) struct Monitor<'a> {
    until: Until,
    /// Whether a step has been taken since `until` was set.
    has_stepped: bool,
    pub(crate) listener: Option<Listener>,
    pub(crate) plan: Arc<Plan>,
    pub(crate) judge: Judge,
    /// Only a store has any.
    pub(super) calls: Option<Calls>,
    recorder: Option<OwnedRecorder<'a>>,
    pub(super) error: Option<Error>,
    /// The observations, events and steps are the open round's. The other counts are the whole run's.
    pub(super) batch: Batch,
    /// The last in which a step was taken.
    pub(crate) last_round: u64,
    /// The last that has been played. It has no step if its packets only reached a paused process.
    pub(crate) last_played: u64,
    next_progress: u64,
    stop: Option<Stop>,
    memory: Watch,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(plan: Arc<Plan>, recorder: Option<OwnedRecorder<'a>>) -> Self {
        // An engine gathers its totals even when it has been stopped.
        let totals_bytes = plan.world.ids.len() * size_of::<Traffic>();
        Self {
            judge: plan.judge(),
            calls: Spec::of(plan.goal).is_store.then(Calls::default),
            plan,
            recorder,
            error: None,
            batch: Batch::default(),
            last_round: 0,
            last_played: 0,
            next_progress: MESSAGES_PER_PROGRESS,
            stop: None,
            memory: Watch::keeping(totals_bytes as u64),
            until: Until::round(0),
            has_stepped: false,
            listener: None,
        }
    }

    /// Ends a round in which `batch` has happened, also if it was cut short. There are no `states`
    /// if they are spread over several machines.
    #[inline(always)]
    pub(crate) fn end_round(&mut self, round: u64, batch: &mut Batch, states: Option<&dyn States>) {
        self.absorb(batch);
        self.enforce_in_flight_limit(self.in_flight());
        if let Some(states) = states {
            self.inspect(states);
        }
        self.settle(round);
    }

    #[inline]
    pub(crate) fn absorb(&mut self, batch: &mut Batch) {
        self.batch.absorb(batch);
    }

    /// Judges and records what has been absorbed, and says whether the run may go on.
    #[inline(always)]
    pub(crate) fn settle(&mut self, round: u64) -> bool {
        self.last_played = self.last_played.max(round);
        if std::mem::take(&mut self.batch.steps) > 0 {
            (self.last_round, self.has_stepped) = (self.last_round.max(round), true);
        }
        if !self.batch.observations.is_empty() {
            self.tell_judge(round);
        }
        if !self.batch.events.is_empty() {
            self.record_events();
        }
        let (Batch { sent, timeouts, .. }, limits) = (&self.batch, &self.plan.limits);
        if *sent >= self.next_progress {
            self.next_progress = sent + MESSAGES_PER_PROGRESS;
            if let Some(hook) = &self.plan.scenario.on_progress {
                hook(*sent);
            }
        }
        if self.batch.panic.is_some() {
            self.halt(Stop::Panic);
        } else if *sent > limits.messages {
            self.halt(Stop::MaxMessages(limits.messages));
        } else if *timeouts > limits.timeouts {
            self.halt(Stop::MaxTimeouts(limits.timeouts));
        }
        self.goes_on()
    }

    #[inline]
    pub(crate) fn goes_on(&self) -> bool {
        self.stop.is_none() && self.error.is_none()
    }

    pub(crate) fn set_until(&mut self, until: Until) {
        (self.until, self.has_stepped) = (until, false);
    }

    pub(crate) fn until(&self) -> Until {
        self.until
    }

    pub(crate) fn leader(&self) -> Option<Id> {
        self.judge.leader(&self.plan.world)
    }

    #[inline]
    pub(crate) fn has_seen(&self, awaited: Awaited) -> bool {
        match awaited {
            Awaited::Nothing => false,
            Awaited::Leader => self.leader().is_some(),
            Awaited::Step => self.has_stepped,
        }
    }

    /// Goes on unless the time is up or the run has been cancelled, and then stops it and returns false.
    pub(crate) fn enforce_time_limit(&mut self) -> bool {
        self.plan.scenario.stopper.interruption().is_none_or(|why| self.halt(why.into()))
    }

    /// Given the next round in which anything is `due`, the round that the engine is to run now.
    /// With none, it hands the run back to its caller.
    #[inline(always)]
    pub(crate) fn permit_round(&mut self, due: Option<u64>) -> Option<u64> {
        let due = if self.calls.is_some() { self.due_with_clients(due) } else { due };
        let is_enough = |round: u64| {
            self.until.round < round.min(self.plan.limits.rounds)
                || self.has_seen(self.until.awaited)
        };
        let round = due.filter(|&round| self.goes_on() && !is_enough(round))?;
        (self.enforce_round_limit(round) && (self.calls.is_none() || self.is_wanted(round)))
            .then_some(round)
    }

    /// In ring order, so that it does not matter which thread finished first.
    fn tell_judge(&mut self, round: u64) {
        self.batch.observations.sort_by_key(|&(index, _)| index);
        for (index, observation) in self.batch.observations.drain(..) {
            self.judge.observe(&self.plan.world, round, index, observation);
            if let (Some(listener), Observation::Output(output)) = (&mut self.listener, observation)
            {
                listener(round, self.plan.world.id(index), output);
            }
        }
    }

    /// In ring order too.
    fn record_events(&mut self) {
        self.batch.events.sort_by_key(|&(index, _)| index);
        let mut events = self.batch.events.drain(..);
        if let (Some(record), None) = (&mut self.recorder, &self.error) {
            let written = events.try_for_each(|(_, event)| record(&event));
            self.error = written.err().map(|source| Error::Write { source });
        }
    }

    /// Goes on to this round, or stops the run and returns false.
    #[inline]
    pub(crate) fn enforce_round_limit(&mut self, round: u64) -> bool {
        let limits = &self.plan.limits;
        let stop = if limits.ends_there { Stop::RunFor } else { Stop::MaxRounds };
        round <= limits.rounds || self.halt(stop(limits.rounds))
    }

    /// The packets that have been sent, and have not reached their receiver's node.
    pub(crate) fn in_flight(&self) -> u64 {
        (self.batch.sent as i64 - self.batch.arrived) as u64
    }

    /// Goes on if the memory allows, and so many packets may be in flight, or stops the run and returns false.
    ///
    /// In mid-round, give it only the packets that the round has sent. They will all be in flight at
    /// its end, so whether the run stops does not depend on the order of the turns.
    pub(crate) fn enforce_memory_limits(&mut self, in_flight: u64) -> bool {
        self.enforce_in_flight_limit(in_flight)
            && self.memory.look().map_or_else(|error| self.abort(error), |()| true)
    }

    #[inline]
    fn enforce_in_flight_limit(&mut self, in_flight: u64) -> bool {
        let most = self.plan.limits.in_flight;
        in_flight <= most || self.halt(Stop::MaxInFlight(most))
    }

    /// Keeps the first reason to stop. Like the other methods it says whether the run may go on,
    /// so it returns false.
    #[cold]
    pub(crate) fn halt(&mut self, stop: Stop) -> bool {
        self.stop.get_or_insert(stop);
        false
    }

    /// Stops the run with an error in place of its report. Like the other methods it says whether the run may go on,
    /// so it returns false.
    #[cold]
    pub(crate) fn abort(&mut self, error: Error) -> bool {
        self.error.get_or_insert(error);
        false
    }

    /// Why the run has been stopped.
    pub(crate) fn stop(&self) -> Option<Stop> {
        self.stop.clone()
    }

    /// Gives up the error that the run was stopped with.
    pub(crate) fn take_error(&mut self) -> Result<(), Error> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Stops the run if an invariant fails in these states. Call it between rounds.
    #[inline]
    pub(crate) fn inspect(&mut self, states: &dyn States) {
        if self.plan.has_invariants
            && self.batch.panic.is_none()
            && let Some(breach) = states.breach_in_mid_run(&self.plan.world)
        {
            self.halt(Stop::Violated(breach));
        }
    }
}
