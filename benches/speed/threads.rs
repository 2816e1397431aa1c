//! The engines with a thread for each process.

use std::convert::Infallible;
use std::hint::black_box;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use ringleader::election::Hs;
use ringleader::{
    Canceller, Context, Engine, Goal, Id, Limit, Message, Output, Port, Protocol, Report, Ring,
    Scenario,
};

use crate::{RINGS, Sample, compare, measure, median, verdict};

const LARGEST: usize = 30_000;

pub fn rows(wanted: &dyn Fn(&str) -> bool) {
    if wanted("barrier") {
        // The baseline takes over a minute, so it gets one ring.
        let slow = measure("full-barrier", 1024, 0);
        let fast: Vec<Sample> = (0..RINGS).map(|_| measure("lockstep", 1024, 0)).collect();
        assert_eq!(slow.messages, fast[0].messages, "the baseline must be the same election");
        let seconds = median(fast.iter().map(|it| it.seconds));
        let ratio = slow.seconds / seconds;
        println!("lockstep, n=1,024: {seconds:.3} s; std::sync::Barrier: {:.1} s", slow.seconds);
        verdict(&format!("{ratio:.0}x faster"), "at least 150x", ratio >= 150.0);
    }
    if wanted("relay") {
        let (ratio, _) = compare(("lockstep", 4096), ("relay", 4096), |it| it.seconds, "s");
        verdict(&format!("{ratio:.2}x its time"), "at most 0.8x", ratio <= 0.8);
    }
    if wanted("scale") {
        let micros_each = |it: &Sample| it.seconds / it.messages * 1e6;
        let (ratio, runs) =
            compare(("lockstep", LARGEST), ("lockstep", 1500), micros_each, "us a message");
        verdict(&format!("{ratio:.2}x"), "at most 1.3x", ratio <= 1.3);
        largest_ring("lockstep", &runs);
    }
    if wanted("costly") {
        let (ratio, _) =
            compare(("costly-lockstep", 256), ("costly-sim", 256), |it| it.seconds, "s");
        let least = 0.85 * std::thread::available_parallelism().unwrap().get() as f64;
        verdict(
            &format!("{:.2}x faster", 1.0 / ratio),
            &format!("at least {least:.2}x"),
            1.0 / ratio >= least,
        );
    }
    if wanted("free") {
        let (ratio, _) = compare(("free", 4096), ("lockstep", 4096), |it| it.seconds, "s");
        verdict(&format!("{ratio:.2}x its time"), "at most 1x", ratio <= 1.0);
        let runs: Vec<Sample> = (0..RINGS).map(|seed| measure("free", LARGEST, seed)).collect();
        largest_ring("free", &runs);
    }
    if wanted("handle") {
        let (ratio, _) = compare(("handle", 4096), ("lockstep", 4096), |it| it.seconds, "s");
        verdict(&format!("{ratio:.2}x its time"), "at most 1.05x", ratio <= 1.05);
    }
    if wanted("cancel") {
        for how in ["cancel", "drop"] {
            let (ratio, _) = compare((how, 10_000), ("end-of-run", 10_000), |it| it.seconds, "s");
            verdict(&format!("{ratio:.2}x its time"), "at most 1.5x", ratio <= 1.5);
        }
    }
}

pub fn through_handle(ids: &[Id]) -> Report {
    let mut ring = Scenario::new(ids.iter().copied()).spawn(Hs::new).unwrap();
    ring.wait_for_leader().unwrap();
    ring.finish().unwrap().0
}

/// Brings an election to its end in one of three ways. Returns the moment at which that end began.
pub fn end(how: &str, ids: &[Id]) -> Instant {
    let scenario = Scenario::new(ids.iter().copied());
    match how {
        // Only the announcement's last hop comes after the last output.
        "end-of-run" => {
            let last_output = Arc::new(Mutex::new(Instant::now()));
            let moment = Arc::clone(&last_output);
            let note = move |_, _| *moment.lock().unwrap() = Instant::now();
            scenario.on_output(note).run(Hs::new).unwrap();
            *last_output.lock().unwrap()
        }
        "drop" => {
            let mut ring = scenario.spawn(Hs::new).unwrap();
            ring.run_to(6).unwrap();
            let began = Instant::now();
            drop(ring);
            began
        }
        // From another thread, in the middle of a busy round.
        _ => {
            let (canceller, began) = (Canceller::new(), Arc::new(OnceLock::new()));
            let (scenario, moment) = (scenario.cancel_with(&canceller), Arc::clone(&began));
            let cancel = move |_, output| {
                if output == Output::Phase(2) {
                    moment.get_or_init(Instant::now);
                    canceller.cancel();
                }
            };
            let (report, _) = scenario.on_output(cancel).spawn(Hs::new).unwrap().finish().unwrap();
            assert_eq!(report.limit(), Some(Limit::Cancelled));
            *began.get().unwrap()
        }
    }
}

/// `runs` has one sample for each seed.
fn largest_ring(engine: &str, runs: &[Sample]) {
    for (run, seed) in runs.iter().zip(0..) {
        let expected = measure("bare-loop", LARGEST, seed).messages;
        assert_eq!(run.messages, expected, "{engine} must send exactly HS's messages");
    }
    let seconds = median(runs.iter().map(|it| it.seconds));
    println!("{engine}, n={LARGEST}: {seconds:.2} s; peak resident memory");
    let kib = median(runs.iter().map(|it| it.peak_bytes / LARGEST as f64 / 1024.0));
    verdict(&format!("{kib:.1} KiB a thread"), "at most 16", kib <= 16.0);
}

/// Every process passes a message on in each of 20 rounds, and computes for about 200 µs first.
struct Costly {
    multiplications: u64,
}

#[derive(Clone, Debug)]
struct HopsLeft(u32);

impl Message for HopsLeft {
    fn kind(&self) -> &'static str {
        "hop"
    }
}

impl Protocol for Costly {
    const NAME: &'static str = "costly";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = HopsLeft;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Leader(1));
        cx.send(Port::Right, HopsLeft(20));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, HopsLeft(hops): HopsLeft) {
        compute(self.multiplications);
        if hops > 1 {
            cx.send(Port::Right, HopsLeft(hops - 1));
        }
    }
}

/// A fixed amount of work, since a wait by the clock would also pass while a thread is off its core.
#[inline(never)]
fn compute(multiplications: u64) {
    black_box(
        (0..black_box(multiplications)).fold(3_u64, |value, _| value.wrapping_mul(value | 1)),
    );
}

pub fn costly(ids: &[Id], engine: Engine) -> Report {
    // About four cycles each, on a core of about 3 GHz.
    let new = |_| Costly { multiplications: 150_000 };
    Scenario::new(ids.iter().copied()).engine(engine).run(new).unwrap()
}
