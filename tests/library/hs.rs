//! Hirschberg-Sinclair's exact counts.

use ringleader::{Engine, Id, Order, Report, Scenario, Verdict, election::Hs};

use crate::common::{Dice, ENGINES, all_rings};

fn elect(ids: &[Id], engine: Engine) -> Report {
    let report = Scenario::new(ids.iter().copied()).engine(engine).run(Hs::new).unwrap();
    assert_eq!(
        (report.verdict(), report.leader()),
        (Verdict::Ok, ids.iter().copied().max()),
        "{ids:?}"
    );
    report
}

/// By phase: candidates, probes and replies, from the ids alone.
fn by_formula(ids: &[Id]) -> Vec<[u64; 3]> {
    let n = ids.len();
    let (mut candidates, mut phases): (Vec<usize>, _) = ((0..n).collect(), Vec::new());
    while !candidates.is_empty() {
        let reach = 1 << phases.len();
        let mut counts = [candidates.len() as u64, 0, 0];
        candidates.retain(|&seat| {
            // The distance to the first id, each way, that is at least as large.
            let stops = [1, n - 1]
                .map(|way| (1..=reach).find(|hops| ids[(seat + hops * way) % n] >= ids[seat]));
            for stop in stops {
                counts[1] += stop.unwrap_or(reach) as u64;
                counts[2] += if stop.is_none() { reach as u64 } else { 0 };
            }
            stops == [None, None]
        });
        phases.push(counts);
    }
    phases
}

#[test]
fn the_reference_rings_cost_what_the_table_says() {
    let order = |order: Order, n| order.ids(n, 0).unwrap();
    for (ids, probes, replies, all, elected) in [
        (vec![7], 2, 0, 3, 1),
        (vec![1, 2], 8, 2, 12, 4),
        (vec![3, 1, 2], 16, 7, 26, 9),
        (vec![3, 7, 1, 5, 2], 36, 19, 60, 19),
        (order(Order::Ascending, 8), 44, 20, 72, 22),
        (order(Order::Descending, 8), 44, 20, 72, 22),
        (vec![8, 6, 5, 7, 3, 4, 2, 1], 59, 30, 97, 22),
        (vec![9, 6, 1, 4, 5, 7, 8, 2, 3], 75, 45, 129, 39),
        (order(Order::Ascending, 1000), 6044, 3044, 10088, 3046),
        (order(Order::BitReversal, 1024), 22528, 10240, 33792, 3070),
    ] {
        for engine in ENGINES {
            let report = elect(&ids, engine);
            assert_eq!(
                (report.sent("probe"), report.sent("reply"), report.messages()),
                (probes, replies, all)
            );
            let elected = Some(elected).filter(|_| engine != Engine::Free);
            assert_eq!(report.elected_round(), elected);
            assert_eq!(report.rounds(), elected.map(|round| round + ids.len() as u64));
        }
    }
}

#[test]
fn all_rings_up_to_nine_have_the_known_least_most_and_sum() {
    let table = [
        (10, 10, 10),
        (23, 23, 46),
        (28, 32, 176),
        (49, 55, 1264),
        (54, 68, 7344),
        (59, 78, 50448),
        (64, 89, 403584),
        (101, 134, 4922496),
    ];
    for (n, expected) in (2..).zip(table) {
        for engine in ENGINES.into_iter().filter(|&engine| n <= 6 || engine == Engine::Sim) {
            let costs: Vec<u64> =
                all_rings(n).iter().map(|ids| elect(ids, engine).messages() - n).collect();
            let found =
                (*costs.iter().min().unwrap(), *costs.iter().max().unwrap(), costs.iter().sum());
            assert_eq!(found, expected, "n={n} on {engine}");
        }
    }
}

#[test]
fn every_engine_agrees_with_a_count_from_the_ids_alone() {
    for seed in 0..60 {
        let ids = Dice::new(seed).ring(70);
        let (n, expected) = (ids.len() as u64, by_formula(&ids));
        let total = |column: usize| expected.iter().map(|phase| phase[column]).sum::<u64>();
        let levels = u64::from(n.next_power_of_two().ilog2());
        assert!(total(1) + total(2) <= 8 * n * (1 + levels));
        for engine in ENGINES {
            let report = elect(&ids, engine);
            let sent = ["probe", "reply", "announce"].map(|kind| report.sent(kind));
            assert_eq!(sent, [total(1), total(2), n], "seed {seed} on {engine}");
            let phases: Vec<_> =
                report.phases().iter().map(|it| (it.candidates(), it.messages())).collect();
            assert_eq!(
                phases,
                expected.iter().map(|it| (it[0], it[1] + it[2])).collect::<Vec<_>>()
            );
            assert!(report.processes().iter().all(|process| process.leader() == report.leader()));
            assert!(
                report.elected_round().is_none_or(|round| round == 2 * ((1 << levels) - 1) + n)
            );
        }
    }
}

#[test]
fn delays_and_reordering_change_no_count() {
    let ids = Order::Random.ids(200, 0).unwrap();
    let calm = elect(&ids, Engine::Sim);
    for engine in ENGINES {
        let mut scenario = Scenario::new(ids.clone()).engine(engine).delay(1..=9).reorder();
        if engine == Engine::Free {
            scenario = scenario.tick(std::time::Duration::from_micros(20));
        }
        let report = scenario.run(Hs::new).unwrap();
        assert_eq!(report.verdict(), Verdict::Ok);
        assert_eq!((report.phases(), report.processes()), (calm.phases(), calm.processes()));
    }
}

#[test]
fn a_seed_gives_the_same_ring_in_every_release() {
    assert_eq!(Order::Random.ids(10, 0).unwrap(), [10, 3, 4, 5, 7, 8, 1, 2, 6, 9]);
    assert_eq!(Order::Random.ids(10, 42).unwrap(), [8, 7, 6, 2, 1, 5, 9, 10, 3, 4]);
    assert_eq!(Order::BitReversal.ids(1024, 0).unwrap()[..4], [1, 513, 257, 769]);
    assert_eq!(Order::BitReversal.ids(6, 0).unwrap(), [1, 5, 3, 2, 6, 4]);
    assert_eq!(Order::BitReversal.ids(1, 0).unwrap(), [1]);
}
