//! A run's trace and page, written as it goes.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{panic, thread};

use super::draft::Draft;
use super::paths::{ending, require_distinct};
use crate::cli::problem::Problem;
use crate::cli::terminal;
use crate::{Error, Trace, TraceError};

/// The files that `--trace` and `--html` ask for. They are opened first, so that a bad path is
/// found before a long run.
pub struct Recording {
    trace: Option<Draft>,
    page: Option<Draft>,
}

impl Recording {
    pub fn prepare(
        trace: Option<&PathBuf>,
        html: Option<&PathBuf>,
        input: Option<&PathBuf>,
    ) -> Result<Option<Self>, Problem> {
        require_distinct(&[input, trace, html])?;
        let is_other_picture = |path: &&PathBuf| matches!(&*ending(path), "svg" | "json");
        if let Some(path) = html.filter(is_other_picture) {
            let advice = "--html writes a page; for this, record with --trace and then use 'view'";
            return Err(Problem::input(advice).in_file(path));
        }
        let draft = |path: Option<&PathBuf>| path.map(|path| Draft::new(path)).transpose();
        let (trace, page) = (draft(trace)?, draft(html)?);
        Ok((trace.is_some() || page.is_some()).then_some(Self { trace, page }))
    }

    /// The page is read from a pipe as the run goes, so one that is too large stops the run early.
    pub fn write<T>(
        &self,
        record: &dyn Fn(&mut Tee<'_>) -> Result<T, Error>,
    ) -> Result<T, Problem> {
        let (recorded, drawn) = thread::scope(|scope| {
            let mut tee = Tee { file: self.trace.as_ref().map(|draft| &draft.file), pipe: None };
            let Some(page) = &self.page else { return Ok((record(&mut tee), Ok(()))) };
            let (reader, writer) = io::pipe()?;
            let draw = || Trace::open(reader)?.write_html(&page.file);
            let painter = thread::Builder::new().spawn_scoped(scope, draw)?;
            tee.pipe = Some(writer);
            let recorded = record(&mut tee);
            drop(tee);
            Ok((recorded, painter.join().unwrap_or_else(|payload| panic::resume_unwind(payload))))
        })
        .map_err(|error: io::Error| {
            Problem::machine(format!(
                "--html draws the page as the run goes, and the system refused it a thread or a \
                 pipe: {error}; raise the limit on threads (ulimit -u) or open files (ulimit -n), \
                 or record with --trace and then use 'view'"
            ))
        })?;

        match (recorded, drawn, &self.trace, &self.page) {
            (_, Err(refusal @ TraceError::TooLarge { .. }), ..) => Err(refusal.into()),
            (_, Err(TraceError::Write { source, .. }), _, Some(draft))
            | (Err(Error::Write { source, .. }), _, Some(draft), _) => Err(draft.problem(source)),
            (Err(error), ..) => Err(error.into()),
            (_, Err(error), ..) => Err(error.into()),
            (Ok(result), Ok(()), ..) => Ok(result),
        }
    }

    /// Puts what was written in its place. Whoever presses Ctrl-C may just have seen that the file
    /// is the wrong one. So a run that is cancelled replaces none.
    pub fn keep(self, is_cancelled: bool) -> Result<(), Problem> {
        if is_cancelled
            && let Some(old) = self.trace.iter().chain(&self.page).find_map(Draft::old_file)
        {
            terminal::tell(&format!(
                "note: the cancelled run is not saved, since it would replace {}",
                old.display()
            ));
            return Ok(());
        }
        self.trace.into_iter().chain(self.page).try_for_each(Draft::keep)
    }
}

pub struct Tee<'a> {
    file: Option<&'a File>,
    pipe: Option<io::PipeWriter>,
}

impl Write for Tee<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.iter_mut().try_for_each(|file| file.write_all(bytes))?;
        self.pipe.iter_mut().try_for_each(|pipe| pipe.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
