//! `compare` over all orders and over lists of faults, and its plots.

use std::collections::HashMap;

use crate::{Desk, run};

type Cells = HashMap<String, String>;

fn rows(flags: &str) -> Vec<Cells> {
    let outcome = run(&format!("compare --csv --algorithms {flags}"));
    assert!(matches!(outcome.status, Some(0 | 1)), "{outcome:#?}");
    let reader = csv::Reader::from_reader(outcome.stdout.as_bytes());
    reader.into_deserialize().map(Result::unwrap).collect()
}

fn column(rows: &[Cells], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

/// The texts of a plot, with a bar between them.
fn plot(flags: &str) -> String {
    let desk = Desk::new();
    let outcome = desk.run(&format!("compare --plot p.svg --algorithms {flags}"));
    assert!(matches!(outcome.status, Some(0 | 1)), "{outcome:#?}");
    let svg = desk.read("p.svg");
    Vec::from_iter(svg.lines().filter(|line| !line.starts_with('<'))).join("|")
}

#[test]
fn all_orders_give_exact_figures_and_rings_that_attain_them() {
    let row = &rows("hs --nodes 8 --order all")[0];
    let cells = ["runs", "messages_least", "messages_most", "messages_ci95", "exact", "most_seed"];
    assert_eq!(cells.map(|name| &row[name]), ["5040", "72", "97", "0.0", "true", ""]);
    assert_eq!(format!("{:.3}", row["messages_mean"].parse::<f64>().unwrap()), "88.076");
    for (ids, messages) in [("least_ids", 72), ("most_ids", 97)] {
        assert_eq!(run(&format!("elect --json --ids {}", row[ids])).json()["messages"], messages);
    }
    let table = run("compare --algorithms lcr --nodes 5 --order all").exits(0);
    assert!(!table.prints(&["16.417", "exact", "1,2,3,4,5", "1,5,4,3,2"]).stdout.contains('±'));
}

#[test]
fn all_orders_of_something_random_are_only_a_sample() {
    let row = &rows("itai-rodeh --nodes 5 --order all")[0];
    assert!(row["exact"] == "false" && row["messages_ci95"].parse::<f64>().unwrap() > 0.0);
    let (ids, seed) = (&row["most_ids"], &row["most_seed"]);
    let again = run(&format!("elect --algorithm itai-rodeh --json --ids {ids} --seed {seed}"));
    assert_eq!(again.json()["messages"].to_string(), row["messages_most"]);

    let table = run("compare --algorithms itai-rodeh --nodes 5 --order all").exits(0);
    assert!(!table.prints(&["Sampled:", &format!("{ids} --seed {seed}")]).stdout.contains("exact"));
    run("compare --algorithms hs --nodes 4 --order all --max-messages 9")
        .exits(1)
        .prints(&["Cut short:", "first failure"]);
}

#[test]
fn what_cannot_be_done_is_refused_before_any_run() {
    // The first row of each would take minutes.
    let compare = |flags: &str| run(&format!("compare --algorithms hs --order all {flags}"));
    compare("--nodes 12,13").refuses(3, &["the limit is 12", "479,001,600 arrangements"]);
    for (flags, cause) in [
        ("--nodes 12 --runs 3", "takes no --runs"),
        ("--nodes 12 --plot p.svg --plot-x loss", "--plot-x can be: nodes"),
        ("--nodes 12,3 --crash 4", "no process with id 4"),
        ("--nodes 12 --loss 0,2", "from 0 to 1"),
        ("--nodes 12 --loss 0,,1", "list is empty"),
        ("--nodes 12 --drift 1=1,fast", "'fast' is not a rate"),
        ("--nodes 12 --cut 1-2", "to cut, with the ids in the order [1, 3, "),
        ("--nodes 12 --timeout 4", "takes no timeout"),
    ] {
        compare(flags).refuses(2, &[cause]);
    }
}

#[test]
fn each_value_of_a_list_gives_the_run_that_elect_gives() {
    let case = "lease --nodes 3 --order ascending --seed 3 --run-for 200";
    for (flag, values) in [
        ("--loss {}", ["0.1", "0.6"]),
        ("--duplicate {}", ["0.1", "0.6"]),
        ("--delay {}", ["2", "1..30"]),
        ("--cut 1-3@20.. --drift 1={}@20..", ["0.4", "0.75"]),
        ("--timestamps --jump 2={}@25", ["+40", "-40"]),
        ("--link-loss 1-*={}@9..", ["0.2", "1"]),
        ("--link-delay 1>3={}", ["3", "20..40"]),
        ("--pause 1@20..{}", ["25", "90"]),
        ("--cut 1-3@20..{}", ["25", "90"]),
        ("--one-way-cut 3-1@20..{}", ["25", "90"]),
        ("--partition 1,2/3@20..{}", ["25", "90"]),
        ("--crash 1@20 --lease {}", ["25", "90"]),
    ] {
        let rows = rows(&format!("{case} --runs 1 {}", flag.replace("{}", &values.join(","))));
        let names = ["messages", "overlap_rounds", "leaderless_rounds"];
        let measured = |row: &Cells| names.map(|it| row[&format!("{it}_mean")].parse::<f64>().ok());
        assert!(rows.len() == 2 && measured(&rows[0]) != measured(&rows[1]), "{flag}");
        for (row, value) in rows.iter().zip(values) {
            let flag = flag.replace("{}", value);
            let report =
                run(&format!("elect --engine sim --json --algorithm {case} {flag}")).json();
            assert_eq!(measured(row), names.map(|it| report[it].as_f64()), "{flag}");
            assert_eq!(report["verdict"], row["verdict"], "{flag}");
        }
    }
}

#[test]
fn the_csv_says_which_faults_each_row_had() {
    let rows = rows("lease --nodes 3 --order ascending --cut 1-3@20.. --drift 1=0.4,0.75");
    let faults = ["cut=1-3@20.. drift=1=0.4", "cut=1-3@20.. drift=1=0.75"];
    assert_eq!(column(&rows, "faults"), faults);
    assert_eq!(column(&rows, "x"), ["drift"; 2]);
    assert_eq!(column(&rows, "x_value"), ["0.4", "0.75"]);
    assert_eq!(column(&rows, "failed_runs"), ["5", "0"]);
}

#[test]
fn timeouts_and_initiators_go_to_the_algorithms_that_take_them() {
    let rows = rows("hs,bully --nodes 5 --order ascending --crash 5 --timeout 2,9 --initiators 4");
    assert_eq!(column(&rows, "algorithm"), ["hs", "bully", "bully"]);
    for (row, timeout) in rows[1..].iter().zip([2, 9]) {
        let flags = format!("--nodes 5 --crash 5 --timeout {timeout} --initiators 4");
        let report = run(&format!("elect --json --algorithm bully {flags}")).json();
        assert_eq!(report["messages"].to_string(), row["messages_most"]);
        assert_eq!(report["rounds"].to_string(), row["rounds_most"]);
    }
}

#[test]
fn a_plot_says_what_it_shows() {
    let drift = "lease --nodes 3 --order ascending --cut 1-3@20.. --drift 1=0.4,0.6,0.8";
    for (flags, texts) in [
        (
            format!("{drift} --lease 30,50 --plot-y overlap"),
            &[
                "rate of the drifting clock|",
                "|0.4|0.6|0.8|",
                "mean rounds with two or more leaders",
                "3 processes, --cut 1-3@20.., --drift 1=x",
                "lease, --lease 50",
                "hollow marker",
            ][..],
        ),
        (format!("{drift} --lease 30,50 --plot-x lease"), &["|30|50|", "lease, --drift 1=0.6"]),
        (
            "hs --nodes 3,4,5 --order all".into(),
            &["exact mean", "bound for hs: 8n(1 + ceil(log2 n))"],
        ),
        ("lcr --nodes 10,30,100".into(), &["|10|30|100|", "|200|500|", "95% confidence"]),
        ("lcr --nodes 2,4,50 --max-messages 99".into(), &["|2|4|", "Left out: 1 row"]),
    ] {
        let plot = plot(&flags);
        assert!(texts.iter().all(|text| plot.contains(text)), "{texts:?} in {plot}");
    }
    // LCR's formula for a random ring is a mean, and no bound.
    let sampled = plot("hs,lcr --nodes 4,16 --order random,ascending");
    assert!(sampled.contains("bound for hs: 8n") && sampled.matches("bound for").count() == 1);
    assert!(!plot("itai-rodeh --nodes 3,4 --order all").contains("exact"));
    let lock = run("compare --algorithms central --nodes 3 --plot p.svg --plot-y overlap");
    assert!(lock.exits(2).stderr.contains("no run counts rounds with two or more leaders"));
}

#[test]
fn the_table_says_when_a_lease_was_taken_over() {
    let flags = "lease --nodes 3 --order ascending --crash 1@20";
    let round = &run(&format!("elect --json --algorithm {flags}")).json()["elected_round"];
    run(&format!("compare --algorithms {flags}"))
        .exits(0)
        .prints(&["elected", &format!(" {round} ")]);
}

#[test]
fn the_outages_of_all_runs_are_pooled() {
    let flags = "--nodes 5 --round 1ms --timeout 30ms --delay 1ms..3ms --crash leader@200ms";
    let mut outages = Vec::from_iter((0..12).flat_map(|seed| {
        let report =
            run(&format!("elect --algorithm raft --engine sim --json {flags} --seed {seed}"));
        serde_json::from_value::<Vec<u64>>(report.json()["outages"].take()).unwrap()
    }));
    outages.sort_unstable();
    assert_eq!(outages.len(), 12);
    let expected = [outages[5], outages[11], outages[11]];

    let (flags, names) =
        (format!("raft {flags} --runs 12"), ["outage_p50", "outage_p99", "outage_most"]);
    let row = &rows(&flags)[0];
    assert_eq!(names.map(|name| row[name].parse::<u64>().unwrap()), expected);
    let json = run(&format!("compare --json --algorithms {flags}")).json();
    assert_eq!(names.map(|name| json["rows"][0][name].as_u64().unwrap()), expected);
    assert_eq!(json["rows"][0].as_object().unwrap().len(), row.len());
    run(&format!("compare --algorithms {flags}")).prints(&["p99", &format!(" {}ms ", outages[11])]);

    assert_eq!(rows("raft --nodes 3 --runs 2")[0]["outage_p99"], "");
    let endless = run("compare --algorithms hs --nodes 4 --crash leader").exits(1);
    endless.prints(&["5 (5 unfinished)", "may be higher"]);
}

#[test]
fn a_list_may_have_times() {
    let flags = "lease --nodes 3 --runs 2 --round 100ms --lease 3s,50 --pause 1@2s..3s";
    assert_eq!(column(&rows(flags), "options"), ["lease=3s", "lease=5s"]);
    assert_eq!(column(&rows(flags), "x_value"), ["30.0", "50.0"]);
    let flags = "lease --nodes 3 --runs 2 --round 100ms --jump 1=-1s,+2s@1s";
    assert_eq!(column(&rows(flags), "x_value"), ["-10.0", "20.0"]);
}
