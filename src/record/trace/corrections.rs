//! What earlier releases got wrong, as far as it shows in the traces that they stored.

use crate::model::judge::Verdict;

const OLD_LAP: &str =
    "a process that has recovered no longer takes its old lap for the end of its new election";

/// An algorithm, the last format that was written before it was mended, and what has changed.
const ALGORITHMS: [(&str, u64, &str); 3] = [
    ("ring", 1, OLD_LAP),
    ("modified-ring", 1, OLD_LAP),
    ("redlock", 3, "a client enters only if its keys will outlast its work"),
];

/// How a built-in algorithm has changed since a trace of this format was written.
pub(super) fn since(algorithm: &str, version: u64) -> Option<&'static str> {
    ALGORITHMS.iter().find(|it| it.0 == algorithm && version <= it.1).map(|it| it.2)
}

/// Whether the release that wrote this format could have said `told` of a run whose verdict is now
/// `found`. Up to format 3, some runs passed in which the goal was never reached.
pub(super) fn explains_verdict(version: u64, told: &str, found: Verdict) -> bool {
    let is_unreached =
        matches!(found, Verdict::NoLeader | Verdict::Undecided | Verdict::Inconclusive);
    version <= 3 && told == Verdict::Ok.to_string() && is_unreached
}
