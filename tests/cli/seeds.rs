//! What a seed gives. Commands are shared as reproducers, so this table must hold in every release.

use serde_json::json;

use crate::run;

#[test]
fn a_seed_gives_the_same_ring_graph_weights_faults_draws_and_workload() {
    // The messages sent, dropped and duplicated, and the rounds.
    for (flags, expected) in [
        ("lcr --nodes 50 --seed 7", [246, 0, 0, 100]),
        ("echo --nodes 20 --shape random --seed 2", [279, 0, 0, 10]),
        ("ghs --nodes 12 --shape complete --seed 4", [214, 0, 0, 31]),
        (
            "hs --nodes 9 --seed 3 --loss 0.1 --duplicate 0.2 --delay 1..4 --reorder",
            [53, 10, 8, 32],
        ),
        ("itai-rodeh --nodes 9 --seed 5", [34, 0, 0, 18]),
        ("token-ring --nodes 4 --entries 3 --hold 1..9 --think 0..20 --seed 6", [15, 0, 0, 71]),
    ] {
        let report = run(&format!("run --engine sim --json --algorithm {flags}")).json();
        let counts = ["messages", "dropped", "duplicated", "rounds"].map(|name| &report[name]);
        assert_eq!(json!(counts), json!(expected), "{flags}");
    }
}
