//! A save is JSON: a format number, and the state with every field under its name.

use serde::{Deserialize, Serialize};
use storm_world::{RestoreError, Snapshot, World};

use crate::Simulation;

pub const SAVE_FORMAT: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("it is not a Storm save")]
    Foreign,
    #[error("it has format {0}, and this Storm reads format {SAVE_FORMAT}: use a newer Storm")]
    Newer(u32),
    #[error("it is damaged or cut short: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error(transparent)]
    Restore(#[from] RestoreError),
}

#[derive(Serialize, Deserialize)]
struct Save<State> {
    storm_save: u32,
    state: State,
}

/// Whether the start of a file is that of a save, of any format.
pub fn is_save(start: &[u8]) -> bool {
    String::from_utf8_lossy(start).contains("\"storm_save\"")
}

impl Simulation {
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        Ok(serde_json::to_vec(&Save { storm_save: SAVE_FORMAT, state: self.world.snapshot() })?)
    }

    /// The saved moment, in this simulation's content.
    pub fn load(&self, bytes: &[u8]) -> Result<Self, SaveError> {
        // The format is read alone first, since a newer state may have any shape.
        #[derive(Deserialize)]
        struct Header {
            storm_save: Option<u32>,
        }
        let bytes: &[u8] = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Err(SaveError::Foreign);
        }
        match serde_json::from_slice::<Header>(bytes)?.storm_save {
            Some(SAVE_FORMAT) => {}
            Some(newer) if newer > SAVE_FORMAT => return Err(SaveError::Newer(newer)),
            _ => return Err(SaveError::Foreign),
        }
        let save: Save<Snapshot> = serde_json::from_slice(bytes)?;
        let world: World = World::restore(self.world.content(), &save.state, self.plugins.fresh().as_mut())?;
        Ok(self.at(world))
    }
}
