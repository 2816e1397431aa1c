//! The statuses that occur in a run, as the legends list them.

use std::collections::{BTreeMap, HashMap};

use super::looks::{DECISIONS, Status};
use super::timeline::{Span, Standing};

/// If several values are decided, each gets a name and a colour of its own first.
pub(super) fn list(lives: &mut [Vec<Span>]) -> Vec<Standing> {
    let spans = lives.iter_mut().flatten();
    let mut decisions = Vec::from_iter(spans.filter(|span| span.status == Status::Decided));
    if decisions.iter().any(|span| span.caption != decisions[0].caption) {
        decisions.sort_by_key(|span| span.from);
        let mut colours = HashMap::new();
        for span in decisions {
            let next = DECISIONS[colours.len() % DECISIONS.len()];
            span.colour = Some(*colours.entry(span.caption.clone()).or_insert(next));
            span.name = span.caption.clone().into();
        }
    }
    let mut seen = BTreeMap::new();
    for span in lives.iter().flatten() {
        seen.insert((span.status, &span.name), span.colour);
    }
    let standings = seen.into_iter();
    standings
        .map(|((status, name), colour)| Standing { status, name: name.clone(), colour })
        .collect()
}
