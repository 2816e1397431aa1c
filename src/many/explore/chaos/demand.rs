//! The clients of a store, as far as the user has left them open.
//!
//! Busy clients hide some bugs. Each new write covers one that was lost, and each new entry in a log
//! mends the ones before it. So some seeds have few clients, slow ones or several keys.

use super::Dice;
use crate::model::plan::Plan;
use crate::model::scenario::Settings;

fn knob(name: &str) -> Option<u64> { std::env::var(name).ok()?.parse().ok() }

pub(super) fn vary(plan: &Plan, wait: u64, dice: &mut Dice, settings: &mut Settings) {
    let (size, waits) = (plan.world.size().min(9), dice.pick(&[0, 2, 8]));
    let waits = knob("K_THINK").unwrap_or(waits);
    settings.clients.get_or_insert(knob("K_C").map_or(dice.pick(&[2, 3, size]), |it| it as u32));
    settings.keys.get_or_insert(dice.pick(&[1, 3]));
    if waits > 0 {
        settings.think.get_or_insert(0..=wait.saturating_mul(waits));
    }
}
