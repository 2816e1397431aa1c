//! A run's trace and page, written as it goes.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{panic, thread};

use super::draft::Draft;
use super::paths::{ending, require_distinct};
use crate::cli::problem::Problem;
use crate::cli::terminal;
use crate::model::event::Stop;
use crate::{Error, Report, Trace, TraceError};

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
        require_distinct([input, trace, html].into_iter().flatten())?;
        let is_other_picture = |path: &&PathBuf| matches!(&*ending(path), "svg" | "json");
        if let Some(path) = html.filter(is_other_picture) {
            let advice = "--html writes a page; for this, record with --trace and then use 'view'";
            return Err(Problem::input(advice).in_file(path));
        }
        let draft = |path: Option<&PathBuf>| path.map(|path| Draft::new(path)).transpose();
        let (trace, page) = (draft(trace)?, draft(html)?);
        Ok((trace.is_some() || page.is_some()).then_some(Self { trace, page }))
    }

    pub fn write<T>(
        self,
        record: impl FnOnce(&mut Tee<'_>) -> Result<T, Error>,
    ) -> Result<T, Problem> {
        self.write_unless(record, |_| false)
    }

    /// Whoever presses Ctrl-C may just have seen that the file is the wrong one. So a run that is
    /// cancelled replaces none.
    pub fn write_run(
        self,
        record: impl FnOnce(&mut Tee<'_>) -> Result<Report, Error>,
    ) -> Result<Report, Problem> {
        self.write_unless(record, |report| report.stop == Stop::Cancelled)
    }

    /// The page is read from a pipe as the run goes, so one that is too large stops the run early.
    fn write_unless<T>(
        self,
        record: impl FnOnce(&mut Tee<'_>) -> Result<T, Error>,
        spares_old_files: fn(&T) -> bool,
    ) -> Result<T, Problem> {
        let (recorded, drawn) = thread::scope(|scope| {
            let mut tee = Tee { file: self.trace.as_ref().map(|draft| &draft.file), pipe: None };
            let mut painter = None;
            if let Some(page) = &self.page {
                let (reader, writer) = io::pipe()?;
                let draw = || Trace::open(reader)?.write_html(&page.file);
                (tee.pipe, painter) =
                    (Some(writer), Some(thread::Builder::new().spawn_scoped(scope, draw)?));
            }
            let recorded = record(&mut tee);
            drop(tee);
            let drawn =
                painter.map(|it| it.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
            io::Result::Ok((recorded, drawn.unwrap_or(Ok(()))))
        })
        .map_err(|error| {
            Problem::machine(format!(
                "--html draws the page as the run goes, and the system refused it a thread or a \
                 pipe: {error}; raise the limit on threads (ulimit -u) or open files (ulimit -n), \
                 or record with --trace and then use 'view'"
            ))
        })?;

        match (recorded, drawn, self.trace, self.page) {
            (_, Err(refusal @ TraceError::TooLarge { .. }), ..) => Err(refusal.into()),
            (_, Err(TraceError::Write { source, .. }), _, Some(draft))
            | (Err(Error::Write { source, .. }), _, Some(draft), _) => Err(draft.problem(source)),
            (recorded, drawn, trace, page) => {
                let result = recorded?;
                drawn?;
                let drafts = Vec::from_iter(trace.into_iter().chain(page));
                match drafts.iter().find_map(Draft::old_file).filter(|_| spares_old_files(&result))
                {
                    Some(old) => terminal::tell(&format!(
                        "note: the cancelled run is not saved, since it would replace {}",
                        old.display()
                    )),
                    None => drafts.into_iter().try_for_each(Draft::keep)?,
                }
                Ok(result)
            }
        }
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
