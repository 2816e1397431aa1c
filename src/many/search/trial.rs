//! One run of a search: making it, and deciding whether it counts as a failure.

use std::cell::Cell;
use std::sync::Arc;
use std::thread;

use super::chaos::{self, Aim, Chaos, Connected, Menu};
use crate::base::error::Error;
use crate::driver::{Awaited, Until, quietly};
use crate::model::event::Stop;
use crate::model::judge::{Extent, Spec, Verdict};
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Engine, Fault, Scenario};
use crate::protocol::{BY_INDEX, Code, Counts, DropCause, World};
use crate::running::engine::Run;

/// What all runs of one search have in common.
#[derive(Clone, Copy)]
pub(super) struct Trials<'a> {
    pub(super) code: &'a dyn Code,
    pub(super) chaos: Option<Menu<'a>>,
    pub(super) is_safety_only: bool,
}

pub(super) struct Trial {
    /// With all the faults that were drawn, so that an ordinary run of it takes the same course.
    pub(super) scenario: Scenario,
    pub(super) report: Report,
    pub(super) result: Grade,
    /// For each of the goal's things of interest, whether it happened.
    pub(super) reached: Vec<bool>,
    /// For each of [`Chaos::ALL`], whether such a fault had an effect.
    pub(super) struck: Vec<bool>,
    /// For each `sometimes` claim that was looked at, whether it held at some moment.
    pub(super) claims: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grade {
    Passed,
    /// Nothing failed, and nothing of what was to be judged happened.
    Empty,
    Failed,
    /// The time was up, or the search was cancelled.
    Interrupted,
}

pub(super) fn plan(code: &dyn Code, scenario: &Scenario) -> Result<Arc<Plan>, Error> {
    Plan::new(code, scenario, Some(Engine::Sim)).map(Arc::new)
}

impl Trials<'_> {
    /// Runs the scenario with the faults that its seed draws.
    pub(super) fn with_chaos(&self, mut scenario: Scenario) -> Result<Trial, Error> {
        let claims = self.code.sometimes().len();
        let Some(menu) = self.chaos else {
            return self.grade(self.perform(
                plan(self.code, &scenario)?,
                scenario,
                None,
                claims,
            )?);
        };
        // Amnesia is refused without a recovery, and this seed may draw none.
        let unrefused =
            |scenario: &Scenario| Plan::of_past_run(self.code, scenario, Some(Engine::Sim));
        let calm = unrefused(&scenario)?;
        let (settings, aim) = chaos::draw(menu, &calm);
        scenario.settings = settings;
        scenario.on_step = aim.as_ref().map(Aim::hook);
        let mut plan = unrefused(&scenario)?;
        // A link that may be disturbed later must count its messages from the start.
        plan.network.varies |= aim.is_some();
        self.grade(self.perform(Arc::new(plan), scenario, aim, claims)?)
    }

    /// Runs the scenario as it is.
    pub(super) fn plain(&self, scenario: &Scenario) -> Result<Trial, Error> {
        self.grade(self.perform(plan(self.code, scenario)?, scenario.clone(), None, 0)?)
    }

    /// Runs the plan that was made of `scenario`. The result is that of an ordinary run, or of its
    /// safety alone.
    fn perform(
        &self,
        plan: Arc<Plan>,
        mut scenario: Scenario,
        aim: Option<Aim<'_>>,
        claims: usize,
    ) -> Result<Trial, Error> {
        let _span =
            tracing::info_span!(target: "ringleader", "seed", seed = plan.world.seed).entered();
        let mut claims = vec![false; claims];
        quietly(|| {
            thread::scope(|scope| {
                let mut run = Run::start(Arc::clone(&plan), self.code, None, &scope)?;
                let aimed = self.watch(&mut run, &plan.world, aim, &mut claims)?;
                run.advance(self.code, Until::END);
                scenario.on_step = None;
                scenario.settings.faults.extend(aimed);
                scenario.settings.amnesia &= scenario.settings.has_recovery();

                let last_plan = run.plan();
                let monitor = run.monitor();
                let reached =
                    monitor.judge.reached(Extent::Run).into_iter().map(|(_, it)| it).collect();
                // A claim about the end that fails would hide this from the report.
                let is_unsafe =
                    self.is_safety_only && monitor.judge.rule(&plan.world).moment.is_some();
                let last_round = monitor.last_round;
                drop(monitor);
                let struck = Cell::default();
                let (report, _) = run.finish(&|totals| {
                    struck.set(kinds_that_struck(&last_plan, last_round, &totals.counts));
                    Ok(totals)
                })?;
                let result = match report.verdict() {
                    _ if is_unsafe || is_beyond_mending(&report) => Grade::Failed,
                    _ if report.is_interrupted() => Grade::Interrupted,
                    Verdict::Ok => Grade::Passed,
                    verdict if verdict.is_failure() && !self.is_safety_only => Grade::Failed,
                    _ => Grade::Empty,
                };
                Ok(Trial { scenario, report, result, reached, struck: struck.take(), claims })
            })
        })
    }

    /// Goes step by step while there are faults to aim or claims to meet. Returns the faults that it
    /// has added to the run.
    fn watch(
        &self,
        run: &mut Run<'_>,
        world: &World,
        mut aim: Option<Aim<'_>>,
        claims: &mut [bool],
    ) -> Result<Vec<Fault>, Error> {
        let next_step = Until { awaited: Awaited::Step, ..Until::END };
        let mut added = Vec::new();
        while (aim.is_some() || claims.contains(&false))
            && run.advance(self.code, next_step)
            && run.monitor().goes_on()
        {
            for (nth, is_met) in claims.iter_mut().enumerate() {
                *is_met =
                    *is_met || run.states().meets(nth, world, BY_INDEX).map_err(Error::invalid)?;
            }
            let faults = aim.as_mut().map_or(Vec::new(), |aim| aim.after(run.now()));
            // They are refused if they clash with a fault that has struck the leader.
            if !faults.is_empty()
                && run.change(self.code, &|it, _| it.faults.extend_from_slice(&faults)).is_ok()
            {
                added.extend(faults);
            }
            aim.take_if(|aim| aim.is_over());
        }
        Ok(added)
    }

    /// Lets a run off for an end that the protocol is not to blame for.
    fn grade(&self, trial: Trial) -> Result<Trial, Error> {
        let Trial { scenario, report, result, reached, .. } = &trial;
        let result = match (*result, &report.stop) {
            // Safety was put to the test if anything happened that it speaks of.
            (Grade::Empty, _)
                if report.verdict().is_failure() && reached.first().is_none_or(|&it| it) =>
            {
                Grade::Passed
            }
            (Grade::Failed, _) if self.chaos.is_none() || report.ruling.moment.is_some() => {
                Grade::Failed
            }
            (Grade::Failed, _) if blames_only_outcasts(scenario, report) => Grade::Passed,
            // A right protocol with random timeouts is unlucky now and then, and a search makes enough
            // runs to see that. So unless the user has said how long it may take, it gets more time.
            (Grade::Failed, &Stop::RunFor(last)) if scenario.settings.run_for.is_none() => {
                let longer = scenario.clone().run_for(last.saturating_mul(2));
                self.plain(&longer)?.result
            }
            (result, _) => result,
        };
        Ok(Trial { result, ..trial })
    }
}

/// Whether the run has gone wrong in a way that does not depend on how it ends.
fn is_beyond_mending(report: &Report) -> bool {
    report.ruling.moment.is_some()
        && !matches!(&report.stop, Stop::Violated(breach) if breach.at_end)
}

/// A process that is cut off from the majority cannot learn what that has decided.
fn blames_only_outcasts(scenario: &Scenario, report: &Report) -> bool {
    report.verdict() == Verdict::Undecided && Spec::of(report.goal()).promises_majority && {
        let connected = Connected::at_end(&scenario.settings.after(&report.aimed));
        connected.has_majority()
            && !report.ruling.involved.iter().any(|&id| connected.reaches_majority(id))
    }
}

fn kinds_that_struck(plan: &Plan, last_round: u64, counts: &Counts) -> Vec<bool> {
    let known = plan.scenario.settings.as_far_as_known();
    let began = |is_of_kind: fn(&Fault) -> bool| {
        known.faults.iter().any(|it| is_of_kind(it) && it.begins() <= last_round)
    };
    let dropped_by = |cause: DropCause| counts.drop_causes[cause as usize];
    let has_struck = |kind: &Chaos| match kind {
        Chaos::Crash => began(|it| matches!(it, Fault::Crash(_))),
        Chaos::Pause => began(|it| matches!(it, Fault::Pause { .. })),
        Chaos::Drift => began(|it| matches!(it, Fault::Drift { .. })),
        Chaos::Jump => began(|it| matches!(it, Fault::Jump { .. })),
        Chaos::Cut => dropped_by(DropCause::Cut),
        Chaos::Partition => dropped_by(DropCause::Partition),
        Chaos::Loss => dropped_by(DropCause::Loss),
        Chaos::Slow => counts.has_slow,
        Chaos::Duplicate => counts.duplicated > 0,
        Chaos::Reorder => counts.has_overtaking,
    };
    Chaos::ALL.iter().map(has_struck).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithms::store::RaftLog;
    use crate::many::search::chaos::Window;
    use crate::protocol::{Order, Typed};

    #[test]
    fn an_aimed_run_takes_the_same_course_as_an_ordinary_run_with_its_faults() {
        let code = Typed::new(&RaftLog::new);
        let five = |seed| {
            let ids = Order::Random.ids(5, seed).unwrap();
            Scenario::new(ids).seed(seed).enable(RaftLog::COMMIT_OLD_TERMS)
        };
        let ordinary = Trials { code: &code, chaos: None, is_safety_only: false };
        let (calm, report) =
            (plan(&code, &five(0)).unwrap(), ordinary.plain(&five(0)).unwrap().report);
        let window = Window::new(None, &calm, &report, 0).unwrap();
        let menu = Menu { kinds: Chaos::ALL, window, has_lasting_cuts: false };
        for seed in [301_283].into_iter().chain(0..300) {
            let aimed = Trials { chaos: Some(menu), ..ordinary }.with_chaos(five(seed)).unwrap();
            let again = ordinary.plain(&aimed.scenario).unwrap().report;
            let calls = aimed.report.history().iter().zip(again.history());
            assert_eq!(
                calls.into_iter().find(|(one, other)| one != other),
                None,
                "{}",
                aimed.scenario
            );
            assert_eq!(aimed.report.processes(), again.processes(), "{}", aimed.scenario);
            assert_eq!(aimed.report.verdict(), again.verdict(), "{}", aimed.scenario);
        }
    }
}
