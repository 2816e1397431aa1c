//! The statuses that occur in a run, as the legends list them.

use std::collections::{BTreeMap, HashMap};

use super::looks::{DECISIONS, ROLES, Status};
use super::timeline::{Span, Standing};

/// Several decided values, or several roles, first get a name and a colour each.
pub(super) fn list(lives: &mut [Vec<Span>]) -> Vec<Standing> {
    tell_apart(lives, Status::Decided, &DECISIONS);
    tell_apart(lives, Status::Role, &ROLES);
    let mut seen = BTreeMap::new();
    for span in lives.iter().flatten() {
        seen.insert((span.status, &span.name), span.colour);
    }
    let standings = seen.into_iter();
    standings
        .map(|((status, name), colour)| Standing { status, name: name.clone(), colour })
        .collect()
}

fn tell_apart(lives: &mut [Vec<Span>], status: Status, palette: &[&'static str]) {
    let mut spans = Vec::from_iter(lives.iter_mut().flatten().filter(|it| it.status == status));
    if spans.iter().any(|span| span.caption != spans[0].caption) {
        spans.sort_by_key(|span| span.from);
        let mut colours = HashMap::new();
        for span in spans {
            let next = palette[colours.len() % palette.len()];
            span.colour = Some(*colours.entry(span.caption.clone()).or_insert(next));
            span.name = span.caption.clone().into();
        }
    }
}
