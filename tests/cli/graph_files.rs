//! Graph files as people save them.

use std::fs;

use crate::common::Dice;
use crate::{Desk, Outcome, project_file};

fn sample(name: &str) -> Vec<u8> {
    fs::read(project_file("tests/graph-files").join(name)).unwrap()
}

/// The rows of `expected.tsv`: a file, its processes or "refused", its leader and its messages.
fn samples() -> Vec<Vec<String>> {
    let table = String::from_utf8(sample("expected.tsv")).unwrap();
    table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

fn flood(desk: &Desk, bytes: &[u8], flags: &str) -> Outcome {
    desk.feed(&format!("elect --algorithm floodmax --graph - --engine sim --json {flags}"), bytes)
}

#[test]
fn every_sample_gives_its_election_or_its_refusal() {
    let desk = Desk::new();
    assert_eq!(samples().len(), 37);
    for row in samples() {
        let name = row[0].as_str();
        let said: &[&str] = match name {
            "edges-counted.txt" | "edges.csv" | "matrix-weights.txt" => &["weights", "ignored"],
            "edges-named.txt" => &[r#""A" = 1, "B" = 2, "C" = 3, "D" = 4, "E" = 5"#],
            "matrix.txt" => &["1 to 5"],
            "matrix-root.txt" => &["line 2 is not used"],
            "hosts.txt" => &["hosts and ports are ignored"],
            "graph.dot" | "graph.gml" => &["attributes and columns are ignored"],
            "apart.txt" => &["no path leads from 4 to 2"],
            "lopsided.txt" => &["row 1 has a link to 3, and row 3 none to 1"],
            "ragged.txt" => &["line 4 has 3 cells, not 4"],
            "matrix-sentinel.txt" => &["99999 fills the diagonal"],
            "matrix-one-line.txt" => &["1 to 4"],
            "settings-hosts.txt" | "settings-neighbours.txt" => &["settings, which are not used"],
            "hosts-edges.txt" | "graph.graphml" | "node-link.json" | "pajek.net" => &["weights"],
            "positions.txt" => &["positions among the ids, from 1"],
            "names-end.txt" => &["line 8 is not used"],
            "isolated.mtx" => &["3 has no link"],
            "isolated.dl" => &["UCINET's DL"],
            "clusters.dot" | "commas.dot" | "continued.dot" => {
                &["attributes and columns are ignored"]
            }
            "slashes.dot" => &[r#""//a" = 1"#],
            _ => &[],
        };
        desk.write(name, sample(name));
        let outcome = desk.run(&format!("elect --algorithm floodmax --graph {name} --json"));
        if row[1] == "refused" {
            outcome.refuses(2, said);
            continue;
        }
        let json = outcome.json();
        let figures = ["nodes", "leader", "messages"].map(|field| json[field].to_string());
        assert_eq!(figures, row[1..4], "{name}");
        assert!(said.iter().all(|text| outcome.stderr.contains(text)), "{outcome:#?}");
        assert_eq!(outcome.stderr.is_empty(), said.is_empty(), "{outcome:#?}");
    }
}

fn weighted(name: &str) -> Vec<u8> {
    fs::read(project_file("tests/weighted-files").join(name)).unwrap()
}

fn tree(desk: &Desk, bytes: &[u8], flags: &str) -> Outcome {
    desk.feed(&format!("run --algorithm ghs --graph - --engine sim --json {flags}"), bytes)
}

#[test]
fn every_weighted_sample_gives_its_tree_or_its_refusal() {
    let (desk, table) = (Desk::new(), String::from_utf8(weighted("expected.tsv")).unwrap());
    assert_eq!(table.lines().count(), 25);
    for row in table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t'))) {
        let (name, bytes) = (row[0], weighted(row[0]));
        // What the refusal or the report says, and whether only the weights are at fault.
        let (said, is_of_weights) = match name {
            "thousands.csv" => {
                ("--decimal-comma no for 1200, or --decimal-comma yes for 1.2", true)
            }
            "graph-default.graphml" => ("the link from 1 to 2 has no cost", true),
            "skew.mtx" => ("two weights", true),
            "units.dot" => ("\"12 km\" is no number", true),
            "typo.net" => ("line 3: the weight \"1O\" is no number", true),
            "empty-cell.csv" => ("line 3 has no weight", true),
            "cut-short.col" => ("the count says 6 links, and 3 follow", false),
            "rows-no-count.txt" => ("--layout positions for 5 processes with 4 links", false),
            "undeclared.txt" => ("save the file as UTF-8", false),
            "large-number.txt" => ("--as-weight 9999, or --no-link 9999", false),
            "streets-parallel.graphml" => ("the lightest counts", false),
            "closing-bracket.csv" => ("\"1\":\"Kite [red]\"", false),
            "number-labels.gml" => ("\"tree\":[[10,20],[10,30]]", false),
            "entity.gml" => ("\"2\":\"München\"", false),
            "declared.graphml" => ("\"2\":\"Łódź\"", false),
            _ => ("", false),
        };
        let outcome = tree(&desk, &bytes, "");
        if row[1] == "refused" {
            outcome.refuses(2, &[said]);
            assert_eq!(flood(&desk, &bytes, "").status == Some(0), is_of_weights, "{name}");
            continue;
        }
        let json = outcome.json();
        let figures = ["nodes", "links", "tree_weight"].map(|field| json[field].to_string());
        assert_eq!(figures, row[1..4], "{name}");
        assert!((json.to_string() + &outcome.stderr).contains(said), "{outcome:#?}");
    }
}

#[test]
fn a_flag_settles_each_doubt_about_a_weighted_file() {
    let desk = Desk::new();
    for (bytes, flags, weight) in [
        (weighted("thousands.csv"), "--decimal-comma no", "1850"),
        (weighted("thousands.csv"), "--decimal-comma yes", "901.2"),
        (weighted("units.dot"), "--weights none", "2"),
        (weighted("rows-no-count.txt"), "--layout positions", "4"),
        (b"from,to,km\n1,2,0.1\n2,3,0.2".into(), "--weights km", "0.3"),
        (b"0 1 2 3\n1 0 6 4\n2 6 0 8\n3 4 8 0".into(), "--id-lines yes", "10"),
        (b"0 1 2 3\n1 0 6 4\n2 6 0 8\n3 4 8 0".into(), "--id-lines no", "6"),
        (b"2 1 7\n2 3 5".into(), "--count-line no", "12"),
    ] {
        assert_eq!(tree(&desk, &bytes, "").status, Some(2), "{flags}");
        assert_eq!(tree(&desk, &bytes, flags).json()["tree_weight"].to_string(), weight);
    }
}

#[test]
fn a_graph_given_as_a_ring_is_told_of_the_flag() {
    let desk = Desk::new();
    for row in samples() {
        desk.feed("elect -", &sample(&row[0])).refuses(2, &["--graph"]);
    }
}

#[test]
fn the_layout_flag_settles_an_ambiguous_file() {
    let (desk, text) = (Desk::new(), b"3 2\n1 2\n1 3\n");
    flood(&desk, text, "").refuses(2, &["--layout counted-edges for", "--layout edges for"]);
    assert_eq!(flood(&desk, text, "--layout counted-edges").json()["links"], 2);
    assert_eq!(flood(&desk, text, "--layout edges").json()["links"], 3);
}

#[test]
fn no_link_says_which_number_in_a_matrix_is_no_link() {
    let (desk, text) = (Desk::new(), b"0 7 999\n7 0 2\n999 2 0\n");
    flood(&desk, text, "").refuses(2, &["--as-weight 999", "--no-link 999"]);
    assert_eq!(flood(&desk, text, "--as-weight 999").json()["links"], 3);
    assert_eq!(flood(&desk, text, "--no-link 999").json()["links"], 2);
    assert_eq!(flood(&desk, b"0 7 -9\n7 0 2\n-9 2 0\n", "--no-link -9").json()["links"], 2);
}

#[test]
fn names_reach_the_report_and_odd_weights_trouble_no_election() {
    let outcome = flood(&Desk::new(), b"Oslo Bergen 2\nBergen Oslo 3\nBergen Moss -1\n", "");
    assert_eq!(outcome.json()["names"]["3"], "Moss");
    assert_eq!(outcome.json()["links"], 2);
}

#[test]
fn an_algorithm_that_reads_weights_is_not_told_that_they_are_ignored() {
    let (desk, text) = (Desk::new(), b"1 2 5\n2 3 4\n");
    assert!(flood(&desk, text, "").stderr.contains("weights are ignored"));
    let outcome = desk.feed("run --algorithm ghs --graph - --engine sim", text);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
}

#[test]
fn a_ring_algorithm_takes_a_cycle_and_no_other_graph() {
    let desk = Desk::new();
    let cycle = fs::read(project_file("tests/ring-files/edges.txt")).unwrap();
    assert_eq!(desk.feed("elect --graph - --json", &cycle).json()["leader"], 2);
    desk.feed("elect --graph -", &sample("edges.txt")).refuses(2, &["ring"]);
}

#[test]
fn the_graph_file_is_not_overwritten() {
    let desk = Desk::new();
    desk.write("net", "1 2\n");
    desk.run("elect --algorithm floodmax --graph net --trace net").refuses(2, &["named twice"]);
}

#[test]
fn mutated_files_give_a_graph_or_a_message() {
    let (desk, samples) = (Desk::new(), samples());
    let layouts =
        ["edges", "counted-edges", "matrix", "neighbours", "hosts", "positions", "dot", "gml"];
    let mut graphs = 0;
    for seed in 0..400 {
        let bytes = Dice::new(seed).mutate(&sample(&samples[seed as usize % samples.len()][0]));
        let layout = layouts.get(seed as usize % 24).map(|name| format!("--layout {name}"));
        let outcome = flood(&desk, &bytes, &layout.unwrap_or_default());
        outcome.is_orderly();
        graphs += u32::from(outcome.status == Some(0));
    }
    assert!((10..350).contains(&graphs), "{graphs} graphs");
}

#[test]
#[cfg(target_os = "linux")]
fn an_endless_file_is_refused_at_the_stated_size() {
    for input in ["/dev/zero", "--graph /dev/zero"] {
        crate::run(&format!("elect {input}")).refuses(2, &["the limit of 128 MiB"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_would_outgrow_the_memory_is_refused_before_it_is_parsed() {
    let desk = Desk::new();
    desk.write("rows", "1 2\n".repeat(2_000_000));
    desk.write("dot", format!("graph {{ {} }}", "a;".repeat(2_000_000)));
    for input in ["rows", "--graph rows", "--graph dot"] {
        desk.shell(&format!("ulimit -d 100000; $0 elect {input}"))
            .refuses(3, &["reading it needs"]);
    }
}
