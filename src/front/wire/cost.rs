//! The request for a program's textbook cost.

use serde_json::json;

use super::program::{Program, Request};
use super::values::kept;
use crate::protocol::{Case, Cost, Order};

/// A failure here is no verdict on a run, so it breaks the program down, and this gives `None`.
pub(super) fn ask(program: &Program, case: &Case<'_>) -> Option<Cost> {
    let order = case.order.map(|order| match order {
        Order::Random => "random",
        Order::Ascending => "ascending",
        Order::Descending => "descending",
        Order::BitReversal => "bit-reversal",
    });
    let line = json!({
        "event": "cost",
        "n": case.processes,
        "links": case.links,
        "order": order,
        "is_winner_crashed": case.is_winner_crashed,
        "diameter": case.diameter,
        "tree_diameter": case.tree_diameter,
    });
    let request = Request {
        line: &format!("{line}\n"),
        occasion: &"it was asked for its cost",
        wanted: ("formula", |reply| reply.formula.is_some()),
    };
    let reply = program.demand(&request).ok()?;
    let formula = kept(&reply.formula?).map_err(|why| program.break_down(request.occasion, &why));
    Some(Cost::new(formula.ok()?, reply.messages.unwrap_or(f64::NAN)))
}
