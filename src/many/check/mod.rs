//! The model checker, which explores every schedule of a small system.
//!
//! A step touches only one process and a few links, and few of those are distinct. So each process
//! state, inbox and judge gets a number (`processes`, `inboxes`, `judges`), each step is worked out
//! only once (`steps`), and a state of the whole system is a short row of numbers (`system`).
//!
//! A `timing` lists the moves of a state, which gives the state `space`. The `explorer` searches that
//! space, with a `worker` on each core, and `passes` decides which searches a check needs. A failure
//! becomes a `schedule`, which `perform` runs again on fresh processes to tell its story. `cost` works
//! out the numbers of messages from the `edges` of a complete search.

mod assumptions;
mod bounds;
mod census;
mod components;
mod cost;
mod cut;
mod edges;
mod explorer;
mod globals;
mod inboxes;
mod intern;
mod judges;
mod local;
mod lookahead;
mod passes;
mod perform;
mod processes;
mod reduce;
mod schedule;
mod setup;
mod space;
mod steps;
mod system;
mod timing;
mod transition;
mod visited;
mod words;
mod worker;

use std::hash::Hash;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use crate::base::error::{Error, require};
use crate::driver::quietly;
use crate::many::findings::{
    ExactCost, Failure, Findings, Outcome, Reached, Record, without_hooks,
};
use crate::model::judge::Spec;
use crate::model::report::Report;
use crate::model::report::words::count;
use crate::model::scenario::{Engine, Scenario, Stopper};
use crate::protocol::{Abilities, Code, Hashing, Id, Invariant, Protocol, Typed};
use crate::record::{story, trace};
use bounds::Bounds;
use cost::Figures;
use explorer::{Conclusion, Options};
#[cfg(feature = "cli")]
pub(crate) use lookahead::Lookahead;
use passes::Passes;
use perform::perform;
use schedule::Schedule;
use setup::Setups;

/// Explores every order in which a small system's messages can arrive, through the same handlers
/// that the engines run. It needs the `check` feature, which is on by default.
///
/// It fails on a panic, on two leaders or two holders at one time, on a broken [`Invariant`], on any
/// failing verdict once the system has terminated, and on a state from which it cannot terminate. The
/// failure is a shortest one. If no run fails and none meets the goal, the check is
/// [inconclusive](crate::Verdict::Inconclusive). An `ok` lists its
/// [assumptions](Findings::assumptions), and no run on `lockstep` or `sim` within them fails.
///
/// Unless it is [`timed`](Self::timed), a check has no clock: a message may take any time, a late
/// initiator or a lock's client may act at any moment, and every random choice has every outcome. If
/// the protocol sets timeouts or has cycles, the engines' rounds are explored as well. From the
/// scenario it takes the ids and links, the initiators, crashes in round 0, the protocol's options, a
/// lock's workload, `timeout`, `amnesia` and `reorder`. Other faults and limits are refused.
///
/// It uses all cores, and its findings do not depend on how many there are.
///
/// ```
/// use ringleader::{Check, Ends, Scenario, Verdict, election::Hs};
///
/// let findings = Check::new(Scenario::new(1..=4)).all_orders().run(Hs::new)?;
/// assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");
/// assert_eq!(findings.ends(), Some(Ends::Always));
///
/// let findings = Check::new(Scenario::new(1..=3)).max_losses(1).run(Hs::new)?;
/// assert_eq!(findings.verdict(), Verdict::NoLeader);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Check {
    scenario: Scenario,
    bounds: Bounds,
    is_reduced: bool,
    wants_cost: bool,
    max_states: u64,
    /// One for each core, unless a test says otherwise.
    threads: Option<usize>,
}

impl Check {
    /// A check of up to 32 processes; more than a handful will reach the limit on states.
    pub fn new(scenario: Scenario) -> Self {
        let bounds = Bounds { reorder: scenario.settings.reorder, ..Bounds::default() };
        Self {
            scenario,
            bounds,
            is_reduced: false,
            wants_cost: false,
            max_states: 10_000_000,
            threads: None,
        }
    }

    /// Also tries every arrangement of the ids, of which there may then be 8. A graph keeps its
    /// form, and the ids change places in it.
    pub fn all_orders(mut self) -> Self {
        self.bounds.all_orders = true;
        self
    }

    /// Lets up to this many processes crash for good: at any moment, even before they start or
    /// after the system has terminated. A crash may cut a step short, so that only some of its
    /// messages leave.
    pub fn max_crashes(mut self, crashes: u32) -> Self {
        self.bounds.crashes = crashes;
        self
    }

    /// Lets a process crash at any moment and come back at any later one, up to this many times in
    /// all. It keeps its [`stable`](Protocol::stable) state, unless the scenario has
    /// [`amnesia`](Scenario::amnesia).
    pub fn max_restarts(mut self, restarts: u32) -> Self {
        self.bounds.restarts = restarts;
        self
    }

    /// Exempts a process from [`max_crashes`](Self::max_crashes) and
    /// [`max_restarts`](Self::max_restarts). No election that terminates survives the crash of a
    /// winner that has announced itself.
    pub fn spare(mut self, id: Id) -> Self {
        self.bounds.spared.push(id);
        self
    }

    /// Lets up to this many messages be lost.
    pub fn max_losses(mut self, losses: u32) -> Self {
        self.bounds.losses = losses;
        self
    }

    /// Lets up to this many messages be copied, so that they arrive twice.
    pub fn max_duplicates(mut self, duplicates: u32) -> Self {
        self.bounds.duplicates = duplicates;
        self
    }

    /// Lets at most this many timeouts fire in a run, which a protocol that never terminates needs. A
    /// run that this cuts short is judged for safety alone.
    pub fn max_timeouts(mut self, timeouts: u32) -> Self {
        self.bounds.timeouts = Some(timeouts);
        self
    }

    /// Lets a timer run out at any moment. By default it does so when nothing is in flight, or when
    /// it would in the engines' rounds. [`Goal::LeaderByTerm`](crate::Goal::LeaderByTerm) must not depend on timing, and
    /// implies this.
    pub fn early_timeouts(mut self) -> Self {
        self.bounds.early_timeouts = true;
        self
    }

    /// Skips orders that cannot matter, which on a ring is most of them. It fails exactly when the
    /// full search does, and otherwise gives the same [`ends`](Findings::ends). In a large system
    /// the failure may be another, and a longer one.
    ///
    /// It is refused with invariants, with timeouts that are both early and bounded, in a timed check,
    /// and for the cost of a randomised protocol.
    pub fn reduce(mut self) -> Self {
        self.is_reduced = true;
        self
    }

    /// Explores only runs with a clock, as `lockstep` and `sim` have them. Timers keep their lengths,
    /// and the faults are those of the scenario. It tries every [delay](Scenario::delay) of every
    /// message, every random choice and every length of a lock's visits, up to the round in which a run [ends](Scenario::run_for).
    ///
    /// A protocol that [reads its clock](crate::Features::reads_clock) can be checked in no other way.
    /// Probabilities of loss are refused, and so are the bounds on restarts and timeouts. After a
    /// [crash](Self::max_crashes) in its second half, a run that lasts to its end is judged for safety alone.
    ///
    /// ```
    /// use ringleader::{Check, Scenario, Verdict, election::Timeslice};
    ///
    /// // TimeSlice is right only if every message takes one round.
    /// let ring = Scenario::new(1..=3);
    /// assert_eq!(Check::new(ring.clone()).timed().run(Timeslice::new)?.verdict(), Verdict::Ok);
    /// let findings = Check::new(ring.delay(1..=4)).timed().run(Timeslice::new)?;
    /// assert_eq!(findings.verdict(), Verdict::MultipleLeaders);
    /// # Ok::<(), ringleader::Error>(())
    /// ```
    pub fn timed(mut self) -> Self {
        self.bounds.is_timed = true;
        self
    }

    /// Also works out the fewest, the most and the expected messages, as [`Findings::cost`].
    ///
    /// ```
    /// use ringleader::{Check, Scenario, election::ItaiRodeh};
    ///
    /// let findings = Check::new(Scenario::new(1..=3)).cost().run(ItaiRodeh::new)?;
    /// let cost = findings.cost().expect("the check is complete");
    /// assert_eq!((cost.least(), cost.most()), (8, None));
    /// assert_eq!(cost.expected_most(), Some(211.0 / 16.0));
    /// # Ok::<(), ringleader::Error>(())
    /// ```
    pub fn cost(mut self) -> Self {
        self.wants_cost = true;
        self
    }

    /// Gives up with [`Verdict::Limit`](crate::Verdict::Limit) after this many states; by default
    /// 10,000,000. So it does when memory runs short, or 10,000 steps deep, and at the scenario's
    /// [`time_limit`](Scenario::time_limit).
    pub fn max_states(mut self, states: u64) -> Self {
        self.max_states = states;
        self
    }

    /// Checks. Derive `Clone` and `Hash` for the protocol, and `Hash` for its messages and timers.
    ///
    /// A [`Failure`] keeps `new` to record itself with, so make it a function or a `move` closure.
    ///
    /// # Errors
    ///
    /// If the scenario is invalid or has something that a check cannot honour, if the protocol
    /// turns out not to be deterministic, or if one step's random choices have more than 4,096 outcomes.
    pub fn run<P>(&self, new: impl Fn(Id) -> P + Send + Sync + 'static) -> Result<Findings, Error>
    where
        P: Protocol<Message: Hash + Sync, Timer: Hash + Sync> + Clone + Hash + Sync + 'static,
    {
        self.run_with_invariants(new, [])
    }

    /// Like [`run`](Self::run), with more invariants besides the protocol's own.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub fn run_with_invariants<P>(
        &self,
        new: impl Fn(Id) -> P + Send + Sync + 'static,
        invariants: impl IntoIterator<Item = Invariant<P>>,
    ) -> Result<Findings, Error>
    where
        P: Protocol<Message: Hash + Sync, Timer: Hash + Sync> + Clone + Hash + Sync + 'static,
    {
        self.run_code(Arc::new(Typed::new(new).with(invariants).able(Abilities::NONE.checkable())))
    }

    /// The bounds that its scenario does not have, as flags.
    pub(crate) fn flags(&self) -> Vec<String> {
        self.bounds.flags()
    }

    pub(crate) fn run_code(&self, code: Arc<dyn Code>) -> Result<Findings, Error> {
        let stopper = self.scenario.stopper.started();
        let (hashing, scenario, bounds) = self.prepare(&*code)?;
        let setups = Setups::new(&*code, &scenario, &bounds, bounds.is_timed)?;
        let description = code.description();
        let objection = bounds.bars_reduction(&*code);
        if let Some(why) = objection.filter(|_| self.is_reduced) {
            let name = description.name;
            return Err(Error::invalid(format!("`reduce` does not apply to {name}: {why}")));
        }

        let on_progress = |states| self.scenario.on_progress.iter().for_each(|hook| hook(states));
        let mut passes = Passes::new((&*code, hashing), self.options(&on_progress, &stopper));
        let conclusion = quietly(|| passes.run(&setups, self.is_reduced))?;
        let Passes { explored, seen, census, figures, costliest, .. } = passes;
        let mut reached = Reached::default();
        if matches!(conclusion, Conclusion::Sound { .. }) {
            reached = census.into_reached(code.sometimes());
            if !seen.meets_goal {
                reached.missing = Some(Spec::of(description.goal).aim.into());
            }
        }
        let outcome = match conclusion {
            Conclusion::Sound { .. } => Outcome::Proved {
                ends: seen.ends(),
                assumptions: assumptions::write(&bounds, &scenario.settings, setups.plan(0), &seen),
                cost: (self.wants_cost && !seen.is_bounded)
                    .then(|| exact_cost(figures, costliest, (&code, hashing)).map(Box::new))
                    .transpose()?,
            },
            Conclusion::Failed(mut schedule) => {
                schedule.setup.plan.scenario.settings.bounds = self.flags().join(" ");
                Outcome::Failed(Box::new(tell(*schedule, (&code, hashing))?))
            }
            Conclusion::CutShort(limit) => {
                Outcome::CutShort { limit, could_reduce: !self.is_reduced && objection.is_none() }
            }
        };
        Ok(Findings { explored, unit: "states", outcome, reached })
    }

    /// Refuses what cannot be checked. Returns the scenario and the bounds as they are explored.
    fn prepare(&self, code: &dyn Code) -> Result<(Hashing, Scenario, Bounds), Error> {
        let description = code.description();
        let hashing = code.hashing().ok_or_else(|| {
            let advice = "derive Clone and Hash, and declare it with Algorithm::checkable";
            Error::invalid(format!("{} cannot be checked: {advice}", description.name))
        })?;
        // Only the search is stopped. A failure that it has found is still told.
        let scenario = Scenario { stopper: Stopper::default(), ..without_hooks(&self.scenario) };
        let scenario = scenario.engine(Engine::default());
        self.bounds.validate(&description, &scenario.settings)?;
        require(self.max_states > 0, "`max_states` is at least 1")?;
        let mut bounds = self.bounds.clone();
        bounds.early_timeouts |=
            Spec::of(description.goal).ignores_timing && description.features.has_timeouts;
        Ok((hashing, scenario, bounds))
    }

    fn options<'a>(&self, on_progress: &'a dyn Fn(u64), stopper: &'a Stopper) -> Options<'a> {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let threads = self.threads.unwrap_or_else(cores);
        Options {
            max_states: self.max_states,
            threads,
            keeps_edges: self.wants_cost,
            on_progress,
            stopper,
        }
    }
}

/// Runs a failing schedule again, to confirm it and to tell its story.
fn tell(schedule: Schedule, (code, hashing): (&Arc<dyn Code>, Hashing)) -> Result<Failure, Error> {
    let (scenario, plan) = (schedule.setup.scenario.clone(), &schedule.setup.plan);
    let (report, mut story) = quietly(|| {
        story::tell((plan.goal, &plan.world.names), schedule.has_rounds, None, |recorder| {
            perform(&schedule, (&**code, hashing), recorder)
        })
    })?;
    let unsent = schedule.steps.iter().filter(|step| step.is_unsent).count();
    if unsent > 0 {
        let messages = count(unsent as u64, "message that is", "messages that are");
        story += &format!(
            "\nA crash came in the middle of a step: {messages} told as sent and lost never left."
        );
    }
    if !report.verdict().is_failure() {
        return Err(Error::not_deterministic(plan.algorithm));
    }
    if schedule.has_rounds && !plan.clock.has_rounds() {
        story.insert_str(0, "In the rounds of lockstep and sim, which the verdict calls steps:\n");
    }
    Ok(Failure {
        scenario,
        unshrunk: None,
        report,
        story,
        record: recorder(schedule, (code, hashing)),
    })
}

fn exact_cost(
    figures: Figures,
    costliest: Option<Schedule>,
    (code, hashing): (&Arc<dyn Code>, Hashing),
) -> Result<ExactCost, Error> {
    let [expected_least, expected_most] = figures.expectations().ok_or_else(|| {
        Error::invalid("runs end so rarely that the expected cost cannot be found to nine digits")
    })?;
    let most = figures.most.is_finite().then_some(figures.most as u64);
    let confirm = |schedule: Schedule| -> Result<(Report, Arc<Record>), Error> {
        let report = quietly(|| perform(&schedule, (&**code, hashing), &mut |_| Ok(())))?;
        match Some(report.messages()) == most {
            true => Ok((report, recorder(schedule, (code, hashing)))),
            false => Err(Error::not_deterministic(schedule.setup.plan.algorithm)),
        }
    };
    Ok(ExactCost {
        least: figures.least as u64,
        expected_least,
        expected_most: expected_most.is_finite().then_some(expected_most),
        costliest: costliest.filter(|_| most.is_some()).map(confirm).transpose()?,
    })
}

/// Runs the schedule into a trace, each time that it is called.
fn recorder(schedule: Schedule, (code, hashing): (&Arc<dyn Code>, Hashing)) -> Arc<Record> {
    let code = Arc::clone(code);
    Arc::new(move |writer| {
        quietly(|| {
            trace::write(&schedule.setup.plan, writer, |recorder| {
                perform(&schedule, (&*code, hashing), recorder)
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithms::election::{Hs, ItaiRodeh, Raft};
    use crate::algorithms::mutex::Lamport;
    use crate::model::report::Verdict;

    /// Each of these has depths of more than a thousand states, so that several threads share them.
    #[test]
    fn the_findings_are_the_same_on_any_number_of_threads() {
        fn assert_same(check: Check, run: impl Fn(&Check) -> Result<Findings, Error>) -> Verdict {
            let account = |threads| {
                let findings = run(&Check { threads: Some(threads), ..check.clone() }).unwrap();
                let mut trace = Vec::new();
                findings.cost().iter().for_each(|it| it.record_costliest(&mut trace).unwrap_or(()));
                (findings.verdict(), findings.explored(), findings.to_string(), trace)
            };
            let on_one = account(1);
            assert!(on_one.1 > 6000, "{} states are too few to share: {check:?}", on_one.1);
            assert_eq!(account(3), on_one);
            on_one.0
        }
        let of = |n| Scenario::new(1..=n);
        let (raft, lamport) = (Check::new(of(3).amnesia()), Check::new(of(3).reorder()));
        let verdicts = [
            assert_same(Check::new(of(4).reorder()).cost(), |it| it.run(Hs::new)),
            assert_same(Check::new(of(8)).max_states(20_000), |it| it.run(Hs::new)),
            assert_same(Check::new(of(4)).cost(), |it| it.run(ItaiRodeh::new)),
            assert_same(raft.max_timeouts(3).max_restarts(1), |it| it.run(Raft::new)),
            assert_same(lamport.max_restarts(1), |it| it.run(Lamport::new)),
        ];
        use Verdict::{Limit, MultipleLeaders, Ok, Overlap};
        assert_eq!(verdicts, [Ok, Limit, Ok, MultipleLeaders, Overlap]);
    }
}
