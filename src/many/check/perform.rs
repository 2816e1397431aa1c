//! Running a schedule on fresh processes, to get its events and its report.
//!
//! The search merged states that hash alike, and took each step on an example. This does neither, so
//! a failure that it confirms is real.

use std::sync::Arc;
use std::time::Duration;

use super::intern::Key;
use super::processes::packet_key;
use super::schedule::{Fate, Schedule, ScheduledStep};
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
    Some(
        match (step.input.find(|_| packet_of(step, execution, hashing).map(Packet::id))?, step.fate)
        {
            (Input::Receive(message), Fate::Lost | Fate::Unsent) => Input::Lose(message),
            (Input::Receive(message), Fate::Copied) => Input::Copy(message),
            (Input::Timeout(_), _) => {
                let mut timers = execution.nodes[step.index as usize].timers().iter();
                Input::Timeout(
                    timers.position(|it| Key::by(hashing.timer, &it.name) == step.key)? as u32
                )
            }
            (other, _) => other,
        },
    )
}

/// The packet that the step receives. Of several that are alike it is the first to be sent, unless
/// a timed check lets them overtake. Then it is the most urgent of those that can be there by now.
fn packet_of<'e>(
    step: &ScheduledStep,
    execution: &'e Execution<'_>,
    hashing: Hashing,
) -> Option<&'e Packet> {
    let Plan { network, world, clock, .. } = &*execution.plan;
    let packets = execution.in_flight.values().flatten();
    let mut alike = packets.filter(|(_, packet)| is_packet_of(step, packet, hashing));
    if step.fate == Fate::Unsent {
        return alike.next_back().map(|(_, packet)| packet);
    }
    if !network.reorder || !clock.has_rounds() || step.fate == Fate::Copied {
        return alike.next().map(|(_, packet)| packet);
    }
    alike
        .map(|(due, packet)| (network.window(world, packet, *due), packet))
        .filter(|(window, _)| *window.start() <= step.time)
        .min_by_key(|(window, _)| *window.end())
        .map(|(_, packet)| packet)
}

/// Whether the step receives this packet, or one just like it.
fn is_packet_of(step: &ScheduledStep, packet: &Packet, hashing: Hashing) -> bool {
    let Input::Receive(letter) = step.input else { return false };
    (packet.to, packet.port, packet.from) == (step.index, letter.port, Index::from(letter.from))
        && packet_key(hashing, packet) == step.key
}
