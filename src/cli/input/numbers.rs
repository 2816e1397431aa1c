//! Whole numbers in the flags, and the times that may stand for them, such as `150ms`.

use std::sync::OnceLock;
use std::time::Duration;

/// Each flag's value is read on its own, and may come before `--round`. So that is read first.
pub(super) static ROUND: OnceLock<Duration> = OnceLock::new();

pub fn number(text: &str) -> Result<u64, String> {
    let text = text.trim();
    text.parse().map_err(|_| format!("'{text}' is not a whole number from 0 to {}", u64::MAX))
}

pub(super) fn round(text: &str) -> Result<Duration, String> {
    let length = humantime::parse_duration(text.trim()).ok().filter(|it| !it.is_zero());
    length
        .ok_or_else(|| format!("'{text}' is not a time above 0 with its unit, such as 100ms or 2s"))
}

/// A number of rounds, or a time that is a whole number of them.
pub fn length(text: &str) -> Result<u64, String> {
    length_in(ROUND.get().copied(), text.trim())
}

fn length_in(round: Option<Duration>, text: &str) -> Result<u64, String> {
    let (time, round) = match (number(text), humantime::parse_duration(text), round) {
        (Err(_), Ok(time), Some(round)) => (time, round),
        (Err(_), Ok(_), None) => {
            return Err(format!(
                "'{text}' is a time, so say how long a round is, as in --round 1ms"
            ));
        }
        (Err(why), Err(_), Some(_)) => return Err(format!("{why}, nor a time such as 150ms")),
        (rounds, ..) => return rounds,
    };
    if time.as_nanos() % round.as_nanos() != 0 {
        return Err(format!("{text} is not a whole number of rounds of {round:?}"));
    }
    u64::try_from(time.as_nanos() / round.as_nanos()).map_err(|_| format!("{text} is too long"))
}

/// A [`length`] with a sign, such as `+40` or `-5s`.
pub fn shift(text: &str) -> Result<i64, String> {
    let text = text.trim();
    let size = length(text.strip_prefix(['+', '-']).unwrap_or(text));
    let size = i128::from(size.map_err(|why| format!("{why}; write a jump as +40 or -5"))?);
    i64::try_from(if text.starts_with('-') { -size } else { size })
        .map_err(|_| format!("{text} is too far"))
}

/// On the wall clock: a number of seconds, or a time with its unit.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let plain = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    let time = plain.or_else(|| humantime::parse_duration(text).ok()).filter(|it| !it.is_zero());
    time.ok_or_else(|| format!("'{text}' is not a number of seconds above 0, such as 30 or 0.5"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_a_whole_number_of_rounds_or_is_refused() {
        let read = |text| length_in(Some(Duration::from_millis(100)), text);
        for (text, rounds) in [("7", 7), ("0s", 0), ("300ms", 3), ("1.5s", 15), ("2m 1s", 1210)] {
            assert_eq!(read(text), Ok(rounds));
        }
        for (text, why) in [("250ms", "rounds of 100ms"), ("1.5", "nor a time"), ("-1s", "nor a")] {
            assert!(read(text).unwrap_err().contains(why), "{text}");
        }
        assert!(length_in(None, "1s").unwrap_err().contains("--round"));
        assert!(length_in(Some(Duration::from_nanos(1)), "999years").unwrap_err().contains("long"));
    }
}
