//! Running a schedule on fresh processes, to get its events and its report.
//!
//! The search merged states that hash alike, and took each step on an example. This does neither, so
//! a failure that it confirms is real.

use std::sync::Arc;
use std::time::Duration;

use super::intern::Key;
use super::local::Trigger;
use super::processes::{DriverInputs, packet_key};
use super::schedule::{Fate, Schedule, ScheduledStep};
use crate::error::Error;
use crate::event::Stop;
use crate::execution::Execution;
use crate::node::{Input, Monitor, Recorder};
use crate::plan::Plan;
use crate::protocol::{Code, DropCause, Hashing, Index, Packet};
use crate::report::Report;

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
    let (mut trigger, mut packet) = (step.trigger, None);
    match &mut trigger {
        Trigger::Receive(_) if step.fate == Fate::Copied => {
            let copy = execution.packets().find(|it| is_packet_of(step, it, hashing))?.clone();
            execution.give(step.actor(), step.time, Input::Copy(copy), None);
            return Some(());
        }
        Trigger::Receive(_) => {
            let &Packet { from, number, .. } = packet_of(step, execution, hashing)?;
            let (_, found) = execution.take_packet(from, number)?;
            let dropped =
                found.dropped.or((step.fate != Fate::Delivered).then_some(DropCause::Loss));
            packet = Some(Packet { dropped, ..found });
        }
        Trigger::Timeout(place) => *place = timer_of(step, execution, hashing)? as u32,
        _ => {}
    }
    let inputs = DriverInputs::new(&mut execution.nodes[step.index as usize], trigger, packet);
    execution.drive(step.index, step.time, Some(&step.choices), |turn| inputs.feed(turn));
    while let Some(packet) = take_packet(execution, |it| step.unreachable.contains(it.to)) {
        execution.give(packet.to, step.time, Input::Packet(packet), None);
    }
    Some(())
}

/// The packet that the step receives. Of several that are alike it is the first to be sent, unless
/// a timed check lets them overtake. Then it is the most urgent of those that can be there by now.
fn packet_of<'e>(
    step: &ScheduledStep,
    execution: &'e Execution<'_>,
    hashing: Hashing,
) -> Option<&'e Packet> {
    let Plan { network, world, .. } = &*execution.plan;
    let packets = execution.in_flight.values().flatten();
    let mut alike = packets.filter(|(_, packet)| is_packet_of(step, packet, hashing));
    if step.fate == Fate::Unsent {
        return alike.next_back().map(|(_, packet)| packet);
    }
    if !network.reorder {
        return alike.next().map(|(_, packet)| packet);
    }
    alike
        .map(|(due, packet)| (network.window(world, packet, *due), packet))
        .filter(|(window, _)| *window.start() <= step.time)
        .min_by_key(|(window, _)| *window.end())
        .map(|(_, packet)| packet)
}

/// Whether the step receives this packet, or one just like it.
pub(super) fn is_packet_of(step: &ScheduledStep, packet: &Packet, hashing: Hashing) -> bool {
    let Trigger::Receive(letter) = step.trigger else { return false };
    (packet.to, packet.port, packet.from) == (step.index, letter.port, Index::from(letter.from))
        && packet_key(hashing, packet) == step.key
}

/// The place of the step's timer among those of its process.
pub(super) fn timer_of(
    step: &ScheduledStep,
    execution: &Execution<'_>,
    hashing: Hashing,
) -> Option<usize> {
    let mut timers = execution.nodes[step.index as usize].timers().iter();
    timers.position(|it| Key::by(hashing.timer, &it.name) == step.key)
}

fn take_packet(
    execution: &mut Execution<'_>,
    is_meant: impl Fn(&Packet) -> bool,
) -> Option<Packet> {
    let &Packet { from, number, .. } = execution.packets().find(|packet| is_meant(packet))?;
    execution.take_packet(from, number).map(|(_, packet)| packet)
}
