//! A member's viewer: its view of the shared run, which is always of the present.

use std::sync::Arc;

use storm_protocol::{Clock, Command, Frame, Stage, Update};

use super::{SPEEDS, SharedSession};
use crate::view::Playback;

impl SharedSession {
    /// Opens a viewer for the member, and returns the stage to send to it.
    pub fn open_window(&mut self, seat: usize) -> Arc<Stage> {
        self.distribute_reports(None);
        let actor = self.actor(seat);
        let member = &mut self.seats[seat];
        (member.has_window, member.pending, member.messages) = (true, None, Vec::new());
        member.view.reset(actor);
        // The stage's problems are left out, since they name files on the server.
        Arc::new(Stage {
            problems: Vec::new(),
            ..Stage::clone(&member.presenter(self.session.version()).stage)
        })
    }

    pub fn close_window(&mut self, seat: usize) {
        self.seats[seat].has_window = false;
        self.seats[seat].view.reset(None);
        self.playback = Playback::new(SPEEDS);
    }

    fn is_locked(&self) -> bool {
        self.seats.len() > 1 || self.session.is_assessing()
    }

    /// Handles a viewer's command. A command that changes the run needs a number. Commands that are only for
    /// authors, or that look at the past, are ignored.
    pub fn handle_command(&mut self, seat: usize, number: Option<u64>, command: Command) {
        number.into_iter().for_each(|number| self.acknowledge_command(seat, number));
        let is_barred = self.is_locked() && matches!(command, Command::Pause(_) | Command::Speed(_));
        if is_barred || !self.seats[seat].has_window || (number.is_none() && command.changes_run()) {
            return;
        }
        let tick = self.session.world().tick();
        let actor = self.actor(seat);
        let member = &mut self.seats[seat];
        let presenter = member.presenter(self.session.version()).clone();
        let lines =
            member.view.handle(command, &mut self.session.run.simulation, &presenter, &mut self.playback);
        // A member cannot choose another actor.
        member.view.focus.actor = actor;
        lines.into_iter().for_each(|line| self.run_line(seat, 1, line));
        self.playback.is_paused &= self.session.world().tick() <= tick;
    }

    /// Collects the hints that are ready. Returns whether the frame has changed.
    pub fn poll_hints(&mut self, seat: usize) -> bool {
        let has_changed = self.seats[seat].view.poll_hints(&mut self.session, None);
        self.distribute_reports(Some(seat));
        has_changed
    }

    pub fn frame(&self, seat: usize) -> Frame {
        let member = &self.seats[seat];
        let clock = Clock {
            last: self.session.world().tick(),
            is_locked: self.is_locked(),
            is_present_only: true,
            ..self.playback.clock()
        };
        let frame =
            member.view.frame(&self.session, self.session.state(), member.presenter(self.session.version()));
        Frame { take: self.take, clock, ..frame }
    }

    /// Takes the unsent log entries and plot points. With `looks_at_menu`, also the menu if it has changed.
    pub fn take_updates(&mut self, seat: usize, looks_at_menu: bool) -> Vec<Update> {
        let member = &mut self.seats[seat];
        let mut updates = member.view.take_updates(&self.session);
        if looks_at_menu {
            let is_assessed = self.session.is_assessing();
            let menu =
                member.view.changed_menu(&mut self.session.run.simulation, &member.localizer, is_assessed);
            updates.extend(menu.map(Update::Menu));
        }
        updates
    }
}
