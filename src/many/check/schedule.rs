//! One run through the state space, in a form that outlives the search's tables.

use super::cut::Cut;
use super::globals::ProcessSet;
use super::inboxes::Letter;
use super::intern::Key;
use super::local::LocalStep;
use super::setup::Setup;
use super::space::StateSpace;
use super::system::Status;
use super::transition::{Action, Transition};
use crate::base::error::Error;
use crate::driver::Input;
use crate::model::event::Stop;
use crate::model::plan::Plan;
use crate::model::scenario::Fault;
use crate::model::scenario::Scripted;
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
}

/// One input to one process.
pub(super) struct ScheduledStep {
    pub(super) time: u64,
    pub(super) index: Index,
    pub(super) input: Input<Letter>,
    /// Tells its message or timer from others.
    pub(super) key: Key,
    /// Whether its message never left, because the sender crashed. A trace has it as sent, and then as lost.
    pub(super) is_unsent: bool,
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
            found = (places.next() == Some(root)).then(|| {
                (it.setup.clone(), it.boots.to_vec(), it.cuts.to_vec(), it.state.to_vec())
            });
            found.is_none()
        })?;
        let (setup, boots, cuts, mut state) = found.expect(IS_FOUND);
        let mut steps = Vec::from_iter((0..).zip(&boots).map(|(index, &reaction)| ScheduledStep {
            choices: choices(space, Some(reaction)),
            ..ScheduledStep::plain(0, index, Input::Boot)
        }));
        let mut time = 0;
        for cut in cuts {
            time = space.timing.time_of(cut.crash.action, time);
            steps.extend(crash(space, &setup.plan, cut, boots[cut.crash.index as usize], time));
        }
        note_unreachable(&mut steps, space, &state);

        for nth in 0..length {
            space.open(&state);
            let (_, (next, &way)) = (space.successors(&state)?.enumerate())
                .find(|(place, (next, _))| is_next(nth, *place, next))
                .expect(IS_FOUND);
            let next = next.to_vec();
            time = space.timing.time_of(way.transition.action, time);
            steps.extend(ScheduledStep::of(space, &state, way.transition, way.reaction, time));
            if let Some((cut, reaction)) = way.cut.zip(way.reaction) {
                time = space.timing.time_of(cut.crash.action, time);
                steps.extend(crash(space, &setup.plan, cut, reaction, time));
            }
            state = next;
            note_unreachable(&mut steps, space, &state);
        }
        let (stop, last_round) = match space.open(&state) {
            Status::AtHorizon => (Stop::RunFor(setup.plan.limits.rounds), setup.plan.limits.rounds),
            Status::Terminated => (Stop::Finished, u64::MAX),
            _ => (Stop::Finished, time),
        };
        if setup.plan.clock.has_rounds() {
            steps.retain(|step| step.time <= last_round);
            // A copy counts as its sender's step, whose turn may come after the receiver's.
            let copies = steps.iter_mut().filter(|it| matches!(it.input, Input::Copy(_)));
            copies.for_each(|it| it.time -= 1);
            // A trace lists a round by process, and the search made all of round 0's starts first.
            steps.sort_by_key(|step| (step.time, step.actor()));
        }
        Ok(Self { setup, has_rounds: space.timing.has_rounds(), steps, stop, end: time })
    }
}

impl ScheduledStep {
    fn plain(time: u64, index: Index, input: Input<Letter>) -> Self {
        let (key, choices, unreachable) = Default::default();
        Self { time, index, input, key, is_unsent: false, choices, unreachable }
    }

    /// `None` if no process sees the move.
    fn of(
        space: &StateSpace<'_>,
        state: &[u32],
        Transition { index, action }: Transition,
        reaction: Option<u32>,
        time: u64,
    ) -> Option<Self> {
        let asked = match action {
            Action::Lose(place) | Action::Duplicate(place) => Action::Deliver(place),
            other => other,
        };
        let step = space.system.step(state, Transition { index, action: asked })?;
        let key = space.system.steps.table().processes.key(step);
        let input = match (action, space.system.steps.table().processes.with_request(step.input)) {
            (Action::Lose(_), Input::Receive(letter)) => Input::Lose(letter),
            (Action::Duplicate(_), Input::Receive(letter)) => Input::Copy(letter),
            (_, input) => input,
        };
        Some(Self { key, choices: choices(space, reaction), ..Self::plain(time, index, input) })
    }

    /// The process whose step it is in a trace.
    pub(super) fn actor(&self) -> Index {
        match self.input {
            Input::Copy(letter) => letter.from.into(),
            _ => self.index,
        }
    }
}

/// The crash that cuts a reaction short, and the loss of each message that it keeps back.
fn crash(
    space: &StateSpace<'_>,
    plan: &Plan,
    cut: Cut,
    reaction: u32,
    time: u64,
) -> Vec<ScheduledStep> {
    let (from, reaction) = (cut.crash.index, space.system.steps.reaction(reaction));
    let unsent = (0..reaction.sends.len()).filter(|&place| cut.keeps_back(&reaction.sends, place));
    let losses = unsent.filter_map(|place| {
        let (to, letter) = reaction.sends[place];
        let step = LocalStep { local: reaction.local, input: Input::Receive(letter), round: 0 };
        let key = space.system.steps.table().processes.key(step);
        let time = if plan.clock.has_rounds() { arrival(plan, (from, to), time)? } else { time };
        Some(ScheduledStep {
            key,
            is_unsent: true,
            ..ScheduledStep::plain(time, to, Input::Lose(letter))
        })
    });
    [ScheduledStep::plain(time, from, Input::Scripted(Scripted::Crash))]
        .into_iter()
        .chain(losses)
        .collect()
}

/// The first round in which a message that is sent in `round` could be taken, if there is one.
fn arrival(plan: &Plan, (from, to): (Index, Index), round: u64) -> Option<u64> {
    let receiver = plan.world.id(to);
    let (delay, _) = plan.network.conditions(plan.world.id(from), receiver, round);
    let pause_in = |round| {
        plan.scenario.settings.faults.iter().find_map(|fault| match *fault {
            Fault::Pause { id, rounds } if id == receiver && rounds.range().contains(&round) => {
                Some(rounds)
            }
            _ => None,
        })
    };
    let mut round = round.saturating_add(*delay.start());
    while let Some(pause) = pause_in(round) {
        round = pause.until?;
    }
    Some(round)
}

fn note_unreachable(steps: &mut [ScheduledStep], space: &StateSpace<'_>, state: &[u32]) {
    if let Some(last) = steps.last_mut() {
        last.unreachable = space.timing.unreachable(&space.system, state);
    }
}

fn choices(space: &StateSpace<'_>, reaction: Option<u32>) -> Vec<u64> {
    reaction.map_or(Vec::new(), |it| space.system.steps.table().causes[it as usize].choices.clone())
}
