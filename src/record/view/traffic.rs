//! Joins each message's sending to its end.

use std::collections::{HashMap, VecDeque};

use super::kinds::KnownKinds;
use super::timeline::{Flight, Kind};
use crate::model::event::Label;
use crate::protocol::Port;

const MOST_LANES: u8 = 3;

#[derive(Default)]
pub(super) struct Traffic {
    pub(super) flights: Vec<Flight>,
    pub(super) kinds: Vec<String>,
    kind_of: HashMap<String, usize>,
    /// By sender and number. Of two copies, the first to arrive counts as the original.
    in_flight: HashMap<(usize, u64), VecDeque<usize>>,
}

/// Each method returns the flight's index.
impl Traffic {
    pub(super) fn send(
        &mut self,
        time: u64,
        (from, number): (usize, u64),
        (to, origin): (usize, Option<usize>),
        label: Label,
    ) -> usize {
        let kind = *self.kind_of.entry(label.kind.into_owned()).or_insert_with_key(|name| {
            self.kinds.push(name.clone());
            self.kinds.len() - 1
        });
        let flight = Flight {
            from,
            to,
            number,
            sent: time,
            ended: None,
            kind,
            text: label.text,
            way: label.port.map_or(0, |port| if port == Port::Right { 1 } else { -1 }),
            origin,
            lane: 0,
            is_copy: false,
            is_dropped: false,
            fate: String::new(),
            mark: None,
            later: None,
        };
        self.launch(flight)
    }

    pub(super) fn duplicate(&mut self, time: u64, message: (usize, u64)) -> Option<usize> {
        let &original = self.in_flight.get(&message)?.front()?;
        Some(self.launch(Flight { is_copy: true, sent: time, ..self.flights[original].clone() }))
    }

    pub(super) fn land(&mut self, time: u64, message: (usize, u64)) -> Option<usize> {
        let index = self.in_flight.get_mut(&message)?.pop_front()?;
        self.flights[index].ended = Some(time);
        Some(index)
    }

    fn launch(&mut self, flight: Flight) -> usize {
        self.in_flight
            .entry((flight.from, flight.number))
            .or_default()
            .push_back(self.flights.len());
        self.flights.push(flight);
        self.flights.len() - 1
    }

    pub(super) fn finish(mut self, known: &mut KnownKinds) -> (Vec<Kind>, Vec<Flight>) {
        let mut lanes_taken = HashMap::new();
        for flight in &mut self.flights {
            let course = (flight.from, flight.to, flight.way, flight.sent, flight.ended);
            let taken: &mut u8 = lanes_taken.entry(course).or_default();
            flight.lane = std::mem::replace(taken, (*taken + 1).min(MOST_LANES));
        }
        (known.dress(&self.kinds), self.flights)
    }
}
