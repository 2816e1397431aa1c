//! Lists within the flags that give faults, such as `--drift 1=0.5,0.9@20..`.

use crate::cli::input::faults::Faults;
use crate::cli::output::comparison::Setting;
use crate::cli::problem::Problem;

/// Where a flag's value may have a list.
#[derive(Clone, Copy)]
enum Place {
    /// `LIST`
    Whole,
    /// `SUBJECT=LIST@ROUNDS`
    Amount,
    /// `SUBJECT@FROM..LIST`
    End,
}

/// Each flag that takes a list, where it takes it, and what a plot calls its values.
const LISTS: [(&str, Place, &str); 11] = [
    ("pause", Place::End, "round in which the pause ends"),
    ("cut", Place::End, "round in which the cut ends"),
    ("one-way-cut", Place::End, "round in which the cut ends"),
    ("partition", Place::End, "round in which the partition ends"),
    ("loss", Place::Whole, "probability of loss"),
    ("duplicate", Place::Whole, "probability of a duplicate"),
    ("delay", Place::Whole, "longest delay, in rounds"),
    ("link-delay", Place::Amount, "longest delay on the link, in rounds"),
    ("link-loss", Place::Amount, "probability of loss on the link"),
    ("drift", Place::Amount, "rate of the drifting clock"),
    ("jump", Place::Amount, "jump of the clock, in rounds"),
];

/// Faults as one run takes them, and what each of their flags says.
pub type Variant = (Faults, Vec<Setting>);

/// One for each way to take a value from every list.
pub fn variants(given: &Faults) -> Result<Vec<Variant>, Problem> {
    let mut all: Vec<Variant> = vec![(given.clone(), Vec::new())];
    for (nth, (flag, text)) in given.clone().texts().into_iter().enumerate() {
        let settings = settings(flag, text)?;
        for variant in std::mem::take(&mut all) {
            for setting in &settings {
                let (mut faults, mut chosen) = variant.clone();
                faults.texts()[nth].1.clone_from(&setting.text);
                chosen.push(setting.clone());
                all.push((faults, chosen));
            }
        }
    }
    for (faults, settings) in &mut all {
        settings.extend(faults.switches().map(Setting::switch));
    }
    Ok(all)
}

/// The flag with each value of its list, or just as it is.
fn settings(flag: &'static str, text: &str) -> Result<Vec<Setting>, Problem> {
    let found = LISTS.iter().find(|it| it.0 == flag);
    let Some(((before, list, after), meaning)) =
        found.and_then(|&(_, place, meaning)| Some((place.split(text)?, meaning)))
    else {
        return Ok(vec![Setting::new(flag, text)]);
    };
    if list.contains(',') && list.split(',').any(|value| value.trim().is_empty()) {
        let cause = "a value of its list is empty";
        return Err(Problem::input(format!("invalid value '{text}' for '--{flag}': {cause}")));
    }
    let setting = |value: &str| Setting {
        text: format!("{before}{value}{after}"),
        pattern: if before.is_empty() { String::new() } else { format!("{before}x{after}") },
        meaning: meaning.into(),
        is_listed: list.contains(','),
        ..Setting::new(flag, value)
    };
    Ok(list.split(',').map(str::trim).map(setting).collect())
}

impl Place {
    /// What stands before the list, the list, and what stands after it.
    fn split(self, text: &str) -> Option<(&str, &str, &str)> {
        let rounds = text.rfind('@');
        let (start, end) = match self {
            Self::Whole => (0, text.len()),
            Self::Amount => {
                let end = rounds.unwrap_or(text.len());
                (text[..end].rfind('=')? + 1, end)
            }
            Self::End => (rounds? + text[rounds?..].find("..")? + 2, text.len()),
        };
        Some((&text[..start], &text[start..end], &text[end..]))
    }
}
