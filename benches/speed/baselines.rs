//! What the engines are measured against. None of it uses the library.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, OnceLock};
use std::thread::{self, Thread};

use crossbeam_channel::unbounded;

const STACK_BYTES: usize = 256 * 1024;

#[derive(Clone, Copy)]
enum Message {
    Probe { origin: u64, hops_left: u32 },
    Reply { origin: u64 },
    Announce { leader: u64 },
}

/// HS by hand, with nothing counted, logged or checked. A way is 0 for left and 1 for right.
struct Process {
    id: u64,
    phase: u8,
    replies: u8,
    laps: u8,
}

impl Process {
    fn new(id: u64) -> Self {
        Self { id, phase: 0, replies: 0, laps: 0 }
    }

    fn probe(&self, send: &mut impl FnMut(usize, Message)) {
        for way in [0, 1] {
            send(way, Message::Probe { origin: self.id, hops_left: 1 << self.phase });
        }
    }

    /// Returns true when the announcement has come round.
    fn receive(
        &mut self,
        way: usize,
        message: Message,
        send: &mut impl FnMut(usize, Message),
    ) -> bool {
        match message {
            Message::Probe { origin, .. } if origin < self.id => {}
            Message::Probe { origin, .. } if origin == self.id => {
                self.laps += 1;
                if self.laps == 2 {
                    send(1, Message::Announce { leader: origin });
                }
            }
            Message::Probe { origin, hops_left: 1 } => send(1 - way, Message::Reply { origin }),
            Message::Probe { origin, hops_left } => {
                send(way, Message::Probe { origin, hops_left: hops_left - 1 })
            }
            Message::Reply { origin } if origin == self.id => {
                self.replies += 1;
                if self.replies == 2 {
                    (self.phase, self.replies) = (self.phase + 1, 0);
                    self.probe(send);
                }
            }
            Message::Announce { leader } if leader == self.id => return true,
            Message::Reply { .. } | Message::Announce { .. } => send(way, message),
        }
        false
    }
}

fn neighbour(seat: usize, way: usize, n: usize) -> usize {
    match way {
        0 if seat == 0 => n - 1,
        0 => seat - 1,
        _ if seat + 1 == n => 0,
        _ => seat + 1,
    }
}

/// A letter's receiver, its way, and itself.
type Letter = (u32, u8, Message);

/// One loop on one thread. Shows `each_round` its letters, and returns the number of messages.
pub fn bare_loop(ids: &[u64], mut each_round: impl FnMut(&mut dyn Iterator<Item = u32>)) -> u64 {
    let n = ids.len();
    let mut processes: Vec<Process> = ids.iter().copied().map(Process::new).collect();
    let (mut now, mut next): (Vec<Letter>, Vec<Letter>) = Default::default();
    let letter = |seat, way, message| (neighbour(seat, way, n) as u32, way as u8, message);
    for (seat, process) in processes.iter().enumerate() {
        process.probe(&mut |way, message| next.push(letter(seat, way, message)));
    }
    let mut messages = 0;
    while !next.is_empty() {
        std::mem::swap(&mut now, &mut next);
        messages += now.len() as u64;
        each_round(&mut now.iter().map(|letter| letter.0));
        for (seat, way, message) in now.drain(..) {
            let send = &mut |way, message| next.push(letter(seat as usize, way, message));
            processes[seat as usize].receive(way.into(), message, send);
        }
    }
    messages
}

/// The turns that lockstep takes: everyone in round 0, then whoever has mail.
pub fn wake_ups(ids: &[u64]) -> usize {
    let mut total = ids.len();
    bare_loop(ids, |receivers| total += receivers.collect::<std::collections::HashSet<_>>().len());
    total
}

fn on_threads(n: usize, work: impl Fn(usize) + Sync, started: impl FnOnce(Vec<Thread>)) {
    thread::scope(|scope| {
        let work = &work;
        let spawn = |seat| {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || work(seat))
        };
        let handles: Vec<_> = (0..n).map(|seat| spawn(seat).unwrap()).collect();
        started(handles.iter().map(|handle| handle.thread().clone()).collect());
        handles.into_iter().for_each(|handle| handle.join().unwrap());
    });
}

/// Every thread waits at one `std::sync::Barrier`, once a round. Returns the number of messages.
pub fn full_barrier(ids: &[u64]) -> u64 {
    let n = ids.len();
    // By the round's parity, so that one wait a round is enough.
    let channels: Vec<_> =
        (0..n).map(|_| [[(); 2]; 2].map(|ways| ways.map(|()| unbounded()))).collect();
    let (barrier, last_round, messages) =
        (Barrier::new(n), AtomicUsize::new(usize::MAX), AtomicU64::new(0));
    let work = |seat: usize| {
        let mut process = Process::new(ids[seat]);
        let mut round = 0;
        while round <= last_round.load(SeqCst) {
            let send = &mut |way: usize, message| {
                messages.fetch_add(1, SeqCst);
                channels[neighbour(seat, way, n)][(round + 1) % 2][way].0.send(message).unwrap();
            };
            if round == 0 {
                process.probe(send);
            }
            for way in [0, 1] {
                for message in channels[seat][round % 2][way].1.try_iter() {
                    if process.receive(way, message, send) {
                        last_round.store(round, SeqCst);
                    }
                }
            }
            barrier.wait();
            round += 1;
        }
    };
    on_threads(n, work, drop);
    messages.into_inner()
}

/// `n` threads on one core pass a baton `wake_ups` times, with a bare park and unpark for each.
pub fn relay(n: usize, wake_ups: usize) {
    let (threads, baton, is_over) =
        (OnceLock::<Vec<Thread>>::new(), AtomicUsize::new(usize::MAX), AtomicBool::new(false));
    let work = |seat: usize| {
        while !is_over.load(SeqCst) {
            let passes = baton.load(SeqCst);
            if passes == usize::MAX || passes % n != seat {
                thread::park();
            } else if passes == wake_ups {
                is_over.store(true, SeqCst);
                threads.wait().iter().for_each(Thread::unpark);
            } else {
                baton.store(passes + 1, SeqCst);
                threads.wait()[(seat + 1) % n].unpark();
            }
        }
    };
    let start = |all| {
        let first = &threads.get_or_init(|| all)[0];
        baton.store(0, SeqCst);
        first.unpark();
    };
    on_threads(n, work, start);
}
