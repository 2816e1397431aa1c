//! The clients of a store, as far as the user has left them open.
//!
//! Busy clients hide some bugs. Each new write covers one that was lost, and each new entry in a log
//! mends the ones before it. So some seeds have few clients, slow ones or several keys.

use super::Dice;
use crate::model::scenario::Settings;

pub(super) fn vary(wait: u64, dice: &mut Dice, settings: &mut Settings) {
    let waits = dice.pick(&[0, 4, 16, 16, 32]);
    settings.clients.get_or_insert(dice.pick(&[2, 2, 2, 3, 5]));
    settings.keys.get_or_insert(dice.pick(&[1, 3, 8, 8]));
    if waits > 0 {
        settings.think.get_or_insert(0..=wait.saturating_mul(waits));
    }
}
