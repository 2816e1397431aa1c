//! The colour and the symbol of each kind of message, which go by its name and not by the run.

use super::timeline::Kind;

/// The first five are from Okabe and Ito's palette for colour-blind readers.
const COLOURS: [&str; 7] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6b5b95", "#8c6d31"];
const CORNERS: [u8; 5] = [3, 0, 4, 5, 6];

/// By look. Kinds that play the same part in different algorithms share one.
const FAMILIAR: [&[&str]; 7] = [
    &["probe", "election", "request", "request-vote", "wave", "flood"],
    &["reply", "ok", "vote"],
    &["announce", "coordinator", "release", "heartbeat"],
    &["grant", "token", "request-pre-vote"],
    &["ack", "inquire"],
    &["yield", "pre-vote"],
    &["failed"],
];

/// A symbol depends on the name alone. So does a colour, unless two kinds of one run want the
/// same: then the later in the alphabet takes the next that is free.
pub(super) fn dress(names: Vec<String>) -> Vec<Kind> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&index| (familiar(&names[index]).is_none(), &names[index]));
    let mut is_taken = [false; COLOURS.len()];
    let mut colours = vec![0; names.len()];
    for index in order {
        let wanted = look(&names[index]) % COLOURS.len();
        let mut choices = (wanted..COLOURS.len()).chain(0..wanted);
        colours[index] = choices.find(|&colour| !is_taken[colour]).unwrap_or(wanted);
        is_taken[colours[index]] = true;
    }
    let kind = |(name, colour): (String, usize)| Kind {
        corners: CORNERS[look(&name) % CORNERS.len()],
        colour: COLOURS[colour],
        name,
    };
    names.into_iter().zip(colours).map(kind).collect()
}

fn familiar(name: &str) -> Option<usize> {
    FAMILIAR.iter().position(|names| names.contains(&name))
}

fn look(name: &str) -> usize {
    let looks = COLOURS.len() * CORNERS.len();
    familiar(name)
        .unwrap_or_else(|| name.bytes().fold(0, |sum, byte| (sum * 31 + usize::from(byte)) % looks))
}
