//! `Cluster` against `lockstep`. Each test starts this program on some ranks, to run `as_a_rank`.

use std::convert::Infallible;
use std::io;
use std::time::Duration;

use ringleader::election::{Hs, Raft};
use ringleader::mutex::Lamport;
use ringleader::{Canceller, Context, Goal, Id, LEADER, Message, Port, Protocol, Ring};
use ringleader::{Chaos, Cluster, Engine, Error, Limit, Report, Scenario, Search, Trace, Verdict};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::common::scenarios::{faulty, struck_by_an_operators_faults, struck_in_clocks_and_links};
use crate::common::{assert_balanced, essence, for_each};
use crate::{Transport, mpirun};

fn passes_on(transport: Transport, ranks: usize) {
    let mut job = mpirun(transport, ranks, std::env::current_exe().unwrap());
    let output = job.args(["--exact", "library::as_a_rank", "--ignored"]).output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert_eq!(stdout.matches("1 passed").count(), ranks, "{stdout}{stderr}");
}

#[test]
fn the_suite_passes_on_one_two_and_three_ranks() {
    (1..=3).for_each(|ranks| passes_on(Transport::SharedMemory, ranks));
}

#[test]
fn the_suite_passes_over_tcp() {
    passes_on(Transport::Loopback, 2);
}

#[test]
#[ignore = "the other tests run it, under mpirun"]
fn as_a_rank() {
    let cluster = &Cluster::join().unwrap();
    every_algorithm_does_what_it_does_in_lockstep(cluster);
    the_leader_is_struck_as_in_lockstep(cluster);
    a_stop_on_one_rank_reaches_all(cluster);
    a_search_finds_what_one_machine_finds(cluster);
    trouble_on_one_rank_reaches_all(cluster);
    assert!(Cluster::join().is_err());

    if cluster.rank() + 1 < cluster.ranks() {
        let deserted = cluster.run(&Scenario::new(1..=9), Hs::new).unwrap_err();
        assert!(deserted.to_string().contains("left the job"), "{deserted}");
    }
}

fn agrees<P: Protocol>(cluster: &Cluster, scenario: &Scenario, new: fn(Id) -> P) -> Report
where
    P::Message: Serialize + DeserializeOwned,
{
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    // Only rank 0 need know the scenario.
    let own = if cluster.rank() == 0 { scenario.clone() } else { Scenario::new([]) };
    let report = cluster.record(&own, new, &mut ours).unwrap();
    let expected = scenario.record(new, &mut theirs).unwrap();
    let without_ranks =
        |report: &Report| essence(report).replace(&format!("ranks: {:?}", report.ranks()), "");
    assert_eq!(without_ranks(&report), without_ranks(&expected), "{scenario}");
    assert_eq!((report.engine(), report.ranks()), (Some(Engine::Mpi), Some(cluster.ranks())));
    assert_balanced(&report);
    if cluster.rank() == 0 {
        let events = |trace: &[u8]| {
            let lines = Vec::from_iter(str::from_utf8(trace).unwrap().lines().map(String::from));
            lines[1..lines.len() - 1].to_vec()
        };
        assert_eq!(events(&ours), events(&theirs), "{scenario}");
        assert_eq!(Trace::open(&ours[..]).unwrap().replay(new).unwrap(), report);
    } else {
        assert!(ours.is_empty());
    }
    report
}

fn every_algorithm_does_what_it_does_in_lockstep(cluster: &Cluster) {
    for_each!(algorithm, |new| {
        // The first two are smaller than the number of ranks.
        for n in [1, 2, 9] {
            let report = agrees(cluster, &Scenario::new(1..=n), new);
            // A coordinator alone has no client, so nothing is put to the test.
            let is_idle = n == 1 && report.algorithm() == "central";
            assert_eq!(report.verdict(), if is_idle { Verdict::Inconclusive } else { Verdict::Ok });
        }
        for seed in 0..8 {
            agrees(cluster, &faulty(seed), new);
            agrees(cluster, &struck_by_an_operators_faults(new, seed), new);
        }
        agrees(cluster, &struck_in_clocks_and_links(0), new);
    });
    for_each!(lease, |new| for seed in 0..8 {
        agrees(cluster, &struck_in_clocks_and_links(seed), new);
        agrees(cluster, &struck_by_an_operators_faults(new, seed), new);
    });
    let large = Scenario::new(1..=1500);
    let [ours, theirs] = [cluster.run(&large, Hs::new), large.engine(Engine::Sim).run(Hs::new)];
    assert_eq!(ours.unwrap().processes(), theirs.unwrap().processes());
}

fn the_leader_is_struck_as_in_lockstep(cluster: &Cluster) {
    for seed in 0..4 {
        let five = Scenario::new(1..=5).seed(seed);
        let twice = five.clone().crash(LEADER, 0).recover(LEADER, 40).pause(LEADER, 90..140);
        assert_eq!(agrees(cluster, &twice, Raft::new).outages().len(), 2);
        agrees(cluster, &five.clone().partition([[LEADER]], 50..99), Raft::new);
        agrees(cluster, &five.cut(LEADER, 5, 3..), Hs::new);
    }
}

fn a_stop_on_one_rank_reaches_all(cluster: &Cluster) {
    let endless = Scenario::new(1..=5).run_for(1 << 60).pause(LEADER, 50..60);
    let cancelled = Canceller::new();
    cancelled.cancel();
    let is_last = cluster.rank() + 1 == cluster.ranks();
    for (stopped, limit) in [
        (endless.clone().cancel_with(&cancelled), Limit::Cancelled),
        (endless.clone().time_limit(Duration::from_millis(30)), Limit::Time),
    ] {
        let report = cluster.run(if is_last { &stopped } else { &endless }, Raft::new).unwrap();
        assert_eq!(report.limit(), Some(limit));
        assert_balanced(&report);
    }
}

fn a_search_finds_what_one_machine_finds(cluster: &Cluster) {
    let rare = Search::new(Scenario::new(1..=4).loss(0.0002), 5000).shuffle_ids();
    let crowded = Search::new(Scenario::new(1..=3).hold(10..=10).delay(1..=20).reorder(), 200);
    let chaotic = Search::new(Scenario::new(1..=3), 70).chaos(Chaos::ALL);
    for (ours, theirs, verdict) in [
        (cluster.search(&rare, Hs::new), rare.run(Hs::new), Verdict::NoLeader),
        (cluster.search(&crowded, Lamport::new), crowded.run(Lamport::new), Verdict::Overlap),
        (cluster.search(&chaotic, Raft::new), chaotic.run(Raft::new), Verdict::Ok),
    ] {
        let [ours, theirs] = [ours, theirs].map(Result::unwrap);
        assert_eq!((ours.explored(), ours.to_string()), (theirs.explored(), theirs.to_string()));
        assert_eq!(ours.verdict(), verdict);
    }
}

/// The ids 10, 20 and 30 each cause their own kind.
struct Trouble;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Word {
    Multiply,
    Panic,
    #[serde(skip)]
    Homebound,
}

impl Message for Word {
    fn kind(&self) -> &'static str {
        "word"
    }
}

impl Protocol for Trouble {
    const NAME: &'static str = "trouble";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Word;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        match cx.id() {
            10 => cx.send(Port::Left, Word::Multiply),
            20 => cx.send(Port::Left, Word::Panic),
            30 => cx.send(Port::Left, Word::Homebound),
            _ => {}
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Port, word: Word) {
        assert!(!matches!(word, Word::Panic), "as told");
        cx.send(from, word.clone());
        cx.send(from, word);
    }
}

/// It has an invariant.
struct Claimant;

impl Protocol for Claimant {
    const NAME: &'static str = "claimant";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Word;
    type Timer = Infallible;

    fn start(&mut self, _: &mut Context<'_, Self>) {}

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Port, _: Word) {}

    fn invariants() -> Vec<ringleader::Invariant<Self>> {
        vec![ringleader::Invariant::new("someone is up", |all| !all.is_empty())]
    }
}

fn trouble_on_one_rank_reaches_all(cluster: &Cluster) {
    // The first process is on the first rank, and the one to its left on the last.
    let ring = |first| Scenario::new([first, 1, 2]).max_in_flight(100);
    assert_eq!(agrees(cluster, &ring(20), |_| Trouble).verdict(), Verdict::Panicked);
    let flood = cluster.run(&ring(10), |_| Trouble).unwrap();
    assert_eq!(flood.limit(), Some(Limit::InFlight));
    assert_balanced(&flood);

    let refusal = |result: Result<Report, Error>| result.unwrap_err().to_string();
    assert!(refusal(cluster.run(&Scenario::new([1, 1]), Hs::new)).contains("more than once"));
    assert!(
        refusal(cluster.record(&Scenario::new(1..=99), Hs::new, &mut [0_u8; 9][..]))
            .contains("write")
    );
    assert!(refusal(cluster.run(&ring(0).engine(Engine::Free), Hs::new)).contains("lockstep"));
    if cluster.ranks() > 1 {
        assert!(refusal(cluster.run(&ring(30), |_| Trouble)).contains("cannot cross machines"));
        assert!(refusal(cluster.run(&ring(0), |_| Claimant)).contains("has invariants"));
        let stack = if cluster.rank() == 1 { 1 } else { 1 << 20 };
        assert!(refusal(cluster.run(&ring(0).stack_size(stack), Hs::new)).contains("64 KiB"));
        let astray = match cluster.rank() {
            1 => cluster.record(&ring(0), Raft::new, io::sink()),
            _ => cluster.run(&ring(0), Hs::new),
        };
        assert!(refusal(astray).contains("rank 1 has a run of raft, but rank 0 has a run of hs"));
    }
    agrees(cluster, &ring(0), Hs::new);
}
