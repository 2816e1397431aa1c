//! The same rounds as `lockstep`, on one thread.
//!
//! Only the order of each node's own inputs can show in a run, since the ledger sorts a round's
//! news. So a round is four sweeps: scripts, letters by port, timers. A ring needs no sorting.

use super::calendar::{Calendar, Page};
use super::{Counts, budget};
use crate::error::Error;
use crate::node::{Driver, Factory, Ledger, Letter, Node};
use crate::protocol::{Protocol, Seat, Wiring};
use crate::scenario::Plan;

/// In a large ring nearly every letter's node is out of cache. Reading a batch of them first lets
/// those misses overlap, which more than halves the time.
const READ_AHEAD: usize = 64;

/// A round's letters by port, in the order in which they were sent.
type Mail<M> = [Vec<Letter<M>>; 2];

impl<M> Page for Mail<M> {
    #[inline]
    fn is_empty(&self) -> bool {
        self.iter().all(Vec::is_empty)
    }
}

struct Sim<'a, 'b, P: Protocol> {
    driver: Driver<'a, P>,
    ledger: &'b mut Ledger<'a>,
    nodes: Vec<Node<P>>,
    post: PostOffice<P::Message>,
}

struct PostOffice<M> {
    calendar: Calendar<Mail<M>>,
    in_flight: u64,
}

impl<M> PostOffice<M> {
    #[inline]
    fn slot(&mut self) -> impl FnMut(u64, Letter<M>) {
        |due, letter| {
            self.in_flight += 1;
            self.calendar.page(due)[letter.port as usize].push(letter);
        }
    }
}

pub(super) fn run<'a, P: Protocol>(
    plan: &'a Plan,
    factory: Factory<'a, P>,
    ledger: &mut Ledger<'a>,
) -> Result<Counts, Error> {
    budget::check_memory(plan.world.ids.len())?;
    let driver = Driver::new(plan, factory, ledger.is_recording());
    let post = PostOffice { calendar: Calendar::new(), in_flight: 0 };
    let mut sim = Sim { driver, ledger, nodes: Node::all(plan), post };
    sim.run();

    let Sim { driver: Driver { mut tally, .. }, nodes, post, .. } = sim;
    tally.in_flight += post.in_flight;
    drop(post);
    Ok(Counts { tally, traffic: nodes.iter().map(|node| node.traffic).collect() })
}

impl<'a, P: Protocol> Sim<'a, '_, P> {
    fn run(&mut self) {
        let (mut mail, mut ringing) = (Mail::default(), Vec::new());
        for node in &self.nodes {
            self.post.calendar.move_alarm(node.seat(), None, node.alarm());
        }
        let mut has_room = (0..self.nodes.len() as Seat).all(|seat| {
            self.visit(seat, |driver, node, post| driver.boot(node, 0, &mut post.slot()))
        });
        loop {
            let now = self.post.calendar.now;
            // A round cut short for lack of room is still settled, as far as it got.
            let _ = has_room && self.play(now, &mut mail, &mut ringing);
            self.ledger.absorb(&mut self.driver.news);
            has_room = self.ledger.settle(now);
            match self.post.calendar.next_round() {
                Some(round) if has_room && self.ledger.admits_round(round) => {
                    self.post.calendar.turn_to(round, &mut mail);
                }
                _ => return,
            }
        }
    }

    fn play(&mut self, now: u64, mail: &mut Mail<P::Message>, ringing: &mut Vec<Seat>) -> bool {
        self.post.calendar.ringing(ringing);
        for seat in ringing.drain(..) {
            if !self
                .visit(seat, |driver, node, post| driver.follow_script(node, now, &mut post.slot()))
            {
                return false;
            }
        }
        for letters in mail {
            if P::Topology::COMPLETE {
                letters.sort_by_key(|letter| letter.from);
            }
            let has_room = match self.driver.is_plain() {
                true => self.deliver::<true>(now, letters),
                false => self.deliver::<false>(now, letters),
            };
            if !has_room {
                return false;
            }
        }
        self.post.calendar.ringing(ringing);
        ringing.drain(..).all(|seat| {
            self.visit(seat, |driver, node, post| driver.fire_timers(node, now, &mut post.slot()))
        })
    }

    /// The inner loop, kept out of line to have the registers to itself.
    #[inline(never)]
    fn deliver<const PLAIN: bool>(
        &mut self,
        now: u64,
        letters: &mut Vec<Letter<P::Message>>,
    ) -> bool {
        let mut letters = letters.drain(..);
        while letters.len() > 0 {
            let batch = letters.as_slice().iter().take(READ_AHEAD);
            Node::warm(batch.map(|letter| &self.nodes[letter.to as usize]));
            for letter in letters.by_ref().take(READ_AHEAD) {
                self.post.in_flight -= 1;
                let has_room = self.visit(letter.to, |driver, node, post| {
                    driver.deliver::<PLAIN>(node, now, letter, &mut post.slot());
                });
                if !has_room {
                    return false;
                }
            }
        }
        true
    }

    /// Lets one node act, keeps its alarm, and says whether there is room to go on.
    #[inline]
    fn visit(
        &mut self,
        seat: Seat,
        act: impl FnOnce(&mut Driver<'a, P>, &mut Node<P>, &mut PostOffice<P::Message>),
    ) -> bool {
        let node = &mut self.nodes[seat as usize];
        let alarm = node.alarm();
        act(&mut self.driver, node, &mut self.post);
        self.post.calendar.move_alarm(seat, alarm, node.alarm());
        self.ledger.admits_in_flight(self.post.in_flight)
    }
}
