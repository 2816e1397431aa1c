//! Reads graph files, and prints what each one holds as a line of JSON.
//!
//! ```text
//! cargo run --example read_graph tests/graph-files/pajek.net
//! ```

use ringleader::files;
use serde_json::json;

fn main() {
    for path in std::env::args_os().skip(1) {
        let line = match files::read_graph(path) {
            Ok(network) => json!({
                "ids": network.ids(),
                "links": network.links(),
                "weights": network.weighted_links(),
                "names": network.names(),
                "notes": network.notes(),
            }),
            Err(error) => json!({ "error": error.to_string() }),
        };
        println!("{line}");
    }
}
