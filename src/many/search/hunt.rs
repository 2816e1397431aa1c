//! Carrying out a search: the seeds, and then a failure or an account of what the pass is worth.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::chaos::{Chaos, Menu, Window};
use super::cores::{on_all_cores, on_each_core};
use super::tally::{Attempts, Tally};
use super::trial::{Grade, Trial, Trials, plan};
use super::{Search, repeat, shrink};
use crate::base::error::{Error, require};
use crate::base::random::shuffle;
use crate::driver::quietly;
use crate::many::findings::{Failure, Findings, Outcome, Reached, Record, without_hooks};
use crate::model::judge::{Extent, Limit, Spec};
use crate::model::plan::Plan;
use crate::model::scenario::{Interruption, Scenario, Stopper};
use crate::protocol::{Code, Effect, LinkKind, TimerKind};
use crate::record::{story, trace};
use crate::running::engine::execute;

/// How long a search without a number of seeds goes on, unless its scenario has a time limit.
const USUAL_TIME: Duration = Duration::from_secs(10);
const MOST_TIME_TO_SHRINK: Duration = Duration::from_secs(10);
/// Before an `ok`, one run in so many is repeated, up to a limit on their number and their time.
const RUNS_PER_REPEAT: u64 = 10;
const MOST_REPEATS: u64 = 32;
const MOST_TIME_TO_REPEAT: Duration = Duration::from_secs(1);

/// The machines that share a search.
pub(crate) trait Team {
    /// Has all make their share of the attempts below `until`, by `make`, and adds up the tallies.
    fn share(
        &self,
        until: u64,
        make: &dyn Fn(Attempts) -> Result<Tally, Error>,
    ) -> Result<Tally, Error>;

    /// The first machine's scenario. A faster one may have shrunk it further in the same time.
    fn first_machines(&self, scenario: &Scenario) -> Result<Scenario, Error>;
}

pub(super) struct Alone;

impl Team for Alone {
    fn share(
        &self,
        until: u64,
        make: &dyn Fn(Attempts) -> Result<Tally, Error>,
    ) -> Result<Tally, Error> {
        make(Attempts { from: 0, until, stride: 1 })
    }

    fn first_machines(&self, scenario: &Scenario) -> Result<Scenario, Error> {
        Ok(scenario.clone())
    }
}

struct Hunt<'a> {
    search: &'a Search,
    trials: Trials<'a>,
    /// The user's, with its time running.
    stopper: Stopper,
}

pub(crate) fn hunt(
    search: &Search,
    code: Arc<dyn Code>,
    team: &dyn Team,
) -> Result<Findings, Error> {
    search.validate()?;
    let (options, stopper) = (&search.options, search.scenario.stopper.started());
    let has_end = options.seeds.is_some() || stopper.time_limit.is_some();
    let for_seeds = if has_end { stopper.clone() } else { stopper.within(USUAL_TIME) };
    let trials = Trials { code: &*code, chaos: None, is_safety_only: options.is_safety_only };
    let mut hunt = Hunt { search, trials, stopper };

    let mut calm = hunt.scenario(0, &for_seeds)?;
    // Amnesia is refused without a recovery, which the chaos will bring.
    if options.chaos.as_ref().is_some_and(|kinds| kinds.contains(&Chaos::Crash)) {
        calm.settings.amnesia &= calm.settings.has_recovery();
    }
    let plan = plan(&*code, &calm)?;
    if let Some(kinds) = &options.chaos {
        let has_majorities =
            Spec::of(plan.goal).promises_majority && plan.world.links.kind() == LinkKind::Complete;
        let why = format!(
            "`lasting` is for a protocol that needs only a majority, and {} promises no such thing",
            plan.algorithm
        );
        require(has_majorities || !options.has_lasting_cuts, &why)?;
        let why = format!("{} never reads its clock, so a jump cannot affect it", plan.algorithm);
        require(kinds.iter().any(|it| it.can_affect(&plan.features)), &why)?;
        let window = window(trials, options.chaos_for, &plan)?;
        hunt.trials.chaos =
            Some(Menu { kinds, window, has_lasting_cuts: options.has_lasting_cuts });
    }

    let tally = team.share(options.seeds.unwrap_or(u64::MAX), &|it| hunt.make(it, &for_seeds))?;
    let Some(first) = tally.first_failure else { return hunt.account_for(&tally, &plan) };
    let outcome = Outcome::Failed(Box::new(hunt.failure(first, &code, team)?));
    Ok(Findings { explored: first + 1, unit: "seeds", outcome, reached: Reached::default() })
}

/// Makes one run without drawn faults, to learn how long the protocol works and waits.
fn window(trials: Trials<'_>, given: Option<u64>, calm: &Plan) -> Result<Window, Error> {
    let longest_timer = Arc::new(AtomicU64::new(0));
    let (mut scenario, longest) = (calm.scenario.clone(), Arc::clone(&longest_timer));
    scenario.on_step = Some(Arc::new(move |_, effects| {
        for effect in effects {
            if let Effect::SetTimer(_, rounds, TimerKind::Timeout) = effect {
                longest.fetch_max(*rounds, Relaxed);
            }
        }
    }));
    let report = trials.plain(&scenario)?.report;
    Window::new(given, calm, &report, longest_timer.load(Relaxed))
}

impl Hunt<'_> {
    /// An attempt before its faults are drawn.
    fn scenario(&self, number: u64, stopper: &Stopper) -> Result<Scenario, Error> {
        let seed = self.search.scenario.settings.seed.wrapping_add(number);
        let mut scenario = without_hooks(&self.search.scenario).seed(seed);
        scenario.stopper = stopper.clone();
        if let Some(range) = &self.search.options.id_range {
            scenario = scenario.with_ids_from(range)?;
        }
        if self.search.options.shuffles_ids {
            let ids = Arc::make_mut(&mut scenario.settings.ids);
            ids.sort_unstable();
            shuffle(ids, seed);
        }
        Ok(scenario)
    }

    fn attempt(&self, number: u64, stopper: &Stopper) -> Result<Trial, Error> {
        self.trials.with_chaos(self.scenario(number, stopper)?)
    }

    /// An attempt that cannot be run counts as one that fails, so that the lowest decides the result
    /// however the attempts are shared out. Its error comes again when it is run to be told.
    fn make(&self, attempts: Attempts, stopper: &Stopper) -> Result<Tally, Error> {
        let (next, end) = (AtomicU64::new(attempts.from), AtomicU64::new(attempts.until));
        // Also gives the error if the machine's limits stopped it, since that may not come again.
        let work = || {
            let mut tally = Tally::default();
            loop {
                let (number, began) = (next.fetch_add(attempts.stride, Relaxed), Instant::now());
                if number >= end.load(Relaxed) {
                    return (tally, None);
                }
                match self.attempt(number, stopper) {
                    Ok(Trial { result: Grade::Interrupted, .. }) => {
                        tally.interruption = stopper.interruption().or(Some(Interruption::Time));
                        tally.has_stalled =
                            began.elapsed() > stopper.time_limit.unwrap_or(USUAL_TIME) / 2;
                        return (tally, None);
                    }
                    Ok(trial) if trial.result != Grade::Failed => tally.count(&trial),
                    failure => {
                        end.fetch_min(number, Relaxed);
                        tally.first_failure = Some(number);
                        return (tally, failure.err().filter(Error::is_of_machine));
                    }
                }
                self.search.scenario.on_progress.iter().for_each(|hook| hook(number + 1));
            }
        };
        let shares = Mutex::new(Vec::new());
        on_each_core(&|| {
            let share = work();
            shares.lock().push(share);
        });
        let (first, mut sum) = (Some(end.into_inner()), Tally::default());
        for (tally, error) in shares.into_inner() {
            match error {
                Some(error) if tally.first_failure == first => return Err(error),
                _ => sum = sum.plus(tally),
            }
        }
        Ok(sum)
    }

    /// Once no seed has failed.
    fn account_for(&self, tally: &Tally, plan: &Plan) -> Result<Findings, Error> {
        let is_planned_end =
            self.search.options.seeds.is_none() && tally.runs > 0 && !tally.has_stalled;
        let mut reached = Reached::default();
        let outcome = match tally.interruption.map(Limit::from) {
            Some(limit) if limit != Limit::Time || !is_planned_end => {
                Outcome::CutShort { limit, could_reduce: false }
            }
            _ => {
                self.repeat_some(tally.runs)?;
                reached = self.reached(tally, plan);
                Outcome::Passed { chaos_for: self.trials.chaos.map(|it| it.window.healed_by) }
            }
        };
        Ok(Findings { explored: tally.runs, unit: "seeds", outcome, reached })
    }

    fn reached(&self, tally: &Tally, plan: &Plan) -> Reached {
        let mut reached = Reached::default();
        let interests = plan.judge().reached(Extent::Run);
        reached.list(interests.iter().map(|(name, _)| name).zip(&tally.reached));
        let drawn = self.trials.chaos.map_or(&[][..], |menu| menu.kinds);
        for (kind, &runs) in Chaos::ALL.iter().zip(&tally.struck) {
            if runs > 0 || (drawn.contains(kind) && kind.can_affect(&plan.features)) {
                reached.counts.push((format!("{kind} struck"), runs));
            }
        }
        reached.require(self.trials.code.sometimes(), &tally.claims);
        if !tally.has_pass {
            reached.missing = Some(Spec::of(plan.goal).aim.into());
        }
        reached
    }

    fn repeat_some(&self, runs: u64) -> Result<(), Error> {
        let (code, began) = (self.trials.code, Instant::now());
        let stopper = self.stopper.without_time_limit();
        let repeat = |number| {
            if number > 0 && began.elapsed() > MOST_TIME_TO_REPEAT {
                return Ok(());
            }
            let trial = self.attempt(number, &stopper)?;
            repeat::twice(&plan(code, &trial.scenario)?, code, &mut |_| Ok(()))?;
            match trial.result {
                Grade::Failed => Err(Error::not_deterministic(code.description().name)),
                _ => Ok(()),
            }
        };
        on_all_cores(runs.div_ceil(RUNS_PER_REPEAT).min(MOST_REPEATS), repeat).map(drop)
    }

    /// Tells of the attempt that has failed, and then shrinks it.
    fn failure(
        &self,
        number: u64,
        code: &Arc<dyn Code>,
        team: &dyn Team,
    ) -> Result<Failure, Error> {
        let mut found = self.attempt(number, &Stopper::default())?;
        let as_found = tell(&found, code)?;
        let announce = |it: &Trial| {
            self.search.on_failure.iter().for_each(|hook| hook(&it.scenario, &it.report))
        };
        announce(&found);
        let options = &self.search.options;
        if options.skips_shrinking {
            return Ok(as_found);
        }
        found.scenario.stopper = self.stopper.within(MOST_TIME_TO_SHRINK);
        let smallest = shrink::shrink(self.trials, found, options.keeps_size, &announce).scenario;
        let smallest = Scenario { stopper: Stopper::default(), ..team.first_machines(&smallest)? };
        if smallest.settings == as_found.scenario.settings {
            return Ok(as_found);
        }
        Ok(Failure { unshrunk: as_found.unshrunk, ..tell(&self.trials.plain(&smallest)?, code)? })
    }
}

/// Makes sure that an ordinary run fails as the trial has, and tells its story.
fn tell(trial: &Trial, code: &Arc<dyn Code>) -> Result<Failure, Error> {
    let (scenario, code) = (trial.scenario.clone(), Arc::clone(code));
    let plan = plan(&*code, &scenario)?;
    let (report, story) =
        story::tell((plan.goal, &plan.world.names), true, trial.report.ruling.moment, |it| {
            repeat::twice(&plan, &*code, it)
        })?;
    // The seed has failed once, so this must never be taken for a pass.
    if trial.result != Grade::Failed || report.verdict() != trial.report.verdict() {
        return Err(Error::not_deterministic(plan.algorithm));
    }
    let record: Arc<Record> = Arc::new(move |writer| {
        trace::write(&plan, writer, |it| quietly(|| execute(&plan, &*code, Some(it))))
    });
    Ok(Failure { unshrunk: Some(scenario.clone()), scenario, report, story, record })
}
