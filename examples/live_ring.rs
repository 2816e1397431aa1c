//! Five Raft threads, held by a program that crashes their leader, cuts off the next, and heals them.
//!
//! `cargo run --example live_ring`. Put `RUST_LOG='[ring]=debug'` before that to see every step.

use ringleader::election::Raft;
use ringleader::{Error, Output, Scenario};
use tracing_subscriber::EnvFilter;

fn main() -> Result<(), Error> {
    let logs = tracing_subscriber::fmt().with_env_filter(EnvFilter::from_default_env());
    logs.with_writer(std::io::stderr).init();

    // All the ring's steps are logged within the span in which it was spawned.
    let span = tracing::info_span!("ring", name = "example");
    let mut ring = span.in_scope(|| Scenario::new(1..=5).spawn(Raft::new))?;

    let first = ring.wait_for_leader()?;
    println!("round {}: {first} leads, and is crashed", ring.round());
    ring.crash(first)?;

    let second = ring.wait_for_leader()?;
    let term = ring.with_state(second, Raft::term)?;
    println!("round {}: {second} leads term {term}, and is cut off", ring.round());
    ring.partition([[second]])?;

    let third = ring.wait_for_leader_other_than(second)?;
    println!("round {}: {third} leads, and all is mended", ring.round());
    ring.heal()?;
    ring.recover(first)?;
    ring.wait_until(|all| all.processes().iter().all(|(_, raft)| raft.term() > term))?;
    println!("round {}: everyone has left term {term} behind", ring.round());

    for heard in ring.outputs().ready().filter(|it| it.output == Output::Leader(it.process)) {
        println!("{} took the lead in round {}", heard.process, heard.round);
    }
    println!("the same run: ringleader elect --algorithm raft {}", ring.scenario());

    let (report, states) = ring.finish()?;
    println!("{report}");
    println!("rounds without a leader: {:?}", report.outages());
    println!("final terms: {:?}", Vec::from_iter(states.values().map(Raft::term)));
    Ok(())
}
