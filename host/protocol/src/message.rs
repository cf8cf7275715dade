use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Entry, FieldName, Frame, Menu, MenuItem, Stage, ThingId, When};

/// From a viewer to whatever runs the scenario.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// What frames should describe, besides bodies.
    Watch {
        actor: Option<ThingId>,
        selected: Option<ThingId>,
        all_relations: bool,
    },
    /// Asks for this thing's menu, and for each change to it.
    Ask(Option<ThingId>),
    /// `values` has what was typed for each of the item's parameters.
    Choose {
        item: MenuItem,
        values: Vec<String>,
    },
    /// The chosen actor walks to a spot.
    Go(Vec3),
    Line(String),
    /// Plays the scenario's own script from the start.
    PlayScript,
    Pause(bool),
    /// Pauses, and moves by this many ticks.
    Step(i64),
    Speed(f32),
    Seek(u64),
    Plot(Option<FieldName>),
    /// Whose trees frames should describe. Breakpoints hold for that agent.
    Trees(Option<ThingId>),
    /// Sets or clears the breakpoint at a node's place.
    Break {
        place: String,
        when: Option<When>,
    },
    /// Pauses at the last tick before this one that met a breakpoint.
    BackToBreak,
    Hint,
    BackToStep,
    Answer(String),
    /// Changes the scenario's file, which is then reloaded.
    Edit(Edit),
}

impl Command {
    /// Whether it may change the run, as opposed to what is shown of it.
    pub fn acts(&self) -> bool {
        matches!(
            self,
            Self::Choose { .. }
                | Self::Go(_)
                | Self::Line(_)
                | Self::Hint
                | Self::BackToStep
                | Self::Answer(_)
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    /// An object of this type.
    Add(String, Spot),
    Move(ThingId, Spot),
    /// By so many degrees.
    Turn(ThingId, f32),
    Set(FieldName, String),
    Remove(ThingId),
    Undo,
}

/// A point in the world, on the ground or on a thing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spot {
    pub position: Vec3,
    pub on: Option<ThingId>,
}

/// To a viewer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    /// It holds from the next frame on. After a reload, things may have other ids.
    Stage(Arc<Stage>),
    Frame(Arc<Frame>),
    Menu(Menu),
    /// The first `kept` entries stand, and these follow. They may run ahead of the frame.
    Log {
        kept: usize,
        entries: Vec<Entry>,
    },
    /// The same for the plotted field: seconds, and the value in its own unit.
    Plot {
        kept: usize,
        points: Vec<[f64; 2]>,
    },
}

/// A viewer's end of the connection. Either side ends it by hanging up.
pub struct Link {
    pub commands: Sender<Command>,
    pub updates: Receiver<Update>,
}
