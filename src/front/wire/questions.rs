//! The answers to a handler's questions: what a [`Context`](crate::Context) tells one in Rust.

use serde_json::{Map, Value, json};

use super::lines::{Line, Question};
use crate::algorithms::mutex::client::starts_with_token;
use crate::protocol::{AnyContext, Description, LinkKind, World};

/// A question that would not compile in Rust is an error, which completes "the program ...". One
/// that would panic there sets `failure` and gets a harmless answer, so that the program can reply.
pub(super) fn answer(
    line: &Line,
    Description { features, topology, .. }: &Description,
    cx: &mut AnyContext<'_>,
    failure: &mut Option<String>,
) -> Result<Value, String> {
    let (world, index) = (cx.world, cx.index());
    let declared = |what: &str, has_it: bool, feature: &str| match has_it {
        true => Ok(()),
        false => Err(format!("asked for {what}; add \"{feature}\" to its features")),
    };
    let needs = |what: &str, kind: LinkKind| match *topology == kind {
        true => Ok(()),
        false => Err(format!("asked for {what}, which needs the topology {}", json!(kind))),
    };
    Ok(match line.ask {
        Some(Question::Size) => {
            declared("the size", features.knows_size, "knows-size")?;
            json!(world.size())
        }
        Some(Question::Diameter) => {
            declared("the diameter", features.knows_diameter, "knows-diameter")?;
            json!(world.diameter)
        }
        Some(Question::Parent) => {
            needs("its parent", LinkKind::Graph)?;
            declared("its parent", features.knows_tree, "knows-tree")?;
            json!(cx.parent())
        }
        Some(Question::Members) => {
            needs("the members", LinkKind::Complete)?;
            json!(world.ids)
        }
        Some(Question::Neighbours) => {
            needs("its neighbours", LinkKind::Graph)?;
            json!(world.graph().neighbour_ids(index))
        }
        Some(Question::Timeout) => json!(world.timeout_rounds),
        Some(Question::Now) => {
            declared("the time", features.reads_clock, "reads-clock")?;
            json!(cx.now())
        }
        Some(Question::Draw) => match line.least.zip(line.most) {
            None => return Err("asked for a draw without both \"least\" and \"most\"".into()),
            Some((least, most)) if least <= most => json!(cx.choose(least..=most)),
            Some((least, most)) => {
                failure.get_or_insert(format!("nothing can be drawn from {least} to {most}"));
                json!(least)
            }
        },
        Some(Question::Weight) => {
            needs("a weight", LinkKind::Graph)?;
            declared("a weight", features.knows_weights, "knows-weights")?;
            let to = line.to.ok_or("asked for a weight without \"to\"")?;
            let neighbour = world.graph().neighbour(index, to);
            if neighbour.is_none() {
                failure.get_or_insert(format!("{} has no link to {to}", cx.id()));
            }
            json!(neighbour.map_or(1.0, |neighbour| world.weight(index, neighbour)))
        }
        Some(Question::IsInitiator) => json!(cx.has_recovered() || world.is_initiator(cx.id())),
        Some(Question::StartsWithToken) => json!(starts_with_token(cx)),
        Some(Question::Links) | None => {
            return Err("asked for the links, which only invariants and results may see".into());
        }
    })
}

/// The field `answers`, with a comma before it. It saves the program the questions that are asked
/// most often, and leaves out a list that would cost more to read than to ask for.
pub(super) fn foreseen(description: &Description, cx: &AnyContext<'_>) -> String {
    const MOST_IDS: usize = 32;
    let (world, mut answers) = (cx.world, Map::new());
    if description.features.has_timeouts {
        answers.insert("timeout".into(), world.timeout_rounds.into());
    }
    let list = match description.topology {
        LinkKind::Complete => Some(("members", &world.ids[..])),
        LinkKind::Graph => Some(("neighbours", world.graph().neighbour_ids(cx.index()))),
        LinkKind::Ring => None,
    };
    if let Some((question, ids)) = list.filter(|(_, ids)| ids.len() <= MOST_IDS) {
        answers.insert(question.into(), ids.into());
    }
    if answers.is_empty() {
        String::new()
    } else {
        format!(",\"answers\":{}", Value::Object(answers))
    }
}

/// The one answer that invariants and results can have.
pub(super) fn links(line: &Line, world: &World) -> Result<Value, String> {
    match line.ask {
        Some(Question::Links) => Ok(json!(world.weighted_links())),
        _ => Err("asked what only a handler may ask; here it may ask for the links".into()),
    }
}
