//! Putting a report together.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::model::event::Stop;
use crate::model::judge::{Ending, Judge};
use crate::model::plan::Plan;
use crate::model::report::{Dimensions, Phase, Process, Report, Ruling, Verdict};
use crate::model::scenario::Clock;
use crate::protocol::{Counts, Dropped, Index, States, Traffic, panic_text};

/// What an engine hands back, besides what it has told the monitor.
#[derive(Default)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Totals {
    pub(crate) counts: Counts,
    /// By process.
    pub(crate) traffic: Vec<Traffic>,
}

/// Without `states`, the run's invariants were not looked at.
pub(super) fn compile(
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
    match catch_unwind(AssertUnwindSafe(|| states.results(&plan.world, &|it| it as usize))) {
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
