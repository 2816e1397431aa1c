//! A goal of the protocol's own, and the weights of links.

use std::collections::BTreeSet;
use std::convert::Infallible;

use ringleader::election::{Echo, Ghs};
use ringleader::{
    Context, Engine, Features, Goal, Graph, Id, Invariant, Parameter, Protocol, Scenario, Search,
    Shape, Snapshot, Verdict,
};

use crate::common::{ENGINES, Ping};

const SOURCE: Parameter = Parameter::number("source", "ID", 0..=u64::MAX, "Measure from here");
const HASTY: Parameter = Parameter::switch("hasty", "Keep the first distance heard");
const CLAIM: &str = "no link offers a shorter way";

/// Bellman and Ford's shortest paths, in quarters.
#[derive(Clone, Default, Hash)]
struct Distances(Option<u64>);

impl Distances {
    fn settle(&mut self, cx: &mut Context<'_, Self>, quarters: u64) {
        if self.0.is_none_or(|known| quarters < known && !cx.is_enabled(HASTY)) {
            self.0 = Some(quarters);
            cx.broadcast(Ping(quarters));
        }
    }

    fn of(all: &Snapshot<'_, Self>, id: Id) -> f64 {
        let found = all.processes().iter().find(|process| process.0 == id);
        found.and_then(|process| process.1.0).map_or(f64::INFINITY, |it| it as f64 / 4.0)
    }
}

impl Protocol for Distances {
    const NAME: &'static str = "distances";
    const GOAL: Goal = Goal::Custom;
    const FEATURES: Features = Features::NONE.knows_weights().parameters(&[SOURCE, HASTY]);
    type Topology = Graph;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if cx.id() == cx.parameter(SOURCE).unwrap_or(1) {
            self.settle(cx, 0);
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, Ping(quarters): Ping) {
        self.settle(cx, quarters + (4.0 * cx.weight(from)) as u64);
    }

    fn invariants() -> Vec<Invariant<Self>> {
        vec![
            Invariant::at_end(CLAIM, |all| {
                let is_tight =
                    |(a, b, weight)| (Self::of(all, a) - Self::of(all, b)).abs() <= weight;
                all.links().into_iter().all(is_tight)
            }),
            Invariant::always("only the source is at distance 0", |all| {
                let source = all.parameter(SOURCE).unwrap_or(1);
                all.members().iter().all(|&id| id == source || Self::of(all, id) > 0.0)
            }),
        ]
    }

    fn results(end: &Snapshot<'_, Self>) -> Vec<(&'static str, String)> {
        let farthest = end.members().iter().map(|&id| Self::of(end, id)).fold(0.0, f64::max);
        vec![("farthest", farthest.to_string()), ("hasty", end.is_enabled(HASTY).to_string())]
    }
}

fn new(_: Id) -> Distances {
    Distances::default()
}

/// The direct link from 1 to 3 is the longer way.
fn detour() -> Scenario {
    Scenario::new(1..=4).weighted_links([(1, 2, 0.25), (2, 3, 0.5), (1, 3, 2.0), (3, 4, 1.0)])
}

#[test]
fn every_engine_judges_it_by_its_invariants_and_reports_its_results() {
    for engine in ENGINES {
        for (source, farthest) in [(1, "1.75"), (3, "1")] {
            let report = detour().engine(engine).parameter(SOURCE, source).run(new).unwrap();
            assert_eq!(report.verdict(), Verdict::Ok, "{report}");
            let expected = [("farthest", farthest), ("hasty", "false")];
            assert_eq!(report.results(), expected.map(|(name, it)| (name.into(), it.into())));
            assert_eq!(report.explanation(), "the protocol's invariants hold");
        }
    }
}

#[test]
fn a_broken_claim_about_the_end_is_found_on_every_engine() {
    for engine in ENGINES {
        let report = detour().engine(engine).cut(2, 3, ..).run(new).unwrap();
        assert_eq!(report.verdict(), Verdict::Violated, "{report}");
        assert!(
            report.explanation().contains(&format!("\"{CLAIM}\" fails at the end")),
            "{report}"
        );
    }
}

#[test]
fn so_is_a_broken_claim_about_every_moment() {
    for engine in ENGINES {
        let free_link = Scenario::new(1..=3).weighted_links([(1, 2, 0.0), (2, 3, 1.0)]);
        let report = free_link.engine(engine).run(new).unwrap();
        assert!(report.explanation().contains("\"only the source is at distance 0\" fails"));
        assert!(engine == Engine::Free || report.explanation().ends_with("in round 1"), "{report}");
    }
}

#[test]
fn a_run_that_is_stopped_at_a_limit_is_not_held_to_its_claims_about_the_end() {
    let verdict = |scenario: Scenario| scenario.run(new).unwrap().verdict();
    assert_eq!(verdict(detour().max_rounds(1)), Verdict::Limit);
    assert_eq!(verdict(detour().run_for(1)), Verdict::Violated);
}

#[test]
fn a_search_and_a_check_find_the_broken_claim_and_pass_the_right_protocol() {
    for (scenario, verdict) in
        [(detour(), Verdict::Ok), (detour().enable(HASTY), Verdict::Violated)]
    {
        let findings = Search::new(scenario.clone().delay(1..=9), 50).run(new).unwrap();
        assert_eq!(findings.verdict(), verdict, "{findings}");
        #[cfg(feature = "check")]
        assert_eq!(ringleader::Check::new(scenario).run(new).unwrap().verdict(), verdict);
    }
}

#[test]
fn a_trace_keeps_the_weights_the_results_and_the_broken_claim() {
    for scenario in [detour(), detour().enable(HASTY)] {
        let mut trace = Vec::new();
        let report = scenario.record(new, &mut trace).unwrap();
        assert_eq!(ringleader::Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report);
    }
}

/// Never write this file again: later code must open it.
#[test]
fn a_stored_trace_with_a_goal_of_its_own_replays_and_draws() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traces/v3-own/distances.jsonl");
    let trace = std::fs::read(path).unwrap();
    let open = || ringleader::Trace::open(&trace[..]).unwrap();
    let report = open().replay(new).unwrap();
    assert_eq!((report.verdict(), report.results()[0].1.as_str()), (Verdict::Violated, "3"));
    open().write_svg(std::io::sink()).unwrap();
}

/// It claims nothing.
struct Silent;

impl Protocol for Silent {
    const NAME: &'static str = "silent";
    const GOAL: Goal = Goal::Custom;
    type Topology = Graph;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, _: &mut Context<'_, Self>) {}

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}
}

#[test]
fn a_goal_of_its_own_without_an_invariant_is_refused() {
    let refusal = detour().run(|_| Silent).unwrap_err().to_string();
    assert!(refusal.ends_with("nothing would judge it"), "{refusal}");
    let given = Invariant::always("links weigh 1 to a protocol that does not read them", |all| {
        all.links().iter().all(|link| link.2 == 1.0)
    });
    // The invariant holds, but the protocol has done nothing.
    let report = detour().run_with_invariants(|_| Silent, [given]).unwrap();
    assert_eq!(report.verdict(), Verdict::Inconclusive);
}

#[test]
fn two_weights_for_one_link_are_refused_only_by_an_algorithm_that_reads_them() {
    let with =
        |weight| Scenario::new(1..=3).weighted_links([(1, 2, 1.5), (2, 3, 1.0), (2, 1, weight)]);
    assert_eq!(with(1.5).run(Ghs::new).unwrap().tree_weight(), Some(2.5));
    assert_eq!(with(4.0).run(Echo::new).unwrap().verdict(), Verdict::Ok);
    let refusal = with(4.0).run(Ghs::new).unwrap_err().to_string();
    assert!(refusal.contains("between 1 and 2 has two weights, 1.5 and 4"), "{refusal}");
}

#[test]
fn a_weight_that_is_no_number_is_refused() {
    for weight in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let scenario = Scenario::new(1..=2).weighted_links([(1, 2, weight)]);
        assert!(scenario.run(Ghs::new).is_err(), "{weight}");
    }
}

#[test]
fn a_shape_gets_distinct_weights_from_the_seed() {
    let are_distinct = Invariant::at_end("the weights are 1 to m", |all: &Snapshot<'_, Ghs>| {
        let weights = BTreeSet::from_iter(all.links().iter().map(|link| link.2 as usize));
        weights.into_iter().eq(1..=all.links().len())
    });
    for shape in [Shape::Ring, Shape::Grid, Shape::Complete] {
        let tree = |seed| {
            let scenario = Scenario::new(1..=9).shape(shape).seed(seed).engine(Engine::Sim);
            let report = scenario.run_with_invariants(Ghs::new, [are_distinct.clone()]).unwrap();
            assert_eq!(report.verdict(), Verdict::Ok, "{report}");
            report.tree().unwrap().to_vec()
        };
        assert_eq!(tree(0), tree(0));
        assert!((1..5).any(|seed| tree(seed) != tree(0)));
    }
}
