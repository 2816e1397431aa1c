//! Reads graph files, and prints what each one holds as a line of JSON, with the weight of
//! its minimum spanning tree.
//!
//! ```text
//! cargo run --example read_graph tests/graph-files/pajek.net
//! ```

use ringleader::election::Ghs;
use ringleader::files::{self, Network};
use ringleader::{Engine, Scenario};
use serde_json::json;

fn tree_weight(network: &Network) -> Option<f64> {
    Scenario::from(network.clone()).engine(Engine::Sim).run(Ghs::new).ok()?.tree_weight()
}

fn main() {
    for path in std::env::args_os().skip(1) {
        let line = match files::read_graph(path) {
            Ok(network) => json!({
                "ids": network.ids(),
                "links": network.links(),
                "weights": network.weighted_links(),
                "weight_error": network.weight_error(),
                "tree_weight": tree_weight(&network),
                "names": network.names(),
                "notes": network.notes(),
            }),
            Err(error) => json!({ "error": error.to_string() }),
        };
        println!("{line}");
    }
}
