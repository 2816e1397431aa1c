//! Putting a report together, from what the monitor and the engine have gathered.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::{Monitor, log};
use crate::base::error::Error;
use crate::model::event::Stop;
use crate::model::judge::{Ending, Judge};
use crate::model::plan::Plan;
use crate::model::report::{Dimensions, Phase, Process, Report, Ruling, Verdict};
use crate::model::scenario::Clock;
use crate::protocol::{BY_INDEX, Counts, Dropped, Index, States, Traffic, panic_text};

/// What an engine hands back, besides what it has told the monitor.
#[derive(Default)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Totals {
    pub(crate) counts: Counts,
    /// By process.
    pub(crate) traffic: Vec<Traffic>,
}

impl Monitor<'_> {
    /// Why a run ends that would end for `stop`, now that the claims about its end are looked at too.
    pub(crate) fn at_end(&self, stop: Stop, states: &dyn States) -> Stop {
        let has_claims =
            self.plan.has_invariants && matches!(stop, Stop::Finished | Stop::RunFor(_));
        let breach = has_claims.then(|| states.breach_at_end(&self.plan.world));
        breach.flatten().map_or(stop, Stop::Violated)
    }

    /// Ends an engine's run. There are no `states` if they are spread over several machines.
    pub(crate) fn close(
        &self,
        totals: Totals,
        states: Option<&dyn States>,
        elapsed: Duration,
    ) -> Report {
        let stop = self.stop().unwrap_or(Stop::Finished);
        let stop = states.iter().fold(stop, |stop, &states| self.at_end(stop, states));
        self.report(totals, stop, states, elapsed)
    }

    /// A sentence on why the run has been stopped, or else on how the goal stands.
    pub(crate) fn standing(&self) -> String {
        let (stop, world) = (self.stop().unwrap_or(Stop::Finished), &self.plan.world);
        let (last_round, panic) = (self.last_round, self.batch.panic.clone());
        let ending = Ending { stop, last_round, panic, was_idle: false, missed: None };
        self.error
            .as_ref()
            .map_or_else(|| self.judge.conclude(world, &ending).explanation, Error::to_string)
    }

    /// The report of a run that ends here, for this reason.
    pub(crate) fn report(
        &self,
        totals: Totals,
        stop: Stop,
        states: Option<&dyn States>,
        elapsed: Duration,
    ) -> Report {
        let stop = if self.batch.panic.is_some() { Stop::Panic } else { stop };
        let was_idle =
            totals.traffic.iter().all(|it| it.delivered == 0) && self.batch.timeouts == 0;
        let ending = Ending {
            stop,
            last_round: self.last_round,
            panic: self.batch.panic.clone(),
            was_idle,
            missed: self.plan.scenario.settings.missed(),
        };
        let report = compile(&self.plan, &self.judge, totals, ending, states);
        let report = Report { timeouts: self.batch.timeouts, elapsed, ..report };
        log::result(&self.plan, &report);
        report
    }
}

/// Without `states`, the run's invariants were not looked at.
fn compile(
    plan: &Plan,
    judge: &Judge,
    Totals { counts, traffic }: Totals,
    ending: Ending,
    states: Option<&dyn States>,
) -> Report {
    let (world, has_rounds) = (&plan.world, plan.clock == Clock::Rounds);
    let mut ruling = judge.conclude(world, &ending);
    if ruling.moment.is_none() && !matches!(ruling.verdict, Verdict::Ok | Verdict::Limit) {
        ruling.explanation += &causes(plan, judge, &counts, &ruling);
    }
    let end = match ending.stop {
        Stop::RunFor(last) => last,
        // A system that is quiescent before its planned end stays as it is until then.
        Stop::Finished if plan.limits.ends_there && plan.clock != Clock::Steps => {
            plan.limits.rounds
        }
        _ => ending.last_round,
    };
    let mut outcome = judge.outcome(world, end);
    outcome.elected_round.take_if(|_| !has_rounds);
    let has_ended = matches!(ending.stop, Stop::Finished | Stop::RunFor(_) | Stop::Violated(_));
    let process = |(traffic, index): (Traffic, Index)| {
        let mut process = Process::new(world.id(index), traffic);
        judge.describe(index, &mut process);
        process
    };
    let phases = counts.phases.iter();
    Report {
        algorithm: plan.algorithm,
        goal: plan.goal,
        engine: plan.engine,
        seed: world.seed,
        pace: plan.rules().pace,
        names: world.names.clone(),
        ruling,
        outcome,
        results: states.filter(|_| has_ended).map_or(Vec::new(), |states| results(plan, states)),
        dimensions: Dimensions {
            links: world.links.count(),
            is_graph: plan.is_on_graph,
            diameter: world.diameter,
            tree_diameter: plan.tree_diameter,
            standing_mask: world.standing_mask,
        },
        ranks: None,
        stop: ending.stop,
        aimed: plan.scenario.settings.aimed.clone(),
        timeouts: 0,
        rounds: has_rounds.then_some(ending.last_round),
        sent: counts.sent.iter().collect(),
        delivered: counts.delivered.iter().collect(),
        duplicated: counts.duplicated,
        dropped: counts.dropped,
        in_flight: counts.in_flight - counts.released,
        phases: phases
            .map(|it| Phase { number: it.number, candidates: it.candidates, messages: it.messages })
            .collect(),
        processes: traffic.into_iter().zip(0..world.size()).map(process).collect(),
        elapsed: Duration::ZERO,
    }
}

/// The protocol's own results. A panic there must not cost the user the rest of the report.
fn results(plan: &Plan, states: &dyn States) -> Vec<(String, String)> {
    match catch_unwind(AssertUnwindSafe(|| states.results(&plan.world, BY_INDEX))) {
        Ok(results) => results.into_iter().map(|(name, value)| (name.into(), value)).collect(),
        Err(payload) => vec![("panicked".into(), panic_text(&*payload).into())],
    }
}

/// The faults that a failure may come from. The judge knows nothing of messages.
fn causes(plan: &Plan, judge: &Judge, counts: &Counts, ruling: &Ruling) -> String {
    let id = |index: Index| plan.world.id(index);
    let mut causes = Vec::new();
    if !judge.roster.down.is_empty() {
        causes.push(format!("{} crashed", plan.world.list(judge.roster.down.iter().copied())));
    }
    // Protocols recover from early drops, and expect those at a crashed process. So blame the last
    // one that a live process missed, and rather one that the failure is about.
    let blame = |dropped: &&Dropped| {
        (
            ruling.involved.contains(&id(dropped.to)),
            !judge.roster.down.contains(&dropped.to),
            **dropped,
        )
    };
    if let Some(&Dropped { round, to, from, kind, cause }) =
        counts.last_drops.values().max_by_key(blame)
    {
        let (from, to, how) = (plan.world.name(from), plan.world.name(to), cause.phrase());
        let others = match counts.dropped {
            1 => String::new(),
            all => format!(", one of {all} messages dropped"),
        };
        causes.push(format!(
            "the {kind} from {from} to {to} {how} in {}{others}",
            plan.rules().time(round)
        ));
    }
    if causes.is_empty() { String::new() } else { format!(" ({})", causes.join("; ")) }
}
