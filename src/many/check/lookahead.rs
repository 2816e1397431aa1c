//! Looking for a failure from the middle of a run whose steps are chosen by hand.
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only `play` looks ahead"))]

use std::time::Duration;

use super::Check;
use super::explorer::{Conclusion, Explorer};
use super::globals::ProcessSet;
use super::perform::input_of;
use super::schedule::Schedule;
use super::setup::Setups;
use super::space::StateSpace;
use super::timing::AnyOrder;
use crate::base::error::Error;
use crate::driver::Input;
use crate::driver::quietly;
use crate::model::event::Stop;
use crate::model::report::{Limit, Report};
use crate::protocol::{Code, Hashing};
use crate::running::execution::{Execution, Move};

pub(crate) enum Lookahead {
    /// A shortest way to a failure, with the values of each move's random choices, and the report of
    /// the execution after it. If no run can end from there, the report says so, and the moves go on round a loop.
    Failure {
        moves: Vec<(Move, Vec<u64>)>,
        report: Box<Report>,
    },
    /// No run from here fails. With `is_bounded`, the bound on timeouts cut some of them short.
    Sound {
        states: u64,
        is_bounded: bool,
    },
    CutShort {
        states: u64,
        limit: Limit,
    },
}

impl Check {
    /// Explores all that can follow the state of an execution, without a clock. The bounds on faults
    /// and timeouts count from that state, and a process that is down stays down.
    ///
    /// The search uses the execution up, so `rebuild` must make the same one each time it is called.
    pub(crate) fn look_ahead<'a>(
        &self,
        code: &'a dyn Code,
        rebuild: &dyn Fn() -> Result<Execution<'a>, Error>,
    ) -> Result<Lookahead, Error> {
        let (hashing, scenario, bounds) = self.prepare(code)?;
        let setups = Setups::new(code, &scenario, &bounds, false)?;
        let on_progress = |states| self.scenario.on_progress.iter().for_each(|hook| hook(states));
        let stopper = self.scenario.stopper.started();
        quietly(|| {
            let mut space = StateSpace::new((code, hashing), &setups, &AnyOrder, false);
            space.resume(rebuild()?);
            let mut explorer = Explorer::new(space, self.options(&on_progress, &stopper));
            let (conclusion, states) = (explorer.run()?, explorer.explored.into());
            explorer.finish().0.system.steps.table().confirm_all()?;
            Ok(match conclusion {
                Conclusion::Sound { is_bounded, .. } => Lookahead::Sound { states, is_bounded },
                Conclusion::CutShort(limit) => Lookahead::CutShort { states, limit },
                Conclusion::Failed(schedule) => follow(&schedule, rebuild()?, hashing)?,
            })
        })
    }
}

/// Takes the schedule's steps in the execution, and notes each as a move.
fn follow(
    schedule: &Schedule,
    mut execution: Execution<'_>,
    hashing: Hashing,
) -> Result<Lookahead, Error> {
    let down = execution.nodes.iter().filter(|node| node.is_down());
    let (down, mut moves) = (down.map(|node| node.index()).collect(), Vec::new());
    let mut take = |execution: &mut Execution<'_>, next: Move, choices: &[u64]| {
        moves.push((next, choices.to_vec()));
        execution.take_with(next, choices)
    };
    // The search leaves out the messages to processes that are down for good.
    let mut unreachable: ProcessSet = down;
    // The execution's time at the end of each time of the schedule, which has no step for those drops.
    let mut times = vec![execution.now; schedule.end as usize + 1];
    let mut latest = 0;
    for step in schedule.steps.iter().map(Some).chain([None]) {
        while let Some(next) = delivery_to(unreachable, &execution) {
            take(&mut execution, next, &[])?;
        }
        times[latest..].fill(execution.now);
        let Some(step) = step else { break };
        latest = step.time as usize;
        // A start that a process misses because it is down is no move of an execution.
        if !(step.input == Input::Script && execution.nodes[step.index as usize].is_down()) {
            let next = input_of(step, &execution, hashing)
                .and_then(|input| execution.move_of(step.actor(), input))
                .ok_or_else(|| Error::not_deterministic(execution.plan.algorithm))?;
            take(&mut execution, next, &step.choices)?;
        }
        unreachable = step.unreachable;
    }
    let report = match schedule.stop {
        Stop::Loop { trapped, since } => {
            let [trapped, since] = [trapped, since].map(|time| times[time as usize]);
            execution.conclude(Stop::Loop { trapped, since }, true, Duration::ZERO)
        }
        Stop::Endless => execution.conclude(Stop::Endless, true, Duration::ZERO),
        _ => execution.report(),
    };
    Ok(Lookahead::Failure { moves, report: Box::new(report) })
}

fn delivery_to(processes: ProcessSet, execution: &Execution<'_>) -> Option<Move> {
    let is_one = |id| execution.plan.world.index(id).is_some_and(|it| processes.contains(it));
    execution.moves().into_iter().find(|it| matches!(*it, Move::Deliver { to, .. } if is_one(to)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithms::election::{Bully, Hs};
    use crate::protocol::{Abilities, Typed};
    use crate::{Scenario, Verdict};

    /// Looks ahead after the moves `taken`. Returns the verdict that the moves found lead to.
    fn verdict_ahead(code: &dyn Code, check: &Check, taken: &[Move]) -> Verdict {
        let rebuild = || {
            let mut execution = Execution::begin(code, &check.scenario, &|_| None)?;
            taken.iter().try_for_each(|&it| execution.take(it)).map(|()| execution)
        };
        match check.look_ahead(code, &rebuild).unwrap() {
            Lookahead::Failure { moves, report } => {
                let mut execution = rebuild().unwrap();
                moves.iter().for_each(|(it, choices)| execution.take_with(*it, choices).unwrap());
                assert_eq!(execution.report(), *report);
                report.verdict()
            }
            Lookahead::Sound { .. } => Verdict::Ok,
            Lookahead::CutShort { .. } => Verdict::Limit,
        }
    }

    #[test]
    fn it_goes_on_from_the_moves_that_were_taken() {
        let hs = Typed::new(Hs::new).able(Abilities::NONE.checkable());
        let check = Check::new(Scenario::new(1..=3));
        let (from, to, nth) = (3, 1, 0);
        assert_eq!(verdict_ahead(&hs, &check, &[Move::Deliver { from, to, nth }]), Verdict::Ok);
        assert_eq!(verdict_ahead(&hs, &check, &[Move::Lose { from, to, nth }]), Verdict::NoLeader);
        assert_eq!(verdict_ahead(&hs, &check, &[Move::Crash { id: 2 }]), Verdict::NoLeader);
        assert_eq!(verdict_ahead(&hs, &check.max_states(3), &[]), Verdict::Limit);

        let bully = Typed::new(Bully::new).able(Abilities::NONE.checkable());
        let check = Check::new(Scenario::new(1..=3).initiator(2, 0));
        let too_soon = [Move::Timeout { id: 2, nth: 0 }];
        assert_eq!(verdict_ahead(&bully, &check, &[]), Verdict::Ok);
        assert_eq!(verdict_ahead(&bully, &check, &too_soon), Verdict::MultipleLeaders);
        assert_eq!(verdict_ahead(&bully, &check.early_timeouts(), &[]), Verdict::MultipleLeaders);
    }
}
