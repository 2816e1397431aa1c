//! Which searches a check needs, and what they prove together.

use super::assumptions::Seen;
use super::census::Census;
use super::cost::{self, Figures};
use super::explorer::{Conclusion, Explorer, Options, has_room_for};
use super::local::Reaction;
use super::schedule::Schedule;
use super::setup::Setups;
use super::space::StateSpace;
use super::timing::{AnyOrder, Rounds, Timed, Timing};
use crate::base::error::{Error, require};
use crate::driver::Input;
use crate::model::judge::{Limit, Observation, Spec};
use crate::protocol::{Code, Hashing, Output, TimerKind};

/// How far the full search goes to find a shortest failure, once a reduced one has not passed.
const STATES_FOR_A_SHORTER_FAILURE: u64 = 1_000_000;

pub(super) struct Passes<'a> {
    code: (&'a dyn Code, Hashing),
    /// With `keeps_edges`, the costs are worked out.
    options: Options<'a>,
    /// How many states the searches had that the result rests on.
    pub(super) explored: u64,
    pub(super) seen: Seen,
    pub(super) census: Census,
    /// Over all the searches.
    pub(super) figures: Figures,
    pub(super) costliest: Option<Schedule>,
}

impl<'a> Passes<'a> {
    pub(super) fn new(code: (&'a dyn Code, Hashing), options: Options<'a>) -> Self {
        let (explored, seen, census, costliest) = Default::default();
        Self { code, options, explored, seen, census, figures: Figures::NO_MOVE, costliest }
    }

    /// Returns the conclusion of the last search, which is the first that is not sound.
    pub(super) fn run(
        &mut self,
        setups: &Setups<'_>,
        is_reduced: bool,
    ) -> Result<Conclusion, Error> {
        let (bounds, max_states) = (setups.bounds, self.options.max_states);
        if bounds.is_timed {
            return self.search(setups, &Timed, false, max_states);
        }
        let mut conclusion = self.search(setups, &AnyOrder, is_reduced, max_states)?;
        // A reduced search may put a failing step off, even until the states have run out, so a full
        // one then starts afresh. It meets the same states again, so only one of the two is counted.
        if is_reduced && !matches!(conclusion, Conclusion::Sound { .. }) {
            let by_reduced = std::mem::take(&mut self.explored);
            match self.search(
                setups,
                &AnyOrder,
                false,
                max_states.min(STATES_FOR_A_SHORTER_FAILURE),
            )? {
                failure @ Conclusion::Failed(_) => conclusion = failure,
                _ => self.explored = by_reduced,
            }
        }
        // The engines' rounds are usually one of the orders that have just been tried. They need a
        // search of their own if a timeout can fire in them while a message is in flight, or if they
        // might stay for ever on a cycle that other orders leave.
        let may_fire_early = self.seen.sets_timeouts && !bounds.early_timeouts;
        // A store's clients have no rounds in a check, which the assumptions say.
        let needs_rounds = (may_fire_early || self.seen.has_cycle) && !setups.is_store;
        if matches!(conclusion, Conclusion::Sound { .. }) && needs_rounds {
            self.seen.longest_delay = Some(setups.longest_delay);
            conclusion =
                self.search(&setups.in_rounds()?, &Rounds, false, max_states - self.explored)?;
        }
        Ok(conclusion)
    }

    fn search(
        &mut self,
        setups: &Setups<'_>,
        timing: &'static dyn Timing,
        is_reduced: bool,
        max_states: u64,
    ) -> Result<Conclusion, Error> {
        let (before, on_progress) = (self.explored, self.options.on_progress);
        let on_progress = &|states| on_progress(before + states);
        let space = StateSpace::new(self.code, setups, timing, is_reduced);
        let mut explorer =
            Explorer::new(space, Options { max_states, on_progress, ..self.options });
        let conclusion = explorer.run()?;
        self.explored += u64::from(explorer.explored);
        if matches!(conclusion, Conclusion::Sound { .. }) {
            explorer.count(&mut self.census, self.code.0.sometimes().len())?;
        }
        let (mut space, roots, edges) = explorer.finish();
        space.system.steps.table().confirm_all()?;
        let Conclusion::Sound { has_cycle, is_bounded } = conclusion else { return Ok(conclusion) };

        let (seen, table) = (&mut self.seen, space.system.steps.table());
        let mut timers = table.processes.locals.iter().flat_map(|local| &local.timers);
        seen.sets_timeouts |= timers.any(|timer| timer.kind == TimerKind::Timeout);
        seen.has_instant_visits |= table.reactions.iter().any(is_instant_visit);
        seen.has_cycle |= has_cycle;
        seen.is_bounded |= is_bounded;
        let (plan, mut inputs) = (setups.plan(0), table.causes.iter().map(|it| it.step.input));
        let is_idle = !inputs.any(|it| matches!(it, Input::Receive(_) | Input::Timeout(_)));
        seen.meets_goal |= !(is_idle && Spec::of(plan.goal).needs_a_step(&plan.world))
            && space.system.judges.has_any_ok(setups);
        let is_randomised = table.causes.iter().any(|cause| !cause.is_first);
        drop(table);

        if let Some(edges) = edges.filter(|_| self.options.keeps_edges && !seen.is_bounded) {
            require(
                !(is_reduced && is_randomised),
                "`reduce` does not go with `cost` for a protocol that makes random choices: it skips \
                 schedules that react to them, which would change the expectations",
            )?;
            if !has_room_for(edges.states() as usize * cost::BYTES_PER_STATE) {
                return Ok(Conclusion::CutShort(Limit::Memory));
            }
            let (figures, costliest) = cost::measure(&mut space, &roots, &edges)?;
            if self.costliest.is_none() || figures.most > self.figures.most {
                self.costliest = costliest;
            }
            self.figures = self.figures.or(figures);
        }
        Ok(conclusion)
    }
}

/// Whether a process enters a lock and leaves it within this one step.
fn is_instant_visit(reaction: &Reaction) -> bool {
    let mut since_entry =
        reaction.observations.iter().skip_while(|&&it| it != Observation::Output(Output::Enter));
    since_entry.any(|&it| it == Observation::Output(Output::Exit))
}
