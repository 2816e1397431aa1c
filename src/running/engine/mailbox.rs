//! The crossbeam channels between threads: a left and a right one into each process of a ring,
//! and one inbox on any other graph.

use std::ops::Range;

use crossbeam_channel::{Receiver, Sender, unbounded};

use crate::protocol::{DuePacket, Index, LinkKind, Packet};

/// Every channel. Both ends outlive the threads, so a send cannot fail, and what a stopped run
/// leaves in them can be counted.
///
/// A channel sets aside room for 31 items at a time, and seldom holds more than one. With boxed
/// packets that room is a quarter of the size.
pub(crate) struct Channels {
    /// The processes that they lead to. One more channel, the last, is for all others.
    indices: Range<Index>,
    ports: usize,
    senders: Vec<Sender<Box<DuePacket>>>,
    receivers: Vec<Receiver<Box<DuePacket>>>,
}

impl Channels {
    pub(crate) fn new(topology: LinkKind, indices: Range<Index>) -> Self {
        let ports = if topology == LinkKind::Ring { 2 } else { 1 };
        let (senders, receivers) = (0..=indices.len() * ports).map(|_| unbounded()).unzip();
        Self { indices, ports, senders, receivers }
    }

    pub(super) fn indices(&self) -> Range<Index> {
        self.indices.clone()
    }

    pub(crate) fn send(&self, packet: DuePacket) {
        let Packet { to, port, .. } = packet.1;
        let channel = match self.indices.contains(&to) {
            true => (to - self.indices.start) as usize * self.ports + port as usize,
            false => self.senders.len() - 1,
        };
        let sent = self.senders[channel].send(Box::new(packet));
        debug_assert!(sent.is_ok());
    }

    /// The packets for processes that are elsewhere.
    #[cfg(feature = "mpi")]
    pub(crate) fn leaving(&self) -> impl Iterator<Item = DuePacket> {
        self.receivers[self.receivers.len() - 1].try_iter().map(|packet| *packet)
    }

    pub(super) fn mailbox(&self, index: Index) -> Mailbox<'_> {
        let first = (index - self.indices.start) as usize * self.ports;
        Mailbox { channels: &self.receivers[first..][..self.ports], early: Vec::new() }
    }

    pub(super) fn unread(&self) -> u64 {
        self.receivers.iter().map(|channel| channel.len() as u64).sum()
    }
}

/// One process's receiving ends, and the packets that came before they were due.
pub(super) struct Mailbox<'a> {
    channels: &'a [Receiver<Box<DuePacket>>],
    /// Soonest first; those due together, in the order in which they came.
    pub(super) early: Vec<DuePacket>,
}

impl Mailbox<'_> {
    /// Empties the channels, and moves what is due by `now` to `due`. It never blocks: a blocking
    /// `recv` spins first, and `select!` picks at random.
    pub(super) fn collect(&mut self, now: u64, due: &mut Vec<DuePacket>) {
        due.extend(self.early.drain(..self.early.partition_point(|it| it.0 <= now)));
        for packet in self.channels.iter().flat_map(Receiver::try_iter) {
            if packet.0 <= now { due.push(*packet) } else { self.early.push(*packet) }
        }
        self.early.sort_by_key(|it| it.0);
    }
}
