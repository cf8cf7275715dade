//! The messages between a viewer and whatever runs the scenario.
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
    /// Subscribes to this thing's menu, which is sent again whenever it changes.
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
    /// Selects the agent whose trees frames describe. Breakpoints apply to that agent.
    Trees(Option<ThingId>),
    /// Sets or clears the breakpoint at a node's place.
    Break {
        place: String,
        when: Option<When>,
    },
    /// Goes back to the latest earlier tick that hit a breakpoint, and pauses.
    BackToBreak,
    Hint,
    BackToStep,
    Answer(String),
    /// Changes the scenario's file, which is then reloaded.
    Edit(Edit),
}

impl Command {
    /// Whether the command may change the run, and not only the view of it.
    pub fn changes_run(&self) -> bool {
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
    /// Adds an object of this type.
    Add(String, Spot),
    Move(ThingId, Spot),
    /// Turns a thing by an angle in degrees.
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

/// From whatever runs the scenario to a viewer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    /// The stage applies from the next frame on. After a reload, things may have other ids.
    Stage(Arc<Stage>),
    Frame(Arc<Frame>),
    Menu(Menu),
    /// Keep the first `kept` entries, and append these. They may be later than the current frame.
    Log {
        kept: usize,
        entries: Vec<Entry>,
    },
    /// Keep the first `kept` points, and append these. Each is a time in seconds and a value in the field's
    /// unit.
    Plot {
        kept: usize,
        points: Vec<[f64; 2]>,
    },
}

/// A viewer's end of the connection. Either side closes it by dropping its channels.
pub struct Link {
    pub commands: Sender<Command>,
    pub updates: Receiver<Update>,
}
