//! One run through the state space, in a form that outlives the search's tables.

use super::globals::ProcessSet;
use super::intern::Key;
use super::local::Trigger;
use super::setup::Setup;
use super::space::StateSpace;
use super::system::{Action, Status, Transition};
use crate::error::Error;
use crate::event::Stop;
use crate::protocol::Index;

const IS_FOUND: &str = "the search came this way, and steps are remembered";

pub(super) struct Schedule {
    pub(super) setup: Setup,
    /// Whether its times are rounds. If not, they are the numbers of the moves.
    pub(super) has_rounds: bool,
    pub(super) steps: Vec<ScheduledStep>,
    pub(super) stop: Stop,
    /// The time after its last move.
    pub(super) end: u64,
    /// If no run terminates from here, one way in which it goes on.
    pub(super) cycle: Option<Box<Cycle>>,
}

/// A run that ends in a state in which it has been before.
pub(super) struct Cycle {
    pub(super) schedule: Schedule,
    /// When that was.
    pub(super) since: u64,
}

/// One input to one process.
pub(super) struct ScheduledStep {
    pub(super) time: u64,
    pub(super) index: Index,
    pub(super) trigger: Trigger,
    /// Tells its message or timer from others.
    pub(super) key: Key,
    pub(super) is_lost: bool,
    /// The values of its random choices.
    pub(super) choices: Vec<u64>,
    /// After the step, whatever is on its way to these processes is dropped.
    pub(super) unreachable: ProcessSet,
}

/// Says whether a run's `nth` move leads to this successor, given its place among them and the state.
type IsNext<'a> = &'a dyn Fn(usize, usize, &[u32]) -> bool;

impl Schedule {
    /// The run that begins at the root with this place among the roots, and makes `length` moves.
    pub(super) fn along(
        space: &mut StateSpace<'_>,
        root: usize,
        length: usize,
        is_next: IsNext<'_>,
    ) -> Result<Self, Error> {
        let (mut found, mut places) = (None, 0..);
        space.roots(&mut |_, it| {
            found = (places.next() == Some(root))
                .then(|| (it.setup.clone(), it.boots.to_vec(), it.state.to_vec()));
            found.is_none()
        })?;
        let (setup, boots, mut state) = found.expect(IS_FOUND);
        let mut steps = Vec::from_iter((0..).zip(boots).map(|(index, reaction)| ScheduledStep {
            time: 0,
            index,
            trigger: Trigger::Boot,
            key: Key::default(),
            is_lost: false,
            choices: choices(space, Some(reaction)),
            unreachable: ProcessSet::default(),
        }));
        if let Some(last) = steps.last_mut() {
            last.unreachable = space.timing.unreachable(&space.system, &state);
        }

        let mut time = 0;
        for nth in 0..length {
            space.open(&state);
            let (_, (next, &(transition, reaction))) = (space.successors(&state)?.enumerate())
                .find(|(place, (next, _))| is_next(nth, *place, next))
                .expect(IS_FOUND);
            let next = next.to_vec();
            time = space.timing.time_of(transition.action, time);
            steps.extend(ScheduledStep::of(space, [&state, &next], transition, reaction, time));
            state = next;
        }
        if setup.plan.clock.has_rounds() {
            // A trace lists a round by process, and the search made all of round 0's starts first.
            steps.sort_by_key(|step| (step.time, step.index));
        }
        let stop = match space.open(&state) {
            Status::AtHorizon => Stop::RunFor(setup.plan.limits.rounds),
            _ => Stop::Finished,
        };
        Ok(Self {
            setup,
            has_rounds: space.timing.has_rounds(),
            steps,
            stop,
            end: time,
            cycle: None,
        })
    }
}

impl ScheduledStep {
    /// `None` if no process sees the move.
    fn of(
        space: &StateSpace<'_>,
        [state, next]: [&[u32]; 2],
        Transition { index, action }: Transition,
        reaction: Option<u32>,
        time: u64,
    ) -> Option<Self> {
        let (action, is_lost) = match action {
            Action::Lose(place) => (Action::Deliver(place), true),
            other => (other, false),
        };
        let step = space.system.step(state, Transition { index, action })?;
        let key = space.system.steps.table().processes.key(step);
        let (choices, unreachable) =
            (choices(space, reaction), space.timing.unreachable(&space.system, next));
        Some(Self { time, index, trigger: step.trigger, key, is_lost, choices, unreachable })
    }
}

fn choices(space: &StateSpace<'_>, reaction: Option<u32>) -> Vec<u64> {
    reaction.map_or(Vec::new(), |it| space.system.steps.table().causes[it as usize].choices.clone())
}
