//! The links and the pictures in the manual.

use std::fs;

use crate::manual::pages;

/// As GitHub makes them from the headings.
fn anchors(page: &str) -> Vec<String> {
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    let anchor = |line: &str| {
        let heading = line.trim_start_matches('#').trim().to_lowercase();
        String::from_iter(heading.chars().filter(is_kept)).replace(' ', "-")
    };
    page.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let prose = String::from_iter(text.split("```").step_by(2));
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{link} in {}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
