//! Reads files of trees, and the files that they include.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use storm_behavior::{TreeDiagnostic, TreeFile};
use storm_world::Problem;
use storm_world::catalog::PackId;

use crate::limits::TREE_FILES;
use crate::tree::Log;
use crate::{Diagnostic, Location, Origin, SourceFile, Sources};

/// The parsed files of trees, with their texts for diagnostics.
#[derive(Default)]
pub(crate) struct TreeFiles {
    pub(crate) parsed: Vec<(PackId, TreeFile)>,
    texts: Vec<Arc<SourceFile>>,
    /// The position of each file, so that a file that is included several times is read once.
    seen: BTreeMap<Location, usize>,
    /// A file could not be read or parsed, so names that seem to be missing may be defined in it.
    pub(crate) has_unreadable_file: bool,
}

impl TreeFiles {
    /// Reads a file and its includes. `folder` is the pack's folder, which the files must stay in.
    pub(crate) fn add(
        &mut self,
        (file, mention): (Location, Option<Origin>),
        (pack, folder): (PackId, Option<&Location>),
        sources: &mut Sources,
        log: &mut Log,
    ) {
        let mut waiting = VecDeque::from([(file, mention)]);
        while let Some((file, mention)) = waiting.pop_front() {
            if self.position(&file).is_some() {
                continue;
            }
            self.seen.insert(file.canonical(), self.parsed.len());
            let text = match self.seen.len() > TREE_FILES {
                true => Err(Problem::new(format!("there can be {TREE_FILES} files of trees at most")).into()),
                false => sources.read_text(&file, folder),
            };
            let text = text.map_err(|diagnostic| mention.iter().fold(diagnostic, Diagnostic::or_at));
            let read = text.and_then(|text| {
                Ok((TreeFile::parse(&text.name, &text.text).map_err(|problem| text.report(problem))?, text))
            });
            let Some((parsed, text)) = log.ok_or_record(read) else {
                self.has_unreadable_file = true;
                continue;
            };
            for (path, package) in parsed.includes() {
                let origin = Origin { file: text.clone(), span: path.span };
                match package {
                    Some(package) => tracing::warn!(
                        "{}:{}: `{}` is in the ROS package `{package}`, so it is not read",
                        text.name,
                        origin.line(),
                        path.text
                    ),
                    None => waiting.push_back((file.folder().join(path.text), Some(origin))),
                }
            }
            self.parsed.push((pack, parsed));
            self.texts.push(text);
        }
    }

    pub(crate) fn locate(&self, error: &TreeDiagnostic) -> Diagnostic {
        self.texts[error.file].report(error.problem.clone())
    }

    /// The position of a file that has been read.
    pub(crate) fn position(&self, file: &Location) -> Option<usize> {
        self.seen.get(&file.canonical()).copied()
    }
}
