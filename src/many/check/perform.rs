//! Running a schedule on fresh processes, to get its events and its report.
//!
//! The search merged states that hash alike, and took each step on an example. This does neither, so
//! a failure that it confirms is real.

use std::sync::Arc;
use std::time::Duration;

use super::inboxes::Letter;
use super::intern::Key;
use super::processes::packet_key;
use super::schedule::{Schedule, ScheduledStep};
use crate::base::error::Error;
use crate::driver::{Input, Monitor, Recorder};
use crate::model::event::Stop;
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::protocol::{Code, Hashing, Index, MessageId, Packet};
use crate::running::execution::Execution;

pub(super) fn perform(
    schedule: &Schedule,
    (code, hashing): (&dyn Code, Hashing),
    recorder: Recorder<'_>,
) -> Result<Report, Error> {
    let plan = &schedule.setup.plan;
    let mut execution = Execution::new(code, Monitor::new(Arc::new(plan.clone()), None));
    for step in &schedule.steps {
        take(&mut execution, step, hashing)
            .ok_or_else(|| Error::not_deterministic(plan.algorithm))?;
    }
    execution.tell(recorder)?;
    // The search does not tell a panic from other violations.
    let panic = execution.monitor.stop().filter(|stop| *stop == Stop::Panic);
    Ok(execution.conclude(panic.unwrap_or(schedule.stop.clone()), true, Duration::ZERO))
}

/// `None` if the step's message or timer is not there.
fn take(execution: &mut Execution<'_>, step: &ScheduledStep, hashing: Hashing) -> Option<()> {
    let input = input_of(step, execution, hashing)?;
    execution.give(step.actor(), step.time, input, Some(&step.choices))?;
    let unreachable = |execution: &Execution<'_>| {
        execution.packets().find(|it| step.unreachable.contains(it.to)).map(|it| (it.to, it.id()))
    };
    while let Some((receiver, message)) = unreachable(execution) {
        execution.give(receiver, step.time, Input::Receive(message), None)?;
    }
    Some(())
}

/// The step as the execution knows it. A check tells messages and timers apart only by their keys.
pub(super) fn input_of(
    step: &ScheduledStep,
    execution: &Execution<'_>,
    hashing: Hashing,
) -> Option<Input<MessageId>> {
    if let Input::Timeout(_) = step.input {
        let mut timers = execution.nodes[step.index as usize].timers().iter();
        let place = timers.position(|it| Key::by(hashing.timer, &it.name) == step.key)?;
        return Some(Input::Timeout(place as u32));
    }
    step.input.find(|letter| packet_of(step, letter, execution, hashing).map(Packet::id))
}

/// The packet that the step is about. Of several that are alike it is the first to be sent, unless
/// a timed check lets them overtake. Then it is the most urgent of those that can be there by now.
fn packet_of<'e>(
    step: &ScheduledStep,
    letter: Letter,
    execution: &'e Execution<'_>,
    hashing: Hashing,
) -> Option<&'e Packet> {
    let Plan { network, world, clock, .. } = &*execution.plan;
    let packets = execution.in_flight.values().flatten();
    let link = (step.index, letter.port, Index::from(letter.from));
    let mut alike = packets.filter(|(_, packet)| {
        (packet.to, packet.port, packet.from) == link && packet_key(hashing, packet) == step.key
    });
    if step.is_unsent {
        return alike.next_back().map(|(_, packet)| packet);
    }
    if !network.reorder || !clock.has_rounds() || matches!(step.input, Input::Copy(_)) {
        return alike.next().map(|(_, packet)| packet);
    }
    alike
        .map(|(due, packet)| (network.window(world, packet, *due), packet))
        .filter(|(window, _)| *window.start() <= step.time)
        .min_by_key(|(window, _)| *window.end())
        .map(|(_, packet)| packet)
}
