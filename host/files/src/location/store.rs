//! Read-only sets of files in memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::bundle::Bundle;

static BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/content.rs"));

/// The contents of files, keyed by their paths.
pub type Files = BTreeMap<String, Arc<[u8]>>;

/// A read-only set of files in memory.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    /// The files under `content/`, which are embedded in the program.
    BuiltIn,
    Bundle(Arc<Bundle>),
    Memory(Arc<Files>),
    /// The files in a recording.
    Archive(Arc<Files>),
}

impl Store {
    pub(super) fn files(&self) -> Box<dyn Iterator<Item = (&str, &[u8])> + '_> {
        match self {
            Self::BuiltIn => Box::new(BUILT_IN.iter().copied()),
            Self::Memory(files) | Self::Archive(files) => {
                Box::new(files.iter().map(|(name, bytes)| (name.as_str(), &**bytes)))
            }
            Self::Bundle(bundle) => {
                Box::new(bundle.files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())))
            }
        }
    }

    /// A built-in file is not copied.
    pub(super) fn read(&self, path: &str) -> Option<Cow<'static, [u8]>> {
        match self {
            Self::BuiltIn => {
                BUILT_IN.iter().find(|(name, _)| *name == path).map(|(_, bytes)| (*bytes).into())
            }
            _ => self.files().find(|(name, _)| *name == path).map(|(_, bytes)| bytes.to_vec().into()),
        }
    }
}
