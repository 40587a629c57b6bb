//! Cutting files into pieces that can be decoded side by side.

mod json;
mod logs;
mod sniff;
mod window;
mod yaml;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(super) use window::Excerpt;

use super::decode::{Place, Type, by_file_name};
use super::source::{File, Progress, unreadable};
use super::{InputError, encoding};
use json::JsonSplitter;
use window::Window;
use yaml::YamlSplitter;

pub(super) struct Piece {
    /// The file's index among all.
    pub file: usize,
    /// The file may well be something else, so a fault before its first object only shows that it is.
    pub is_doubtful: bool,
    pub place: Arc<Place>,
    pub content: Content,
}

pub(super) enum Content {
    /// Objects or arrays, and where each is in the text.
    Json(Excerpt, Vec<Range<usize>>),
    /// Documents, or a run of a list's items.
    Yaml(Excerpt),
    /// The same, as JSON already.
    Converted(Vec<Vec<u8>>),
    /// A list that came in pieces has ended. This is its JSON, with one `null` in place of any items.
    ListEnd(Vec<u8>),
    /// The last piece of each file is this or the next.
    FileEnd,
    Failed(InputError),
}

/// What a splitter finds next.
enum Cut {
    Piece(Content),
    /// With what the list has stated of itself so far, unless it is a bare array.
    ListStart(Option<Type>),
    RestIsYaml,
    End,
}

enum Splitter {
    Json(JsonSplitter),
    Yaml(YamlSplitter),
}

/// The pieces of all files, in order.
pub(super) struct Pieces<'a> {
    files: &'a [File<'a>],
    progress: &'a Progress,
    window_bytes: usize,
    file: usize,
    is_doubtful: bool,
    place: Arc<Place>,
    open: Option<(Window<'a>, Splitter)>,
}

impl<'a> Pieces<'a> {
    pub fn new(files: &'a [File<'a>], progress: &'a Progress, window_bytes: usize) -> Self {
        Self { files, progress, window_bytes, file: 0, is_doubtful: false, place: Arc::default(), open: None }
    }

    /// `spare` is the buffer of the caller's last piece.
    pub fn next(&mut self, spare: Vec<u8>) -> Option<Piece> {
        let (file, number) = (self.files.get(self.file)?, self.file);
        let content = self.next_of(file, spare).unwrap_or_else(Content::Failed);
        if matches!(content, Content::FileEnd | Content::Failed(_)) {
            (self.file, self.open) = (number + 1, None);
        }
        Some(Piece { file: number, is_doubtful: self.is_doubtful, place: Arc::clone(&self.place), content })
    }

    fn next_of(&mut self, file: &File<'a>, spare: Vec<u8>) -> Result<Content, InputError> {
        if self.open.is_none() {
            self.open = self.open_file(file)?;
        }
        let Some((window, splitter)) = &mut self.open else { return Ok(Content::FileEnd) };
        window.move_to(spare);
        loop {
            let cut = match splitter {
                Splitter::Json(splitter) => splitter.next(window)?,
                Splitter::Yaml(splitter) => splitter.next(window)?,
            };
            match cut {
                Cut::Piece(content) => {
                    if matches!(content, Content::ListEnd(_)) {
                        let place = Arc::make_mut(&mut self.place);
                        (place.listed, place.kind_may_follow) = (Type::default(), false);
                    }
                    return Ok(content);
                }
                Cut::ListStart(None) => {}
                Cut::ListStart(Some(list)) => {
                    let place = Arc::make_mut(&mut self.place);
                    (place.listed, place.kind_may_follow) = (list.of_items(), list.kind.is_empty());
                }
                Cut::RestIsYaml => *splitter = Splitter::Yaml(YamlSplitter::default()),
                Cut::End => return Ok(Content::FileEnd),
            }
        }
    }

    /// `None` for a file of a folder that is plainly not for kscale.
    fn open_file(&mut self, file: &File<'a>) -> Result<Option<(Window<'a>, Splitter)>, InputError> {
        let (extension, is_in_folder) = (file.extension(), file.folder.is_some());
        let is_data = sniff::is_data_extension(&extension);
        self.is_doubtful = is_in_folder && !is_data;
        if is_in_folder && matches!(extension.as_str(), "log" | "md") {
            return Ok(None);
        }
        let stream = file.open(self.progress).and_then(encoding::as_utf8);
        let stream = stream.map_err(|error| unreadable(&file.name, &error))?;
        let mut window = Window::new(file.name.as_str().into(), stream, self.window_bytes);
        window.read_up_to(sniff::SNIFFED_BYTES.min(self.window_bytes).max(512))?;

        let start = window.text();
        if self.is_doubtful && !sniff::opens_with_objects(start) {
            return Ok(None);
        }
        self.is_doubtful |= is_in_folder && !sniff::mentions_objects(start);
        let is_empty = window.is_last && start.trim_ascii().is_empty();
        if let Some(fault) = sniff::binary_advice(start).or(is_empty.then_some("is empty")) {
            return Err(InputError::new(&file.name, fault));
        }
        let is_json = sniff::is_json(start, &extension);
        let kind_of_file = by_file_name(Path::new(&file.name));
        self.place = Arc::new(Place { file: window.file.clone(), kind_of_file, is_yaml: !is_json, ..Place::default() });
        let splitter =
            if is_json { Splitter::Json(JsonSplitter::default()) } else { Splitter::Yaml(YamlSplitter::default()) };
        Ok(Some((window, splitter)))
    }
}

/// The kind and API version of a valid JSON object, as far as they are strings.
pub(super) fn stated_type(json: &[u8]) -> Type {
    let object: serde_json::Value = serde_json::from_slice(json).unwrap_or_default();
    let text = |key: &str| object[key].as_str().unwrap_or_default().into();
    Type { kind: text("kind"), api_version: text("apiVersion") }
}
