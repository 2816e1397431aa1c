//! What the links do to messages.

use std::ops::RangeInclusive;

use super::cuts::{Cuts, ends_of_link};
use super::{Fault, Link, Settings, Span};
use crate::base::error::{Error, require};
use crate::base::random::{Purpose, Random};
use crate::protocol::{DropCause, Id, Index, Packet, Port, Route, World};

#[derive(Clone)]
pub(crate) struct Network {
    loss: f64,
    duplicate: f64,
    pub(crate) delay: RangeInclusive<u64>,
    pub(crate) reorder: bool,
    cuts: Cuts,
    /// The faults that give single links a delay or a loss of their own.
    link_faults: Vec<Fault>,
    /// Whether messages can fare differently, apart from cuts. If not, none needs a random
    /// choice, and no link needs a memory.
    pub(crate) varies: bool,
}

/// What a sender remembers of one link.
#[derive(Clone, Copy, Default)]
pub(crate) struct LinkMemory {
    messages: u64,
    pub(crate) latest_arrival: u64,
}

/// What becomes of one copy of a message.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) due: u64,
    pub(crate) dropped: Option<DropCause>,
}

impl Network {
    /// A message takes `usual_delay` rounds unless the settings say otherwise.
    pub(crate) fn new(settings: &Settings, world: &World, usual_delay: u64) -> Result<Self, Error> {
        let &Settings { loss, duplicate, reorder, .. } = settings;
        require((0.0..=1.0).contains(&loss), "loss is a probability, from 0 to 1")?;
        require((0.0..=1.0).contains(&duplicate), "duplicate is a probability, from 0 to 1")?;
        let delay = match &settings.delay {
            Some(delay) => check_delay(delay).map(|()| delay.clone())?,
            None if reorder => 1..=3,
            None => usual_delay..=usual_delay,
        };
        let mut link_faults = Vec::new();
        for fault in &settings.faults {
            let (link, rounds) = match fault {
                Fault::LinkDelay { link, delay, rounds } => {
                    check_delay(delay).map(|()| (link, rounds))?
                }
                Fault::LinkLoss { link, probability, rounds } => {
                    require(
                        (0.0..=1.0).contains(probability),
                        "a link's loss is a probability, from 0 to 1",
                    )?;
                    (link, rounds)
                }
                _ => continue,
            };
            require(!rounds.range().is_empty(), "a link's fault must end after it begins")?;
            match *link {
                Link::Between(a, b) | Link::OneWay(a, b) => {
                    _ = ends_of_link(a, b, world, "to disturb")?
                }
                Link::AllOf(id) | Link::AllFrom(id) | Link::AllTo(id) => {
                    _ = world.require_index(id)?
                }
            }
            link_faults.push(fault.clone());
        }
        let is_uneven = delay.start() < delay.end();
        let has_slow_link = link_faults.iter().any(|it| matches!(it, Fault::LinkDelay { .. }));
        require(
            is_uneven || has_slow_link || !reorder,
            "reordering needs delays that differ, such as 1..3",
        )?;
        let cuts = Cuts::new(&settings.faults, world)?;
        let varies = loss > 0.0 || duplicate > 0.0 || is_uneven || !link_faults.is_empty();
        Ok(Self { loss, duplicate, delay, reorder, cuts, link_faults, varies })
    }

    /// Whether the seed has a say in what becomes of some message.
    pub(crate) fn is_random(&self) -> bool {
        let is_unsure = |probability: f64| 0.0 < probability && probability < 1.0;
        let is_uneven = |delay: &RangeInclusive<u64>| delay.start() < delay.end();
        let is_random_link = |fault: &Fault| match fault {
            Fault::LinkDelay { delay, .. } => is_uneven(delay),
            Fault::LinkLoss { probability, .. } => is_unsure(*probability),
            _ => false,
        };
        is_unsure(self.loss)
            || is_unsure(self.duplicate)
            || is_uneven(&self.delay)
            || self.link_faults.iter().any(is_random_link)
    }

    /// Takes away every fault, for whoever decides the fate of each message itself.
    pub(crate) fn make_perfect(&mut self) {
        (self.cuts, self.varies) = (Cuts::default(), false);
    }

    /// When a message is due that is sent now, unless the network `varies`.
    #[inline]
    pub(crate) fn usual_due(&self, now: u64) -> u64 {
        now.saturating_add(*self.delay.start())
    }

    /// Whether any link is down in this round.
    #[inline]
    pub(crate) fn has_cut_in(&self, round: u64) -> bool {
        self.cuts.any_in(round)
    }

    /// Why the link is down in this round, if it is.
    #[inline]
    pub(crate) fn cut(&self, from: Index, to: Index, round: u64) -> Option<DropCause> {
        self.cuts.cause(from, to, round)
    }

    /// The delay, and the probability of loss, of a message that is sent in this round. Of two
    /// faults on one link, the one that was given later counts.
    pub(crate) fn conditions(&self, from: Id, to: Id, round: u64) -> (&RangeInclusive<u64>, f64) {
        let mut conditions = (&self.delay, self.loss);
        for fault in &self.link_faults {
            let strikes = |link: &Link, rounds: &Span| {
                link.carries(from, to) && rounds.range().contains(&round)
            };
            match fault {
                Fault::LinkDelay { link, delay, rounds } if strikes(link, rounds) => {
                    conditions.0 = delay
                }
                Fault::LinkLoss { link, probability, rounds } if strikes(link, rounds) => {
                    conditions.1 = *probability
                }
                _ => {}
            }
        }
        conditions
    }

    /// The rounds in which the link's delay lets a packet arrive, for whoever chooses the delays
    /// itself. `due` is the round that the packet was given while `varies` was off.
    pub(crate) fn window(&self, world: &World, packet: &Packet, due: u64) -> RangeInclusive<u64> {
        let sent = due - self.delay.start();
        let (delay, _) = self.conditions(world.id(packet.from), world.id(packet.to), sent);
        sent.saturating_add(*delay.start())..=sent.saturating_add(*delay.end())
    }

    /// The arrival of the next message on a link, and of its duplicate if it gets one. The random
    /// choices depend only on the seed, the link and the message's number on it, so engines agree.
    pub(crate) fn carry(
        &self,
        world: &World,
        (from, route): (Index, Route),
        link: &mut LinkMemory,
        now: u64,
    ) -> (Arrival, Option<Arrival>) {
        let purpose = match route.port {
            Port::Left => Purpose::LeftLink,
            Port::Right => Purpose::RightLink,
        };
        let (sender, receiver) = (world.id(from), world.id(route.peer));
        let ((delay, loss), cut) =
            (self.conditions(sender, receiver, now), self.cut(from, route.peer, now));
        // Seeding a generator costs more than all the rest of a message.
        let is_random = loss + self.duplicate > 0.0 || delay.start() < delay.end();
        let key = [sender, receiver, link.messages];
        let mut random = is_random.then(|| Random::new(world.seed, purpose, key));
        link.messages += 1;

        let is_doubled = random.as_mut().is_some_and(|it| it.happens(self.duplicate));
        let mut arrival = || {
            let lost =
                random.as_mut().is_some_and(|it| it.happens(loss)).then_some(DropCause::Loss);
            let mut due =
                now.saturating_add(random.as_mut().map_or(*delay.start(), |it| it.within(delay)));
            if !self.reorder {
                due = due.max(link.latest_arrival);
            }
            link.latest_arrival = due.max(link.latest_arrival);
            Arrival { due, dropped: cut.or(lost) }
        };
        (arrival(), is_doubled.then(arrival))
    }
}

fn check_delay(delay: &RangeInclusive<u64>) -> Result<(), Error> {
    require(*delay.start() > 0, "a delay is at least 1 round")?;
    require(!delay.is_empty(), "the delay's range runs backwards")
}
