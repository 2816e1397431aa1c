//! Costs over every arrangement of the ids.

use std::convert::Infallible;

use ringleader::election::{Bully, Echo, Franklin, Hs, ItaiRodeh, Lcr, Peterson};
use ringleader::mutex::{Raymond, TokenRing};
use ringleader::{AllOrders, Context, Engine, Error, Goal, Id, Link, Message, Output, Port};
use ringleader::{Protocol, Ring, Scenario, Shape, Verdict};

fn figures(all: &AllOrders) -> (u64, String, u64) {
    (all.least(), format!("{:.3}", all.mean()), all.most())
}

#[test]
fn the_rings_of_eight_cost_what_is_known() {
    fn check<P: Protocol>(new: fn(Id) -> P, (least, mean, most): (u64, &str, u64)) -> f64 {
        let all = Scenario::new(1..=8).run_all_orders(new).unwrap();
        assert_eq!(figures(&all), (least, mean.into(), most), "{}", P::NAME);
        assert!(all.count() == 5040 && all.is_exact() && all.failure().is_none());
        let cost = |ids| Scenario::new(ids).run(new).unwrap().messages();
        assert_eq!([cost(all.least_ids()), cost(all.most_ids())], [least, most]);
        all.mean()
    }
    check(Hs::new, (72, "88.076", 97));
    check(Franklin::new, (40, "56.051", 72));
    check(Peterson::new, (32, "48.051", 64));
    let harmonic: f64 = (1..=8).map(|k| 1.0 / f64::from(k)).sum();
    assert!((check(Lcr::new, (23, "29.743", 44)) - (8.0 * harmonic + 8.0)).abs() < 1e-12);
}

fn permutations(ids: &[Id]) -> Vec<Vec<Id>> {
    let starting_with = |&first: &Id| {
        let rest = Vec::from_iter(ids.iter().copied().filter(|&id| id != first));
        permutations(&rest).into_iter().map(move |rest| [vec![first], rest].concat())
    };
    if ids.is_empty() { vec![vec![]] } else { ids.iter().flat_map(starting_with).collect() }
}

#[test]
fn the_figures_are_those_of_all_lists_though_some_are_left_out() {
    fn check<P: Protocol>(new: fn(Id) -> P, count: u64, finish: fn(Scenario) -> Scenario) {
        let ids = [4, 20, 1, 9, 7];
        let run = |ids| finish(Scenario::new(ids)).engine(Engine::Sim).run(new).unwrap();
        let reports = Vec::from_iter(permutations(&ids).into_iter().map(run));
        let mut costs = Vec::from_iter(reports.iter().map(|it| it.messages()));
        costs.sort_unstable();
        let mean = costs.iter().sum::<u64>() as f64 / 120.0;

        let all = finish(Scenario::new(ids)).run_all_orders(new).unwrap();
        assert!(all.is_exact(), "{}", P::NAME);
        assert_eq!(all.count(), count, "{}", P::NAME);
        assert_eq!(figures(&all), (costs[0], format!("{mean:.3}"), costs[119]), "{}", P::NAME);
        let has_failure = reports.iter().any(|it| it.verdict() != Verdict::Ok);
        assert_eq!(all.failure().is_some(), has_failure, "{}", P::NAME);
    }
    check(Hs::new, 24, |it| it);
    check(Hs::new, 24, |it| it.crash(9, 3));
    check(Lcr::new, 24, |it| it.initiator(7, 0).initiator(1, 2));
    check(Franklin::new, 24, |it| it.pause(20, 1..4).link_delay(Link::AllOf(4), 3..=3, ..));
    check(TokenRing::new, 120, |it| it.entries(2).think(3..=3));
    check(Bully::new, 120, |it| it.crash(20, 0));
    check(Echo::new, 120, |it| it);
    check(Echo::new, 120, |it| it.shape(Shape::Line));
    check(Raymond::new, 120, |it| it.shape(Shape::Star));
}

#[test]
fn the_smallest_rings_have_one_arrangement() {
    for n in [1, 2] {
        let all = Scenario::new(1..=n).run_all_orders(Lcr::new).unwrap();
        assert_eq!((all.count(), all.mean()), (1, (3 * n - 1) as f64));
    }
}

#[test]
fn nothing_random_or_cut_short_is_called_exact() {
    let four = || Scenario::new(1..=4);
    for scenario in [
        four().loss(0.1),
        four().duplicate(0.1),
        four().delay(1..=2),
        four().link_loss(Link::AllOf(1), 0.5, ..),
        four().link_delay(Link::AllOf(1), 1..=2, ..),
        four().max_messages(5),
    ] {
        assert!(!scenario.run_all_orders(Hs::new).unwrap().is_exact(), "{scenario}");
    }
    assert!(!four().run_all_orders(ItaiRodeh::new).unwrap().is_exact());
    assert!(!four().hold(1..=2).run_all_orders(TokenRing::new).unwrap().is_exact());
    assert!(!four().shape(Shape::Random).run_all_orders(Echo::new).unwrap().is_exact());
    assert!(four().loss(1.0).delay(2..=2).run_all_orders(Hs::new).unwrap().is_exact());
}

/// Only process 1 makes a random choice, and only if 3 is on its right.
struct Gambler;

#[derive(Clone, Debug)]
struct Hello(Id);

impl Message for Hello {
    fn kind(&self) -> &'static str {
        "hello"
    }
}

impl Protocol for Gambler {
    const NAME: &'static str = "gambler";
    const GOAL: Goal = Goal::HighestLeader;
    type Topology = Ring;
    type Message = Hello;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.send(Port::Left, Hello(cx.id()));
        cx.output(Output::Leader(4));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, Hello(from): Hello) {
        if (cx.id(), from) == (1, 3) && cx.draw(0..=1) == 1 {
            cx.send(Port::Left, Hello(0));
        }
    }
}

#[test]
fn a_random_choice_in_only_some_arrangements_is_noticed() {
    assert!(!Scenario::new(1..=4).run_all_orders(|_| Gambler).unwrap().is_exact());
    assert!(Scenario::new([1, 2, 4]).run_all_orders(|_| Gambler).unwrap().is_exact());
}

#[test]
fn random_runs_do_not_share_their_luck_and_each_end_can_be_repeated() {
    // Itai and Rodeh's processes ignore their ids, so only the seeds make these runs differ.
    let all = Scenario::new(1..=6).seed(1000).run_all_orders(ItaiRodeh::new).unwrap();
    assert_ne!(all.cheapest().seed(), all.costliest().seed());
    for (ids, end) in [(all.least_ids(), all.cheapest()), (all.most_ids(), all.costliest())] {
        let again = Scenario::new(ids).seed(end.seed()).run(ItaiRodeh::new).unwrap();
        assert_eq!(again.messages(), end.messages());
    }
}

#[test]
fn what_would_take_too_long_or_mean_nothing_is_refused() {
    let too_large = |result: Result<AllOrders, Error>| match result {
        Err(Error::TooLarge { limit, reason, .. }) => (limit, reason),
        other => panic!("{other:?}"),
    };
    let (limit, reason) = too_large(Scenario::new(1..=13).run_all_orders(Hs::new));
    assert!(limit == 12 && reason.contains("479,001,600 arrangements"), "{reason}");
    let (limit, reason) = too_large(Scenario::new(1..=1000).run_all_orders(Echo::new));
    assert!(limit == 11 && reason.contains("1000! arrangements"), "{reason}");
    let (_, reason) = too_large(Scenario::new(1..=10).entries(500).run_all_orders(TokenRing::new));
    assert!(reason.contains("3,628,800 arrangements") && reason.contains("one run takes"));

    let linked = Scenario::from_links([(1, 2), (2, 3)]).run_all_orders(Echo::new);
    assert!(linked.unwrap_err().to_string().contains("give a `shape`"));
}
