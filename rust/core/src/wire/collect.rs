//! Putting the pieces back in order, and judging each file and folder as a whole.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::decode::{Findings, Place};
use super::pipeline::Reader;
use super::source::File;
use super::split::stated_type;
use super::{Batch, InputError, Item};

/// What became of one piece.
pub(super) struct Report {
    pub file: usize,
    pub is_doubtful: bool,
    pub place: Arc<Place>,
    pub outcome: Outcome,
}

pub(super) enum Outcome {
    /// What was found before any error.
    Found(Findings, Result<(), InputError>),
    ListEnd(Vec<u8>),
    FileEnd,
    /// The file ends here too.
    Unreadable(InputError),
}

pub(super) struct Collector<'a> {
    files: &'a [File<'a>],
    sink: &'a mut (dyn FnMut(Batch) + Send),
    next: usize,
    early: BTreeMap<usize, Report>,
    file: FileTally,
    folder: FolderTally,
    pub error: Option<InputError>,
}

#[derive(Default)]
struct FileTally {
    recognised: usize,
    kindless: usize,
    deferred: Vec<Vec<u8>>,
    is_given_up: bool,
}

#[derive(Default)]
struct FolderTally {
    read: usize,
    skipped: usize,
}

impl<'a> Collector<'a> {
    pub fn new(files: &'a [File<'a>], sink: &'a mut (dyn FnMut(Batch) + Send)) -> Self {
        let (file, folder) = Default::default();
        Self { files, sink, next: 0, early: BTreeMap::new(), file, folder, error: None }
    }

    pub fn accept(&mut self, number: usize, report: Report) {
        self.early.insert(number, report);
        while self.error.is_none()
            && let Some(report) = self.early.remove(&self.next)
        {
            self.next += 1;
            self.error = self.apply(report).err();
        }
    }

    fn apply(&mut self, report: Report) -> Result<(), InputError> {
        let ends_file = matches!(report.outcome, Outcome::FileEnd | Outcome::Unreadable(_));
        let result = match report.outcome {
            _ if self.file.is_given_up => Ok(()),
            Outcome::Found(found, result) => {
                self.pass_on(found);
                result
            }
            Outcome::ListEnd(envelope) => self.end_list(envelope, &report.place),
            Outcome::FileEnd => Ok(()),
            Outcome::Unreadable(error) => Err(error),
        };
        if let Err(error) = result {
            if !report.is_doubtful || self.file.recognised > 0 || error.object.is_some() {
                return Err(error);
            }
            self.file.is_given_up = true;
        }
        if ends_file { self.end_file(report.file) } else { Ok(()) }
    }

    fn pass_on(&mut self, found: Findings) {
        self.file.recognised += found.recognised;
        self.file.kindless += found.kindless;
        self.file.deferred.extend(found.deferred);
        (self.sink)(found.batch);
    }

    fn end_list(&mut self, envelope: Vec<u8>, place: &Place) -> Result<(), InputError> {
        let (mut reader, mut found) = (Reader::default(), Findings::default());
        let inside = Place { listed: stated_type(&envelope).of_items(), ..place.clone() };
        reader.documents(&std::mem::take(&mut self.file.deferred), &inside, &mut found)?;
        reader.documents(&[envelope], place, &mut found)?;
        self.pass_on(found);
        Ok(())
    }

    fn end_file(&mut self, number: usize) -> Result<(), InputError> {
        let (file, FileTally { recognised, kindless, .. }) = (&self.files[number], std::mem::take(&mut self.file));
        if recognised == 0 && file.folder.is_none() {
            let fault = if kindless > 0 { "its objects have no kind" } else { "holds no Kubernetes objects" };
            return Err(InputError::new(&file.name, fault));
        }
        if recognised > 0 && kindless > 0 {
            self.warn(format!("{}: skipped {} without a kind", file.name, counted(kindless, "object")));
        }
        let Some(folder) = file.folder else { return Ok(()) };
        *if recognised > 0 { &mut self.folder.read } else { &mut self.folder.skipped } += 1;
        if self.files.get(number + 1).is_some_and(|next| next.folder == file.folder) {
            return Ok(());
        }
        match std::mem::take(&mut self.folder) {
            FolderTally { read: 0, .. } => {
                return Err(InputError::new(folder.display().to_string(), "no file in it holds Kubernetes objects"));
            }
            FolderTally { skipped: 0, .. } => {}
            FolderTally { skipped, .. } => {
                self.warn(format!(
                    "{}: skipped {} without Kubernetes objects",
                    folder.display(),
                    counted(skipped, "file")
                ));
            }
        }
        Ok(())
    }

    fn warn(&mut self, warning: String) {
        (self.sink)(Batch { items: vec![Item::Warning(warning)], newest_time: 0 });
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
