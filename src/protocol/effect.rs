//! What a handler may know and ask for, whatever its protocol's types or language.

use std::collections::VecDeque;
use std::fmt::Display;
use std::iter::once_with;
use std::ops::RangeInclusive;

use super::{
    Counts, Id, Index, Mail, Mark, Message, Opened, Output, Packet, Payload, Record, Route,
    TimerName, World,
};
use crate::base::random::{Purpose, Random};

/// Later random choices of one step come from the seed. Otherwise a handler that chooses again
/// until it likes the number would never return.
pub(crate) const MAX_DICTATED_CHOICES: usize = 64;

/// Something that a handler has asked for. The driver carries it out once the handler has returned.
pub(crate) enum Effect {
    Send(Packet),
    SetTimer(TimerName, u64, TimerKind),
    CancelTimer(TimerName),
    Output(Output),
    Record(Record),
    Note(Box<str>),
    Mark(Mark),
    Choice(Choice),
}

/// Where the handlers leave what they ask for, and find out whose step it is.
#[derive(Default)]
pub(crate) struct Effects {
    pub(crate) actor: Actor,
    /// The true time. The process's own clock may differ.
    pub(crate) round: u64,
    /// Whether a trace or a log is being kept. If not, there are no events, notes or marks.
    pub(crate) is_watched: bool,
    /// Empty between steps.
    pub(crate) queue: VecDeque<Effect>,
    pub(crate) choices_in_queue: usize,
    /// Whether every packet of this round takes the usual delay, none is lost or copied, and nobody watches.
    /// The driver then has nothing to decide or to record, so packets skip the queue.
    pub(crate) is_plain_round: bool,
    /// Those packets, until the engine takes them.
    pub(crate) mail: Mail,
    pub(crate) counts: Counts,
    /// What the step's random choices are to give, if a check or a replay decides that and not the
    /// seed. Any beyond these give the least of their range.
    pub(crate) given_choices: Option<Vec<u64>>,
}

/// The process whose step is under way.
#[derive(Default)]
pub(crate) struct Actor {
    pub(crate) index: Index,
    pub(crate) has_recovered: bool,
    /// How many messages it has sent, which is the number of its next.
    pub(crate) sent: u64,
    /// How many random choices it made before this step.
    pub(crate) earlier_choices: u64,
}

impl Effects {
    /// Takes back what a step that has panicked asked for, and has not yet been done. Its messages
    /// are those from the number `first` on. A replay needs its random choices, so they stay.
    pub(crate) fn take_back(&mut self, first: u64) {
        let (sender, mut unsent) = (self.actor.index, Vec::new());
        for effect in std::mem::take(&mut self.queue) {
            match effect {
                Effect::Send(packet) => unsent.push(packet),
                Effect::Choice(_) => self.queue.push_back(effect),
                _ => {}
            }
        }
        for packets in self.mail.iter_mut() {
            while let Some(packet) = packets.pop_if(|it| it.from == sender && it.number >= first) {
                unsent.push(packet);
            }
        }
        self.actor.sent -= unsent.len() as u64;
        unsent.iter().for_each(|packet| self.counts.take_back(&packet.message));
    }
}

/// A random choice, and what it gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub(crate) least: u64,
    pub(crate) most: u64,
    pub(crate) value: u64,
}

/// Only a check tells the two apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TimerKind {
    /// Guards against silence, and is meant to outlast any message.
    Timeout,
    /// Stands for work, which may take any time.
    Work,
}

/// What a [`Context`](super::Context) is made of.
pub(crate) struct AnyContext<'a> {
    pub(crate) world: &'a World,
    pub(crate) effects: &'a mut Effects,
}

impl AnyContext<'_> {
    #[inline]
    pub(crate) fn index(&self) -> Index {
        self.effects.actor.index
    }

    #[inline]
    pub(crate) fn id(&self) -> Id {
        self.world.id(self.index())
    }

    pub(crate) fn has_recovered(&self) -> bool {
        self.effects.actor.has_recovered
    }

    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        self.effects.is_watched
    }

    /// The time on the process's own clock.
    pub(crate) fn now(&self) -> u64 {
        self.world.clocks.read(self.index(), self.effects.round)
    }

    /// Only for a protocol that knows a spanning tree.
    pub(crate) fn parent(&self) -> Option<Id> {
        (self.index() != 0).then(|| self.world.id(self.world.parents[self.index() as usize]))
    }

    #[inline]
    pub(crate) fn push(&mut self, effect: Effect) {
        self.effects.queue.push_back(effect);
    }

    /// Counts and numbers a message while its type is still known.
    #[inline(always)]
    pub(crate) fn send(&mut self, Route { peer: to, port }: Route, message: impl Message) {
        let Effects { actor, counts, mail, queue, is_plain_round, .. } = self.effects;
        counts.count_sent(message.kind(), message.phase());
        let (from, number, packets) = (actor.index, actor.sent, &mut mail[port as usize]);
        actor.sent += 1;
        // This builds the packet in its place, where `push` would copy it there.
        packets.extend(once_with(|| Packet {
            from,
            to,
            port,
            dropped: None,
            number,
            message: Payload::new(message),
        }));
        if !*is_plain_round {
            move_to_queue(packets, queue);
        }
    }

    /// Counts a message that has arrived, now that its type is known again. The receiver may take it.
    #[inline(always)]
    pub(crate) fn open<'p, M: Message>(&mut self, packet: &'p mut Packet) -> Opened<'p, M> {
        let message = packet.message.open::<M>();
        self.effects.counts.delivered.add(message.get().kind(), 1);
        message
    }

    #[cold]
    pub(crate) fn note(&mut self, note: impl Display) {
        self.push(Effect::Note(note.to_string().into()));
    }

    /// The range must not be empty.
    pub(crate) fn choose(&mut self, range: RangeInclusive<u64>) -> u64 {
        let (earlier_choices, nth) =
            (self.effects.actor.earlier_choices, self.effects.choices_in_queue);
        let (least, most) = (*range.start(), *range.end());
        let value = match self.effects.given_choices.as_ref().filter(|_| nth < MAX_DICTATED_CHOICES)
        {
            Some(given) => given.get(nth).map_or(least, |&value| value.clamp(least, most)),
            None if least == most => least,
            None => {
                self.world.random_choice.get_or_init(|| ());
                let key = [self.id(), earlier_choices + nth as u64, 0];
                Random::new(self.world.seed, Purpose::Handler, key).within(&range)
            }
        };
        self.effects.choices_in_queue += 1;
        self.push(Effect::Choice(Choice { least, most, value }));
        value
    }
}

/// Moves the packet that has just been sent to the queue, where the driver sees to it.
#[inline(never)]
fn move_to_queue(mail: &mut Vec<Packet>, queue: &mut VecDeque<Effect>) {
    if let Some(packet) = mail.pop() {
        queue.push_back(Effect::Send(packet));
    }
}
