//! Turns what a spectator is shown into messages of the protocol.

use std::sync::Arc;

use storm_protocol::wire::{FrameBaseline, PROTOCOL, ToClient, Welcome, encode};
use storm_protocol::{Stage, Update};
use tokio::sync::mpsc::Sender;

use crate::refusal::{Refusal, RefusalCode};
use crate::register::{Assignment, Trainee};

pub(super) struct Outlet {
    token: String,
    batches: Sender<Vec<String>>,
    baseline: FrameBaseline,
    caches_files: bool,
}

impl Outlet {
    pub(super) fn new(token: String, batches: Sender<Vec<String>>, caches_files: bool) -> Self {
        Self { token, batches, baseline: FrameBaseline::default(), caches_files }
    }

    pub(super) fn require_open(&self) -> Result<(), Refusal> {
        match self.batches.is_closed() {
            true => Err(Refusal::new(RefusalCode::Server, "the spectator has gone")),
            false => Ok(()),
        }
    }

    fn send(&self, message: &ToClient) -> Result<(), Refusal> {
        _ = self.batches.blocking_send(vec![encode(message)]);
        self.require_open()
    }

    /// The welcome has the spectator's own token, and never the trainee's.
    pub(super) fn welcome(
        &self,
        trainee: &Trainee,
        attempt: &str,
        assignment: &Assignment,
        stage: &Stage,
        tick: u64,
    ) -> Result<(), Refusal> {
        self.send(&ToClient::Welcome(Welcome {
            protocol: PROTOCOL,
            token: self.token.clone(),
            trainee: trainee.id.clone(),
            name: trainee.name.clone(),
            attempt: attempt.to_owned(),
            scenario: assignment.scenario.clone(),
            title: stage.title.clone(),
            mode: assignment.mode.clone(),
            role: assignment.role.clone(),
            language: stage.language.clone(),
            tick,
            acknowledged: 0,
            waiting: false,
            ok: true,
        }))
    }

    /// Waits while the spectator is behind.
    pub(super) fn update(&mut self, update: Update) -> Result<(), Refusal> {
        let message = match update {
            Update::Stage(stage) => {
                self.baseline = FrameBaseline::blank(stage.things.len());
                Some(crate::assets::stage_message(stage, self.caches_files))
            }
            Update::Frame(frame) => self.baseline.delta_to(Arc::unwrap_or_clone(frame)).map(ToClient::Frame),
            update => Some(ToClient::Update { update }),
        };
        message.iter().try_for_each(|message| self.send(message))
    }
}
