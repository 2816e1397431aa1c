//! The same rounds as `lockstep`, on one thread.
//!
//! Only the order of each node's own inputs can show in a run, since the monitor sorts a round's
//! batch. So a round is three sweeps over all nodes: their scripts, their packets, and their timers.

use prefetch_index::prefetch_index;

use super::calendar::{Calendar, Page};
use crate::node::{Driver, Monitor, Node, Totals};
use crate::plan::Plan;
use crate::protocol::{Index, LinkKind, Packet, States};

/// Within a round, this many steps and messages are handed on at a time.
const WORK_PER_BATCH: u64 = 256;
/// In a large run nearly every packet's receiver is out of the processor's cache. This many
/// deliveries take longer than fetching one.
const READ_AHEAD: usize = 16;

/// One round's packets by the port at which they arrive, in the order in which they were sent.
type Mail = [Vec<Packet>; 2];

impl Page for Mail {
    #[inline]
    fn is_empty(&self) -> bool {
        self.iter().all(Vec::is_empty)
    }
}

struct Sim<'a, 'b> {
    plan: &'a Plan,
    driver: Driver<'a>,
    monitor: &'a mut Monitor<'b>,
    nodes: Vec<Node>,
    states: &'a mut dyn States,
    calendar: Calendar<Mail>,
    in_flight: u64,
}

/// A part of a node's turn.
enum Part<'a> {
    Boot,
    Script,
    Packet(&'a mut Packet),
    Timers,
}

pub(super) fn run(plan: &Plan, states: &mut dyn States, monitor: &mut Monitor<'_>) -> Totals {
    let (driver, calendar) = (Driver::new(plan, monitor.is_recording()), Calendar::new(plan));
    let mut sim =
        Sim { plan, driver, monitor, nodes: Node::all(plan), states, calendar, in_flight: 0 };
    sim.run();

    let Sim { driver: Driver { mut counts, .. }, nodes, calendar, in_flight, .. } = sim;
    counts.in_flight += in_flight;
    drop(calendar);
    Totals { counts, traffic: nodes.iter().map(|node| node.traffic).collect() }
}

impl Sim<'_, '_> {
    fn run(&mut self) {
        let (mut mail, mut ringing) = (Mail::default(), Vec::new());
        for node in &self.nodes {
            self.calendar.move_alarm(node.index(), None, node.alarm());
        }
        let mut has_room = (0..self.plan.world.size()).all(|index| self.visit(index, Part::Boot));
        loop {
            // A round that is cut short for lack of room is still settled, as far as it got.
            let _ = has_room
                && self.ring_alarms(&mut ringing, || Part::Script)
                && self.deliver(&mut mail)
                && self.ring_alarms(&mut ringing, || Part::Timers);
            self.hand_on();
            self.monitor.inspect(self.states);
            has_room = self.monitor.settle(self.calendar.now);
            match self.calendar.next_round() {
                Some(round) if has_room && self.monitor.proceed_to(round) => {
                    self.calendar.turn_to(round, &mut mail);
                }
                _ => return,
            }
        }
    }

    fn ring_alarms(&mut self, ringing: &mut Vec<Index>, part: fn() -> Part<'static>) -> bool {
        self.calendar.ringing(ringing);
        ringing.drain(..).all(|index| self.visit(index, part()))
    }

    fn deliver(&mut self, mail: &mut Mail) -> bool {
        for packets in &mut *mail {
            // On a ring, all that comes to one port is from one sender.
            if self.plan.world.links.kind() != LinkKind::Ring {
                packets.sort_by_key(|packet| packet.from);
            }
            packets.iter().take(READ_AHEAD).for_each(|packet| self.prefetch(packet.to));
        }
        for packets in mail {
            for place in 0..packets.len() {
                if let Some(coming) = packets.get(place + READ_AHEAD) {
                    self.prefetch(coming.to);
                }
                self.in_flight -= 1;
                if !self.visit(packets[place].to, Part::Packet(&mut packets[place])) {
                    return false;
                }
            }
            packets.clear();
        }
        true
    }

    fn prefetch(&self, index: Index) {
        prefetch_index(&self.nodes, index as usize);
        self.states.prefetch(index as usize);
    }

    /// Lets one node act, keeps its alarm, and says whether there is room to go on.
    #[inline(always)]
    fn visit(&mut self, index: Index, part: Part<'_>) -> bool {
        let (node, state) = (&mut self.nodes[index as usize], self.states.get(index as usize));
        let (now, alarm) = (self.calendar.now, node.alarm());
        let mut turn = self.driver.turn(node, state, now);
        match part {
            Part::Boot => turn.boot(),
            Part::Script => turn.follow_script(),
            Part::Packet(packet) => turn.deliver(packet),
            Part::Timers => turn.fire_timers(),
        }
        self.calendar.move_alarm(index, alarm, node.alarm());
        if self.driver.batch.steps + self.driver.batch.sent >= WORK_PER_BATCH {
            self.hand_on();
        }
        self.monitor.proceed_with(self.in_flight + self.driver.outbox.len() as u64)
    }

    /// Books what has been sent, and tells the monitor what has happened.
    fn hand_on(&mut self) {
        self.in_flight += self.driver.outbox.len() as u64;
        for (due, packet) in self.driver.outbox.drain(..) {
            self.calendar.page(due)[packet.port as usize].push(packet);
        }
        self.monitor.absorb(&mut self.driver.batch);
    }
}
