//! LCR, Franklin and Peterson.

use ringleader::election::{Franklin, Lcr, Peterson};
use ringleader::{Engine, Order, Scenario, Verdict};

use crate::common::{Dice, ENGINES, all_rings, for_each};

#[test]
fn the_reference_rings_cost_what_the_table_says() {
    let order = |order: Order, n| order.ids(n, 0).unwrap();
    for (ids, expected) in [
        (vec![7], [2, 3, 2]),
        (vec![1, 2], [5, 10, 8]),
        (vec![3, 1, 2], [8, 15, 12]),
        (vec![3, 7, 1, 5, 2], [16, 35, 30]),
        (order(Order::Ascending, 8), [23, 40, 32]),
        (order(Order::Descending, 8), [44, 40, 32]),
        (vec![8, 6, 5, 7, 3, 4, 2, 1], [31, 56, 48]),
        (vec![9, 6, 1, 4, 5, 7, 8, 2, 3], [31, 63, 54]),
        (order(Order::Ascending, 1000), [2999, 5000, 4000]),
        (order(Order::BitReversal, 1024), [7168, 23552, 22528]),
    ] {
        for engine in ENGINES {
            let scenario = Scenario::new(ids.clone()).engine(engine);
            let reports =
                [scenario.run(Lcr::new), scenario.run(Franklin::new), scenario.run(Peterson::new)];
            let found =
                reports.map(Result::unwrap).map(|report| (report.verdict(), report.messages()));
            assert_eq!(found, expected.map(|messages| (Verdict::Ok, messages)), "{engine}");
        }
    }
}

#[test]
fn lcr_averages_n_times_the_harmonic_number_over_all_rings_of_six() {
    let probes = |ids| Scenario::new(ids).engine(Engine::Sim).run(Lcr::new).unwrap().sent("probe");
    let total: u64 = all_rings(6).into_iter().map(probes).sum();
    // 120 rings, times 6 H(6), in whole numbers.
    assert_eq!(total, (1..=6).map(|k| 120 * 6 / k).sum::<u64>());
}

#[test]
fn lcr_is_linear_ascending_and_quadratic_descending() {
    for n in [1, 2, 17, 100] {
        let probes = |ids: Vec<u64>| {
            Scenario::new(ids).engine(Engine::Sim).run(Lcr::new).unwrap().sent("probe")
        };
        assert_eq!(probes((1..=n).collect()), 2 * n - 1);
        assert_eq!(probes((1..=n).rev().collect()), n * (n + 1) / 2);
    }
}

#[test]
fn franklin_and_peterson_send_2n_probes_a_phase() {
    for seed in 0..100 {
        let scenario = Scenario::new(Dice::new(seed).ring(60)).engine(Engine::Sim);
        for (report, last) in
            [(scenario.run(Franklin::new).unwrap(), 2), (scenario.run(Peterson::new).unwrap(), 1)]
        {
            let n = report.processes().len() as u64;
            let mut expected = vec![2 * n; report.phases().len() - 1];
            expected.push(last * n);
            assert_eq!(
                report.phases().iter().map(|phase| phase.messages()).collect::<Vec<_>>(),
                expected
            );
        }
    }
}

#[test]
fn delays_on_fifo_links_change_no_count() {
    for seed in 0..100 {
        let calm = Scenario::new(Dice::new(seed).ring(30)).engine(Engine::Sim).seed(seed);
        for_each!(ring_election, |new| {
            let slow = calm.clone().delay(1..=7).run(new).unwrap();
            assert_eq!(slow.verdict(), Verdict::Ok, "{calm}");
            assert_eq!(slow.messages(), calm.run(new).unwrap().messages(), "{calm}");
        });
    }
}
