//! The barrier across ranks: between two rounds, each tells the others what its processes did.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::exchange::{Exchange, Share, cannot_cross, decode, encode};
use crate::base::error::Error;
use crate::driver::{Batch, log_steps};
use crate::model::event::Stop;
use crate::model::judge::Observation;
use crate::protocol::{Codec, DropCause, DuePacket, Id, Index, Packet, Port};
use crate::running::engine::{Channels, OtherRanks, RoundTally};

/// The processes of one rank: an arc of the ring, which may be empty.
pub(super) fn arc(processes: Index, rank: usize, ranks: usize) -> Range<Index> {
    let start = |rank: usize| (u64::from(processes) * rank as u64).div_ceil(ranks as u64) as Index;
    start(rank)..start(rank + 1)
}

fn owner(processes: Index, index: Index, ranks: usize) -> usize {
    (u64::from(index) * ranks as u64 / u64::from(processes)) as usize
}

pub(super) struct Ranks<'a> {
    pub(super) exchange: &'a Exchange,
    pub(super) channels: Arc<Channels>,
    pub(super) codec: Codec,
    pub(super) processes: Index,
    pub(super) followed: Option<Id>,
}

/// What a rank has for another besides its counts. Every rank judges the run, so that each has
/// the report, but only rank 0 gets the events.
#[derive(Serialize, Deserialize)]
struct Parcel {
    packets: Vec<Encoded>,
    observations: Vec<(Index, Observation)>,
    /// As JSON, since events have the shape of a trace's lines.
    events: Vec<u8>,
    panic: Option<(Index, String)>,
    stop: Option<Stop>,
}

/// A packet, with the round in which it is due and its message as bytes.
#[derive(Serialize, Deserialize)]
struct Encoded {
    due: u64,
    from: Index,
    to: Index,
    port: Port,
    dropped: Option<DropCause>,
    number: u64,
    message: Vec<u8>,
}

impl Ranks<'_> {
    fn encode(
        &self,
        (due, Packet { from, to, port, dropped, number, message }): DuePacket,
    ) -> Result<Encoded, Error> {
        let message = (self.codec.encode)(&message).map_err(cannot_cross)?;
        Ok(Encoded { due, from, to, port, dropped, number, message })
    }

    fn decode(
        &self,
        Encoded { due, from, to, port, dropped, number, message }: Encoded,
    ) -> Result<DuePacket, Error> {
        match (self.codec.decode)(&message).map_err(cannot_cross)? {
            (message, []) => Ok((due, Packet { from, to, port, dropped, number, message })),
            _ => Err(cannot_cross("some of its bytes were not read")),
        }
    }

    fn payloads(
        &self,
        own: &mut RoundTally,
        leaving: Vec<DuePacket>,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let Exchange { rank, ranks, .. } = *self.exchange;
        let mut packets: Vec<Vec<Encoded>> = (0..ranks).map(|_| Vec::new()).collect();
        for timed in leaving {
            packets[owner(self.processes, timed.1.to, ranks)].push(self.encode(timed)?);
        }
        let mut events = Vec::new();
        if rank != 0 && !own.batch.events.is_empty() {
            events = serde_json::to_vec(&own.batch.events).map_err(cannot_cross)?;
            own.batch.events.clear();
        }
        let Batch { observations, panic, .. } = &own.batch;
        let has_news = !observations.is_empty() || panic.is_some() || own.stop.is_some();
        let payload = |(to, packets): (usize, Vec<Encoded>)| {
            let events = if to == 0 { std::mem::take(&mut events) } else { Vec::new() };
            if to == rank || (!has_news && packets.is_empty() && events.is_empty()) {
                return Ok(Vec::new());
            }
            let (observations, panic, stop) =
                (observations.clone(), panic.clone(), own.stop.clone());
            encode(&Parcel { packets, observations, events, panic, stop })
        };
        packets.into_iter().enumerate().map(payload).collect()
    }

    fn take_in(&self, Share { numbers, bytes }: Share, all: &mut RoundTally) -> Result<(), Error> {
        let [has_next, next_round, sent, timeouts, steps, arrived] = numbers;
        let mut batch =
            Batch { sent, timeouts, steps, arrived: arrived as i64, ..Batch::default() };
        all.next_due = all.next_due.into_iter().chain((has_next > 0).then_some(next_round)).min();
        if !bytes.is_empty() {
            let Parcel { packets, observations, events, panic, stop } = decode::<Parcel>(&bytes)?;
            for encoded in packets {
                let timed = self.decode(encoded)?;
                all.arrivals.push((timed.0, timed.1.to));
                self.channels.send(timed);
            }
            if !events.is_empty() {
                batch.events = serde_json::from_slice(&events).map_err(cannot_cross)?;
                log_steps(&batch.events, self.followed);
            }
            (batch.observations, batch.panic) = (observations, panic);
            all.stop = all.stop.take().or(stop);
        }
        all.batch.absorb(&mut batch);
        Ok(())
    }
}

impl OtherRanks for Ranks<'_> {
    fn exchange(&mut self, round: &mut RoundTally) -> Result<(), Error> {
        let leaving: Vec<DuePacket> = self.channels.leaving().collect();
        let next = leaving.iter().map(|&(due, _)| due).chain(round.next_due).min();
        let Batch { sent, timeouts, steps, arrived, .. } = round.batch;
        let (has_next, arrived) = (next.is_some().into(), arrived as u64);
        let numbers = [has_next, next.unwrap_or(0), sent, timeouts, steps, arrived];
        let shares = self.exchange.swap(numbers, &self.payloads(round, leaving)?)?;
        round.next_due = next;
        let mut others = shares.into_iter().enumerate().filter(|it| it.0 != self.exchange.rank);
        others.try_for_each(|(_, share)| self.take_in(share, round))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arcs_cover_the_ring_and_rank_0_has_the_first() {
        for (processes, ranks) in (1..40).flat_map(|n| (1..9).map(move |ranks| (n, ranks))) {
            let owned = |rank| arc(processes, rank, ranks).map(move |index| (index, rank));
            let by_owner = (0..processes).map(|index| (index, owner(processes, index, ranks)));
            assert!((0..ranks).flat_map(owned).eq(by_owner), "{processes} on {ranks}");
            assert_eq!(owner(processes, 0, ranks), 0);
        }
    }
}
