//! The labels that say where terms and phases begin, and what a process proposes and decides.

use std::collections::BTreeMap;

use super::looks::Status;
use super::timeline::{Milestone, Phase, Span};

/// For each row, where it enters a term or a phase, proposes or decides. A term that the process
/// leads is labelled where it begins to lead, and those come first, since a picture writes only as
/// many as have room.
pub(super) fn on_rows(lives: &[Vec<Span>]) -> Vec<Milestone> {
    let (mut bold, mut plain) = (Vec::new(), Vec::new());
    for (index, life) in lives.iter().enumerate() {
        for spans in life.chunk_by(|a, b| stage(a) == stage(b)) {
            let reign = spans.iter().find(|span| span.status == Status::Leader);
            let span = reign.unwrap_or(&spans[0]);
            // All begin in their first phase, and to say so on each row would crowd out the second.
            let is_first_phase = span.from == 0 && span.phase.is_some() && reign.is_none();
            let Some(text) = stage(span).filter(|_| !is_first_phase) else { continue };
            let is_bold = reign.is_some() || span.status == Status::Decided;
            let list = if is_bold { &mut bold } else { &mut plain };
            list.push(Milestone { time: span.from, index, text, is_bold });
        }
    }
    bold.append(&mut plain);
    bold
}

fn stage(span: &Span) -> Option<String> {
    match (&span.term, span.phase) {
        _ if matches!(span.status, Status::Proposer | Status::Decided) => {
            Some(span.caption.clone())
        }
        (Some(term), _) if term != "0" => Some(format!("term {term}")),
        (_, phase) => phase.map(|phase| format!("phase {phase}")),
    }
}

/// When the first process enters each phase, for a diagram whose rows have no room for words.
pub(super) fn phases(lives: &[Vec<Span>]) -> Vec<Phase> {
    let mut firsts = BTreeMap::new();
    for span in lives.iter().flatten() {
        if let Some(phase) = span.phase {
            let first = firsts.entry(phase).or_insert(span.from);
            *first = span.from.min(*first);
        }
    }
    firsts.into_iter().map(|(number, time)| Phase { number, time }).collect()
}
