//! What a process does next, in a timing that has rounds. The order is that of `Driver::play_round`.

use crate::many::check::inboxes::Queued;
use crate::many::check::system::{System, inbox_word};
use crate::protocol::Index;

/// In the order in which a process does them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    Script,
    /// At this place in its inbox.
    Message(usize),
    Timer,
}

/// `None` if its turn is over. Unless it `follows_script`, a line that is due is passed over.
pub(super) fn next_due(
    system: &System<'_>,
    state: &[u32],
    index: Index,
    follows_script: bool,
) -> Option<Due> {
    let (local, now) = (system.local(state, index), system.globals(state).round);
    if follows_script && local.next_scripted.is_some_and(|round| round <= now) {
        return Some(Due::Script);
    }
    let message = next_in_line(system, state, index).find(|(_, it)| it.earliest == 0);
    let has_run_out = local.next_timer().is_some_and(|timer| timer.due <= now);
    message.map(|(place, _)| Due::Message(place)).or(has_run_out.then_some(Due::Timer))
}

/// The messages to a process that wait for nothing but their time, each with its place.
pub(super) fn next_in_line<'s>(
    system: &'s System<'_>,
    state: &[u32],
    index: Index,
) -> impl Iterator<Item = (usize, &'s Queued)> {
    let (inbox, is_paused) = (state[inbox_word(index)], system.local(state, index).is_paused);
    let is_first = move |place| system.inboxes.heads(inbox).any(|head| head == place);
    system.inboxes.get(inbox).iter().enumerate().filter(move |&(place, queued)| {
        !(is_paused && queued.is_held) && (system.bounds.reorder || is_first(place))
    })
}
