//! Numbers as a report writes them for people.

/// Lines of a report, each with its label.
pub(crate) type Rows = Vec<(&'static str, String)>;

/// "1,234,567".
pub(crate) fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

pub(crate) fn count(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", thousands(count), if count == 1 { one } else { many })
}

/// At most two decimals, and none for a whole number.
pub(crate) fn decimal(number: f64) -> String {
    format!("{number:.2}").trim_end_matches('0').trim_end_matches('.').into()
}
