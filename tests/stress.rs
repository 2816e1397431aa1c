//! Thousands of threads. The largest rings are `#[ignore]`d:
//! `cargo test --release --test stress -- --include-ignored`.

use std::io::{self, Write};
use std::thread;

use parking_lot::{Mutex, MutexGuard};
use ringleader::election::{Bully, Echo, Hs, Raft};
use ringleader::{Engine, Error, Order, Report, Scenario, Shape, Trace, Verdict};

const THREADED: [Engine; 2] = [Engine::Lockstep, Engine::Free];

/// The tests take turns at the machine's threads.
fn turn() -> MutexGuard<'static, ()> {
    static MACHINE: Mutex<()> = Mutex::new(());
    MACHINE.lock()
}

fn ring(n: usize, engine: Engine) -> Scenario {
    Scenario::new(Order::Random.ids(n, n as u64).unwrap()).engine(engine)
}

/// How many threads a run could have now, going by the refusal of far too many.
fn allowed() -> usize {
    match Scenario::new(0..5_000_000).run(Hs::new) {
        Err(Error::TooLarge { limit, .. }) => limit,
        other => panic!("five million threads were not refused: {other:?}"),
    }
}

/// `wanted`, or what this machine allows.
fn at_most(wanted: usize) -> usize {
    // Other programs start threads too.
    let n =
        if cfg!(target_os = "linux") { wanted.min(allowed() * 49 / 50) } else { wanted.min(1000) };
    if n < wanted {
        // Past the test harness, which would swallow `eprintln!`.
        let _ = writeln!(io::stderr(), "note: this machine allows {n} threads, not {wanted}");
    }
    n
}

fn elect(n: usize, engine: Engine) {
    let (report, expected) =
        (ring(n, engine).run(Hs::new).unwrap(), ring(n, Engine::Sim).run(Hs::new).unwrap());
    assert_eq!((report.verdict(), report.leader()), (Verdict::Ok, Some(n as u64)));
    assert_eq!(report.processes(), expected.processes());
}

#[test]
fn rings_of_2000_and_5000_threads() {
    let _turn = turn();
    for n in [2000, 5000].map(at_most) {
        THREADED.into_iter().for_each(|engine| elect(n, engine));
    }
}

#[test]
#[ignore = "takes long without --release"]
fn a_ring_of_30000_threads() {
    let _turn = turn();
    // The manual promises this size, so a machine that allows fewer threads fails the test.
    THREADED.into_iter().for_each(|engine| elect(30_000, engine));
}

#[test]
fn echo_on_a_grid_of_4096_threads() {
    let _turn = turn();
    let n = at_most(4096);
    let [lockstep, free, sim] = [Engine::Lockstep, Engine::Free, Engine::Sim]
        .map(|engine| ring(n, engine).shape(Shape::Grid).run(Echo::new).unwrap());
    for report in [&lockstep, &free] {
        assert_eq!((report.verdict(), report.leader()), (Verdict::Ok, Some(n as u64)));
    }
    assert_eq!(lockstep.processes(), sim.processes());
}

#[test]
#[ignore = "takes long without --release"]
fn echo_on_a_random_graph_of_a_million() {
    let _turn = turn();
    let report = ring(1_000_000, Engine::Sim).shape(Shape::Random).run(Echo::new).unwrap();
    assert_eq!((report.verdict(), report.leader()), (Verdict::Ok, Some(1_000_000)));
}

#[test]
fn a_panic_among_pooled_stacks_names_its_process() {
    let _turn = turn();
    let new = |id| if id == 7 { panic!("seven gives up") } else { Hs::new(id) };
    for engine in THREADED {
        let report = ring(at_most(1100), engine).run(new).unwrap();
        assert_eq!(report.explanation(), "process 7 panicked: seven gives up");
    }
}

#[test]
#[ignore = "takes long without --release"]
fn a_ring_of_9000_threads_with_logging_on() {
    let _turn = turn();
    let n = at_most(9000);
    // Global, as in the program. It would slow the other tests, so it heeds only this one's turn.
    static IS_ON: Mutex<bool> = Mutex::new(false);
    static LINES: Mutex<u64> = Mutex::new(0);
    let writer = || {
        *LINES.lock() += 1;
        io::sink()
    };
    let filter = tracing_subscriber::filter::dynamic_filter_fn(|_, _| *IS_ON.lock());
    use tracing_subscriber::prelude::*;
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(writer))
        .with(filter)
        .init();
    for engine in THREADED {
        (*IS_ON.lock(), *LINES.lock()) = (true, 0);
        let report = ring(n, engine).run(Hs::new).unwrap();
        *IS_ON.lock() = false;
        assert_eq!(report.verdict(), Verdict::Ok);
        assert!(*LINES.lock() > report.messages());
    }
}

#[test]
fn many_small_rings_at_once() {
    let _turn = turn();
    let largest = at_most(16 * 40) / 16;
    thread::scope(|scope| {
        for caller in 0..16 {
            scope.spawn(move || {
                (0..10)
                    .for_each(|run| elect(1 + (caller * 7 + run * 3) % largest, THREADED[run % 2]))
            });
        }
    });
}

#[test]
fn bully_sends_a_million_messages_between_1000_threads() {
    let _turn = turn();
    let n = at_most(1000) as u64;
    let report = Scenario::new(1..=n).crash(n, 0).run(Bully::new).unwrap();
    assert_eq!((report.leader(), report.messages()), (Some(n - 1), (n - 1).pow(2) + n - 2));
}

#[test]
fn a_flood_stops_before_it_exhausts_memory() {
    let _turn = turn();
    let report: Report = Scenario::new(1..=20_000).engine(Engine::Sim).run(Bully::new).unwrap();
    assert_eq!(report.verdict(), Verdict::Limit);
    assert!(report.explanation().contains("10080000 messages in flight"), "{report}");
    assert_eq!(report.messages(), report.delivered("election") + report.in_flight());
}

#[cfg(target_os = "linux")]
#[test]
fn rings_running_at_once_share_the_budget() {
    let _turn = turn();
    let refusal = Mutex::new(String::new());
    let new = |id| {
        if id == 1 {
            *refusal.lock() = Scenario::new(0..5_000_000).run(Hs::new).unwrap_err().to_string();
        }
        Hs::new(id)
    };
    Scenario::new(1..=10).run(new).unwrap();
    assert!(refusal.lock().contains("other runs in this program hold 10 threads"));
    assert!(
        !Scenario::new(0..5_000_000).run(Hs::new).unwrap_err().to_string().contains("other runs")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn hundreds_of_rings_leave_no_thread_and_no_mapping() {
    use std::fs::read_to_string;
    let _turn = turn();
    let n = at_most(40);
    let mappings = || read_to_string("/proc/self/maps").unwrap().lines().count();
    // The first rings fill glibc's cache of stacks and make its arenas.
    (0..20).for_each(|run| elect(n, THREADED[run % 2]));
    let before = mappings();
    (0..300).for_each(|run| elect(n, THREADED[run % 2]));
    // One mapping left by each ring would be 300. The harness's own threads come and go.
    assert!(mappings() < before + 40, "{before} mappings became {}", mappings());
    assert_eq!(threads_of_processes(), 0);
}

#[cfg(target_os = "linux")]
fn threads_of_processes() -> usize {
    use std::fs::{read_dir, read_to_string};
    // The kernel lists a joined thread for a moment longer, flagged as exiting.
    const EXITING: u64 = 0x4;
    let stats = read_dir("/proc/self/task")
        .unwrap()
        .filter_map(|task| read_to_string(task.ok()?.path().join("stat")).ok());
    let is_running =
        |stat: &String| stat.split(' ').nth(8).unwrap().parse::<u64>().unwrap() & EXITING == 0;
    stats.filter(|stat| stat.contains("(process-")).filter(is_running).count()
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_live_rings_that_are_dropped_leave_no_thread() {
    let _turn = turn();
    let mut witness = ring(3, Engine::Lockstep).spawn(Raft::new).unwrap();
    witness.wait_for_leader().unwrap();
    let spawn_and_drop = |nth: usize| {
        let mut live = ring(3 + nth % 5, THREADED[nth % 2]).timeout(4).spawn(Raft::new).unwrap();
        match nth / 2 % 4 {
            0 => {}
            1 => live.run_to(5).unwrap(),
            2 => live.crash(1).unwrap(),
            _ => live.canceller().cancel(),
        }
    };
    thread::scope(|scope| {
        for caller in 0..8 {
            scope.spawn(move || (125 * caller..125 * (caller + 1)).for_each(spawn_and_drop));
        }
    });
    assert_eq!(threads_of_processes(), 3);
    drop(witness);
    assert_eq!(threads_of_processes(), 0);
}

#[test]
fn the_leader_of_300_live_threads_is_crashed_ten_times_and_the_trace_replays() {
    let _turn = turn();
    let n = at_most(300);
    for engine in THREADED {
        // With a narrow spread, dozens would stand at once and split the vote. On `free`, a slow
        // machine may take many ticks over one heartbeat.
        let (timeout, spread) = if engine == Engine::Free { (300, 30_000) } else { (20, 2000) };
        let scenario = ring(n, engine).timeout(timeout).parameter(Raft::SPREAD, spread);
        let mut live = scenario.spawn_recording(Raft::new).unwrap();
        let mut crashed = Vec::new();
        for _ in 0..10 {
            let leader = live.wait_for_leader().unwrap();
            assert!(!crashed.contains(&leader));
            live.crash(leader).unwrap();
            crashed.push(leader);
        }
        let last = live.wait_for_leader().unwrap();
        assert!(live.with_state(last, Raft::term).unwrap() > 10);
        // Its usual end is hundreds of heartbeats away.
        live.canceller().cancel();

        let mut trace = Vec::new();
        let (report, states) = live.finish_recording(&mut trace).unwrap();
        assert_eq!((report.verdict(), states.len()), (Verdict::Limit, n - 10), "{report}");
        assert!(report.outages().len() >= 10 && report.leader_changes() >= Some(10));
        assert_eq!(Trace::open(&trace[..]).unwrap().replay(Raft::new).unwrap(), report);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_stack_overflow_hits_a_guard() {
    use std::hint::black_box;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, exit};

    /// Ends the program with success once it is `bytes` below `top`.
    fn descend(top: usize, bytes: usize) {
        let frame = black_box([0_u8; 256]);
        if top.saturating_sub(frame.as_ptr().addr()) > bytes {
            exit(0);
        }
        descend(top, bytes);
        black_box(&frame);
    }
    if let Ok(case) = std::env::var("RINGLEADER_TEST_DESCENT") {
        let (n, kib): (u64, usize) = serde_json::from_str(&case).unwrap();
        let new = |id: u64| {
            if id == n / 2 {
                descend((&raw const id).addr(), kib << 10);
            }
            Hs::new(id)
        };
        panic!("{:?}", Scenario::new(1..=n).run(new));
    }
    let _turn = turn();
    for n in [10, at_most(1100)] {
        let descend = |kib: usize| {
            let mut copy = Command::new(std::env::current_exe().unwrap());
            let folder = tempfile::tempdir().unwrap();
            copy.args(["--exact", "a_stack_overflow_hits_a_guard"]).current_dir(&folder);
            copy.env("RINGLEADER_TEST_DESCENT", format!("[{n}, {kib}]")).output().unwrap().status
        };
        assert!(descend(200).success());
        // Without a guard this would end well, in the stack of a neighbour.
        assert!(descend(300).signal().is_some());
    }
}

/// A filter on one thread, and on those that it starts, refuses what Linux before 6.13 lacks.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[test]
fn on_an_older_kernel_large_runs_have_std_threads() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, SeccompRule};
    use seccompiler::{SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, SeccompCondition};
    const MADV_GUARD_INSTALL: u64 = 102;
    const PR_FUTEX_HASH: u64 = 78;

    let _turn = turn();
    let with = |place, value| {
        let argument = SeccompCondition::new(place, Dword, Eq, value).unwrap();
        vec![SeccompRule::new(vec![argument]).unwrap()]
    };
    let lacking = [
        (libc::SYS_madvise, with(2, MADV_GUARD_INSTALL)),
        (libc::SYS_prctl, with(0, PR_FUTEX_HASH)),
    ];
    let refusal = SeccompAction::Errno(libc::EINVAL as u32);
    let machine = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(lacking.into(), SeccompAction::Allow, refusal, machine);
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();

    let on_older_kernel = move || {
        seccompiler::apply_filter(&filter).unwrap();
        // Only `std`'s own threads have a name that `std` knows.
        let new = |id| {
            assert_eq!(thread::current().name(), Some(&*format!("process-{id}")));
            Hs::new(id)
        };
        for engine in THREADED {
            let report = ring(at_most(1100), engine).run(new).unwrap();
            assert_eq!(report.verdict(), Verdict::Ok, "{report}");
        }
        let mappings = std::fs::read_to_string("/proc/sys/vm/max_map_count").unwrap();
        assert!(allowed() < mappings.trim().parse::<usize>().unwrap() / 4);
    };
    thread::spawn(on_older_kernel).join().unwrap();
}
