//! A run that a program holds: it waits for it, strikes it, and looks inside.

mod faults;
mod outputs;
mod requests;

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use tracing::{Dispatch, Span, dispatcher};

use crate::base::error::Error;
use crate::driver::{Awaited, OwnedRecorder, Until};
use crate::model::event::Event;
use crate::model::judge::Spec;
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Canceller, Scenario, usual_length};
use crate::protocol::{BY_INDEX, Id, Protocol, Slots, Snapshot, States, Typed};
use crate::record::trace;
use crate::running::engine::{Run, Unscoped};
pub use outputs::{Outputs, ProcessOutput};

/// A ring that is running, which [`Scenario::spawn`] starts. Dropping it ends all its threads.
///
/// ```
/// use ringleader::{Scenario, Verdict, election::Raft};
///
/// let mut ring = Scenario::new(1..=5).spawn(Raft::new)?;
/// let first = ring.wait_for_leader()?;
/// ring.crash(first)?;
/// let second = ring.wait_for_leader()?;
/// assert!(ring.with_state(second, |raft| raft.term() > 1)?);
///
/// let (report, states) = ring.finish()?;
/// assert_eq!((report.verdict(), states.len()), (Verdict::Ok, 4));
/// # Ok::<(), ringleader::Error>(())
/// ```
///
/// On [`Lockstep`](crate::Engine::Lockstep) and [`Sim`](crate::Engine::Sim), rounds pass only during your calls, so the same calls
/// always give the same run. In between, the threads sleep at the barrier. On [`Free`](crate::Engine::Free) the
/// ring goes on by itself, and a round is a tick.
///
/// A fault strikes at the beginning of the next round, and its call returns when that round is over.
///
/// The calls block, so from async code make them where blocking is allowed. The
/// [`canceller`](Self::canceller) and the [`outputs`](Self::outputs) can be used anywhere.
#[must_use = "dropping a live ring ends it"]
pub struct Live<P: Protocol + 'static> {
    run: Run<'static>,
    code: Typed<'static, P>,
    patience: Option<u64>,
    canceller: Canceller,
    outputs: Outputs,
    /// Only if it is being recorded.
    events: Option<Arc<Mutex<Vec<Event>>>>,
    log: Log,
}

/// The subscriber and the span in which the ring was spawned. All its steps are logged there.
struct Log(Dispatch, Span);

impl Log {
    fn within<T>(&self, work: impl FnOnce() -> T) -> T {
        dispatcher::with_default(&self.0, || self.1.in_scope(work))
    }
}

impl<P: Protocol + 'static> Live<P> {
    pub(crate) fn spawn(
        scenario: &Scenario,
        code: Typed<'static, P>,
        is_recorded: bool,
    ) -> Result<Self, Error> {
        let canceller = scenario.stopper.canceller.clone().unwrap_or_default();
        let mut scenario = Scenario { is_live: true, ..scenario.clone().cancel_with(&canceller) };
        if Spec::of(P::GOAL).is_store {
            scenario.settings.clients.get_or_insert(0);
        }
        let plan = Arc::new(Plan::new(&code, &scenario, Some(scenario.engine))?);
        let events = is_recorded.then(Arc::<Mutex<Vec<Event>>>::default);
        let recorder = events.clone().map(|events| -> OwnedRecorder<'static> {
            Box::new(move |event| {
                events.lock().push(event.clone());
                Ok(())
            })
        });
        let run = Run::start(plan, &code, recorder, &Unscoped)?;
        let outputs = Outputs::of(&mut run.monitor());
        let log = Log(dispatcher::get_default(Dispatch::clone), Span::current());
        let mut ring = Self { run, code, patience: None, canceller, outputs, events, log };
        ring.advance(Until::round(0));
        Ok(ring)
    }

    /// The last round that has passed. On [`Free`](crate::Engine::Free), that is as of the latest step or call.
    pub fn round(&self) -> u64 {
        self.run.now().max(self.run.monitor().last_played)
    }

    /// The running process that leads now. Where there are terms, a majority follows it. Otherwise it
    /// holds itself leader, and is the latest to have done so.
    pub fn leader(&self) -> Option<Id> {
        self.run.monitor().leader()
    }

    /// Shows you the state of one process. On [`Free`](crate::Engine::Free) that process waits meanwhile.
    ///
    /// # Errors
    ///
    /// If there is no such process, or it is down, or it has not taken a step.
    pub fn with_state<T>(&mut self, id: Id, see: impl FnOnce(&P) -> T) -> Result<T, Error> {
        let index = self.run.plan().world.require_index(id)?;
        slots(self.run.states()).with_state(index as usize, see).ok_or_else(|| {
            let is_down = self.run.monitor().judge.roster.down.contains(&index);
            let why = if is_down { "it is down" } else { "it has not started" };
            Error::Unmet { reason: format!("{id} has no state in round {}: {why}", self.round()) }
        })
    }

    /// The outputs of all processes since the ring was spawned. They are kept until they are read.
    /// There is one queue, so each output is read once, however often you call this.
    pub fn outputs(&self) -> Outputs {
        self.outputs.clone()
    }

    /// Cancels the ring from anywhere. A wait then fails, and [`finish`](Self::finish) gives the report
    /// so far. If the scenario was given one to [`cancel_with`](Scenario::cancel_with), it is that one.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// The scenario with the faults that have been applied so far. Except on [`Free`](crate::Engine::Free), running
    /// it gives the same rounds again, and its `Display` gives the flags for that, apart from
    /// `--algorithm`. It does not have your [requests](Self::request), which only a trace keeps.
    pub fn scenario(&self) -> Scenario {
        let plan = self.run.plan();
        let mut scenario =
            Scenario::with(plan.scenario.settings.clone()).engine(plan.scenario.engine);
        scenario.settings.amnesia &= scenario.settings.has_recovery();
        scenario
    }

    /// Has each later wait give up after this many rounds. By default it gives up when the protocol
    /// has terminated or, if it never does, when a run would end that had its last fault now.
    pub fn set_longest_wait(&mut self, rounds: u64) {
        self.patience = Some(rounds);
    }

    /// Runs until this round is over.
    ///
    /// # Errors
    ///
    /// If the run is stopped before: by a limit, a panic, an invariant, or a [`Canceller`].
    pub fn run_to(&mut self, round: u64) -> Result<(), Error> {
        self.advance(Until::round(round));
        if self.round() >= round { Ok(()) } else { Err(self.unmet(&format!("round {round}"))) }
    }

    /// Runs until there is a [`leader`](Self::leader), and returns it.
    ///
    /// # Errors
    ///
    /// If there is none [in time](Self::set_longest_wait). The error says how things stood instead.
    pub fn wait_for_leader(&mut self) -> Result<Id, Error> {
        self.advance(Until { round: self.deadline(), awaited: Awaited::Leader });
        self.leader().ok_or_else(|| self.unmet("a leader"))
    }

    /// Runs until another process than `old` leads, and returns it. A leader that is cut off goes on
    /// leading for a while, and this waits that out.
    ///
    /// # Errors
    ///
    /// As for [`wait_for_leader`](Self::wait_for_leader).
    pub fn wait_for_leader_other_than(&mut self, old: Id) -> Result<Id, Error> {
        let wanted = format!("another leader than {old}");
        self.wait(&wanted, |ring| ring.leader().filter(|&leader| leader != old))
    }

    /// Runs until your condition holds. It is asked now, and after each round in which anything happens.
    ///
    /// # Errors
    ///
    /// As for [`wait_for_leader`](Self::wait_for_leader).
    pub fn wait_until(
        &mut self,
        mut holds: impl FnMut(&Snapshot<'_, P>) -> bool,
    ) -> Result<(), Error> {
        self.wait("the condition", |ring| {
            let (plan, mut answer) = (ring.run.plan(), false);
            slots(ring.run.states()).look(&plan.world, BY_INDEX, &mut |all| answer = holds(all));
            answer.then_some(())
        })
    }

    fn wait<T>(
        &mut self,
        wanted: &str,
        mut find: impl FnMut(&Self) -> Option<T>,
    ) -> Result<T, Error> {
        let next_step = Until { round: self.deadline(), awaited: Awaited::Step };
        let mut goes_on = true;
        loop {
            match find(self) {
                Some(found) => return Ok(found),
                None if goes_on => {
                    goes_on = self.advance(next_step) && self.round() < next_step.round
                }
                None => return Err(self.unmet(wanted)),
            }
        }
    }

    /// Runs to the end, as [`Scenario::run`] would have with the same faults, and ends the threads.
    /// Returns the report, and the state of each process that is up and has taken a step.
    ///
    /// # Errors
    ///
    /// If the run is out of memory.
    pub fn finish(self) -> Result<(Report, BTreeMap<Id, P>), Error> {
        self.end(None)
    }

    /// Like [`finish`](Self::finish), and writes the trace, with all that was done through this handle.
    ///
    /// # Errors
    ///
    /// Also if the ring was not started by [`Scenario::spawn_recording`], or the writer fails.
    pub fn finish_recording(
        self,
        mut writer: impl Write + Send,
    ) -> Result<(Report, BTreeMap<Id, P>), Error> {
        self.end(Some(&mut writer))
    }

    fn end(
        mut self,
        writer: Option<&mut (dyn Write + Send)>,
    ) -> Result<(Report, BTreeMap<Id, P>), Error> {
        let unrecorded = || Error::invalid("only a ring from `spawn_recording` has a trace");
        let recording =
            writer.map(|it| self.events.take().map(|events| (it, events)).ok_or_else(unrecorded));
        let recording = recording.transpose()?;
        // A fault on the leader that is still to come may put the end off.
        while let Some(end) = self.usual_end().filter(|&end| end > self.run.now() + 1)
            && self.run.plan().scenario.settings.next_leader_fault().is_some()
            && self.run.monitor().goes_on()
        {
            let before = self.run.now();
            self.advance(Until::round(end - 1));
            // The limit on rounds may come first.
            if self.run.now() == before {
                break;
            }
        }
        let goes_on = self.run.has_round_left() && self.run.monitor().goes_on();
        if let Some(end) = self.usual_end().filter(|_| goes_on) {
            self.run
                .change(&self.code, &|settings, next| settings.run_for = Some(end.max(next)))?;
        }
        self.advance(Until::END);
        let plan = self.run.plan();
        let (mut report, states) = self.log.within(|| self.run.finish(&Ok))?;
        if let Some((writer, events)) = recording {
            let mut settings = plan.scenario.settings.as_far_as_known().into_owned();
            settings.aimed.clone_from(&report.aimed);
            report = trace::write_held(&plan, &settings, &events.lock(), report, writer)?;
        }
        let state = |(slot, &id)| Some((id, slots(&*states).take_state(slot)?));
        Ok((report, plan.world.ids.iter().enumerate().filter_map(state).collect()))
    }

    /// For a protocol that never terminates, where a run with the faults so far would end.
    fn usual_end(&self) -> Option<u64> {
        let Plan { scenario: Scenario { settings, .. }, features, world, .. } = &*self.run.plan();
        let waits = features.runs_for_timeouts.filter(|_| settings.run_for.is_none())?;
        Some(usual_length(settings, features, world, waits))
    }

    /// The last round of a wait that begins now.
    fn deadline(&self) -> u64 {
        let usual = || {
            let last_fault = self.run.plan().scenario.settings.last_scheduled();
            Some(self.usual_end()? - last_fault.min(self.round()))
        };
        self.round().saturating_add(self.patience.or_else(usual).unwrap_or(u64::MAX))
    }

    fn advance(&mut self, until: Until) -> bool {
        self.log.within(|| self.run.advance(&self.code, until))
    }

    /// Says why something that was `wanted` has not come, and how things stand instead.
    fn unmet(&self, wanted: &str) -> Error {
        let round = self.round();
        let monitor = self.run.monitor();
        let (standing, unit) = (monitor.standing(), monitor.plan.clock.unit());
        Error::Unmet {
            reason: format!("waited in vain for {wanted}, until {unit} {round}: {standing}"),
        }
    }
}

fn slots<'s, P: 'static>(states: &'s (dyn States + 'static)) -> &'s Slots<'static, P> {
    states.as_any().downcast_ref().expect("a live ring's states are those of its own protocol")
}

impl<P: Protocol> fmt::Debug for Live<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Live({}, after round {})", P::NAME, self.round())
    }
}
