//! Where the input comes from: files, folders, standard input and memory.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use walkdir::WalkDir;

use super::InputError;

#[derive(Clone, Debug)]
pub enum Source {
    /// A file, a pipe, a folder, or `-` for standard input.
    Path(PathBuf),
    /// `name` is treated as a file's name.
    Bytes { name: String, bytes: Vec<u8> },
}

/// For another thread to watch, and to stop the reading with.
#[derive(Debug, Default)]
pub struct Progress {
    /// Bytes as they are stored, before any decompression.
    pub read: AtomicU64,
    /// 0 when it is not known, as with a pipe.
    pub total: AtomicU64,
    pub cancelled: AtomicBool,
}

/// One stream of bytes.
pub(super) struct File<'a> {
    pub name: String,
    /// The folder among the sources that it was found in.
    pub folder: Option<&'a Path>,
    /// `None` for a pipe.
    pub size: Option<u64>,
    content: Content<'a>,
}

enum Content<'a> {
    Path(PathBuf),
    StandardInput,
    Bytes(&'a [u8]),
}

/// Every file of the sources, in order.
pub(super) fn files(sources: &[Source]) -> Result<Vec<File<'_>>, InputError> {
    let mut files = Vec::new();
    for source in sources {
        match source {
            Source::Bytes { name, bytes } => {
                let size = Some(bytes.len() as u64);
                files.push(File { name: name.clone(), folder: None, size, content: Content::Bytes(bytes) });
            }
            Source::Path(path) if path.as_os_str() == "-" => {
                let name = "standard input".to_owned();
                files.push(File { name, folder: None, size: None, content: Content::StandardInput });
            }
            Source::Path(path) => match path.metadata().map_err(|error| unreadable(path.display(), &error))? {
                metadata if metadata.is_dir() => files.extend(files_in(path)?),
                metadata => files.push(File::at(path.clone(), None, metadata.is_file().then_some(metadata.len()))),
            },
        }
    }
    Ok(files)
}

fn files_in(folder: &Path) -> Result<Vec<File<'_>>, InputError> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git") {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok((metadata, entry)) if metadata.is_file() => {
                files.push(File::at(entry.into_path(), Some(folder), Some(metadata.len())));
            }
            Ok(_) => {}
            // Symbolic links that lead in a circle or nowhere hide no objects.
            Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(|path| !path.exists()) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                return Err(unreadable(path.display(), &error.into()));
            }
        }
    }
    if files.is_empty() { Err(InputError::new(folder.display().to_string(), "the folder is empty")) } else { Ok(files) }
}

pub(super) fn unreadable(file: impl ToString, error: &io::Error) -> InputError {
    let message = match error.kind() {
        io::ErrorKind::NotFound => "no such file or folder".to_owned(),
        io::ErrorKind::UnexpectedEof => "the compressed data ends too early; is it truncated?".to_owned(),
        _ => format!("cannot be read: {error}"),
    };
    InputError::new(file.to_string(), message)
}

impl<'a> File<'a> {
    fn at(path: PathBuf, folder: Option<&'a Path>, size: Option<u64>) -> Self {
        Self { name: path.display().to_string(), folder, size, content: Content::Path(path) }
    }

    /// In lower case, and without a `.gz` after it.
    pub fn extension(&self) -> String {
        let name = self.name.to_lowercase();
        let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension();
        extension.unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn open(&self, progress: &'a Progress) -> io::Result<impl Read + Send + use<'a>> {
        let inner: Box<dyn Read + Send> = match &self.content {
            Content::Path(path) => Box::new(std::fs::File::open(path)?),
            Content::StandardInput => Box::new(io::stdin()),
            Content::Bytes(bytes) => Box::new(*bytes),
        };
        Ok(Watched { inner, progress })
    }
}

struct Watched<'a> {
    inner: Box<dyn Read + Send + 'a>,
    progress: &'a Progress,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.progress.cancelled.load(Ordering::Relaxed) {
            return Err(io::Error::other("cancelled"));
        }
        let count = self.inner.read(buffer)?;
        self.progress.read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
