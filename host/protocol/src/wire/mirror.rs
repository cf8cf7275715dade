//! A viewer's copy of a run that is on a server. It outlasts a connection.

use std::mem::discriminant;
use std::sync::Arc;

use super::{FrameBaseline, ToClient, encode};
use crate::{Command, Frame, Stage, Update};

#[derive(Default)]
pub struct Mirror {
    pub stage: Arc<Stage>,
    pub frame: Frame,
    baseline: FrameBaseline,
    /// Counts reconnections, so that the viewer does not blend frames across one.
    reconnections: u32,
    /// The viewer's latest display request of each kind.
    subscriptions: Vec<Command>,
}

impl Mirror {
    /// Takes a message from the server, and returns the update that it makes for the viewer, if any.
    pub fn apply(&mut self, message: ToClient) -> Result<Option<Update>, serde_json::Error> {
        Ok(match message {
            ToClient::Stage { stage } => {
                self.baseline = FrameBaseline::blank(stage.things.len());
                // An unchanged stage is not passed on, so that the viewer keeps its meshes and its camera.
                let earlier = std::mem::replace(&mut self.stage, stage.clone());
                (encode(&stage) != encode(&earlier)).then_some(Update::Stage(stage))
            }
            ToClient::Frame(changes) => {
                self.frame = self.baseline.apply(changes)?;
                self.frame.take = self.frame.take.wrapping_add(self.reconnections << 16);
                Some(Update::Frame(Arc::new(self.frame.clone())))
            }
            ToClient::Update { update } => Some(update),
            _ => None,
        })
    }

    /// Keeps a display request for resending. Returns whether the server needs this command, which does not
    /// change the run.
    pub fn remember(&mut self, command: &Command) -> bool {
        if matches!(command, Command::Watch { .. } | Command::Ask(_) | Command::Plot(_)) {
            self.subscriptions.retain(|earlier| discriminant(earlier) != discriminant(command));
            self.subscriptions.push(command.clone());
            return true;
        }
        matches!(command, Command::Pause(_) | Command::Speed(_) | Command::Seek(_) | Command::Step(_))
    }

    /// Goes on after a reconnection, and returns the display requests to send again.
    pub fn resume(&mut self, is_same_attempt: bool) -> Vec<Command> {
        self.reconnections += 1;
        self.subscriptions.retain(|_| is_same_attempt);
        self.subscriptions.clone()
    }
}
