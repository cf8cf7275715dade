//! How a room handles each message and command.

use storm_protocol::event::Event;
use storm_protocol::wire::ToServer;

use super::RoomWorker;
use crate::lock;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::Trainee;
use crate::room::pace::now;
use crate::room::{Guest, Intervention, RoomMessage, plan};

const OUT_OF_PLACE: &str =
    "after its hello a script sends `line`, and a window `command`, with a number if that acts";

impl RoomWorker<'_> {
    /// Somebody has done something, so the next frames are whole and come soon.
    fn stir(&mut self) {
        self.stirred = now();
        self.seats.iter_mut().flat_map(|seat| &mut seat.guest).for_each(|guest| guest.panels_filled = None);
    }

    pub(super) fn handle_message(&mut self, room_message: RoomMessage) {
        if !matches!(room_message, RoomMessage::DrawPlan(_)) {
            self.stir();
        }
        let seat_of = |connection: u64| {
            self.seats
                .iter()
                .position(|seat| seat.guest.as_ref().is_some_and(|guest| guest.connection == connection))
        };
        match room_message {
            RoomMessage::Connected(seat, guest) => self.admit(seat, *guest),
            RoomMessage::Received(connection, message, permit) => {
                if let Some(guest) = seat_of(connection).and_then(|seat| self.seats[seat].guest.as_mut()) {
                    guest.inbox.push_back((message, permit));
                }
            }
            RoomMessage::Disconnected(connection) => {
                _ = seat_of(connection).and_then(|seat| self.vacate(seat))
            }
            RoomMessage::Watched => {}
            RoomMessage::RegisterChanged => self.sync_with_register(),
            RoomMessage::Intervene(seat, intervention, reply) => {
                let result = self.intervene(seat, intervention);
                self.needs_commit = true;
                self.replies.push((reply, result));
            }
            RoomMessage::DrawPlan(reply) => {
                let ((stage, frame), seats) = (self.session.overview(), 0..self.seats.len());
                let svg = plan::draw(
                    &stage,
                    &frame,
                    &seats.filter_map(|seat| self.session.actor(seat)).collect::<Vec<_>>(),
                );
                *lock(&self.room.plan) = Some((self.room.summary().revision, svg.into()));
                _ = reply.send(());
            }
        }
    }

    pub(super) fn vacate(&mut self, seat: usize) -> Option<Guest> {
        self.session.close_window(seat);
        (self.needs_commit, self.needs_summary) =
            (self.needs_commit || self.session.world().tick() != self.committed.0, true);
        self.seats[seat].guest.take()
    }

    pub(super) fn dismiss(&mut self, seat: usize, refusal: &Refusal) {
        if let Some(guest) = self.vacate(seat) {
            guest.dismiss(refusal.in_language(&self.session.localizer(seat).language));
        }
    }

    fn intervene(&mut self, seat: usize, intervention: Intervention) -> Result<(), Refusal> {
        match intervention {
            _ if self.session.is_sealed() => {
                Err(Refusal::localizable(RefusalCode::Request, "refused-sealed", &[]))
            }
            Intervention::Inject(fault) => self.session.inject(&fault).map_err(|cause| {
                Refusal::localizable(RefusalCode::Request, "refused-fault", &[("cause", &cause)])
            }),
            Intervention::Rewind { ticks, undoes_faults } => {
                self.session.rewind(seat, ticks, undoes_faults);
                Ok(())
            }
        }
    }

    fn admit(&mut self, seat: usize, guest: Guest) {
        self.dismiss(seat, &Refusal::localizable(RefusalCode::Replaced, "refused-opened-elsewhere", &[]));
        let register = self.records.register();
        let preferred = register
            .trainee(&self.room.record.places[seat].trainee)
            .ok()
            .and_then(|trainee| trainee.language.as_deref());
        // The trainee may have been assigned a scenario that lacks their language.
        _ = preferred
            .into_iter()
            .chain([self.records.settings.language.as_str()])
            .find(|tag| self.session.set_language(seat, tag).is_ok());
        (self.seats[seat].guest, self.seats[seat].has_left) = (Some(guest), false);
        if self.is_paused {
            self.session.notify(
                seat,
                |text| Event::Paused { text },
                self.session.localizer(seat).text("trainer-paused", &[]),
            );
        }
        for other in 0..self.seats.len() {
            if self.session.has_withdrawn(other) {
                self.report_withdrawal(seat, other);
            }
        }
        self.sync_with_register();
    }

    /// The rest of the team goes on without this member.
    fn withdraw(&mut self, seat: usize) {
        self.session.withdraw(seat);
        self.needs_commit = true;
        for other in 0..self.seats.len() {
            if other != seat && self.seats[other].guest.is_some() {
                self.report_withdrawal(other, seat);
            }
        }
    }

    fn report_withdrawal(&mut self, seat: usize, leaver: usize) {
        let localizer = self.session.localizer(seat);
        let text = localizer
            .text("partner-left", &[("role", &localizer.word(&self.room.record.places[leaver].role))]);
        self.session.notify(seat, |text| Event::PartnerLeft { text }, text.clone());
        self.seats[seat].show(text);
    }

    /// Applies changes in the register: pauses, removals, new links, reassignments and the trainer's
    /// messages.
    pub(super) fn sync_with_register(&mut self) {
        let register = self.records.register();
        let record = &self.room.record;
        let members: Vec<&Trainee> =
            record.places.iter().filter_map(|place| register.trainee(&place.trainee).ok()).collect();
        self.is_over = register.members_of(&record.id).next().is_none();
        let is_paused = register.members_of(&record.id).any(|member| member.is_paused);
        let has_changed = std::mem::replace(&mut self.is_paused, is_paused) != is_paused;
        for (seat, trainee) in members.into_iter().enumerate() {
            let has_moved_on = trainee.attempt.as_ref() != Some(&record.id);
            if has_moved_on && !self.is_over && !self.session.has_withdrawn(seat) {
                self.withdraw(seat);
            }
            let Some(guest) = &self.seats[seat].guest else { continue };
            if trainee.is_removed {
                self.dismiss(seat, &Refusal::localizable(RefusalCode::Token, "refused-removed", &[]));
            } else if !trainee.token.is(&guest.token) {
                self.dismiss(seat, &Refusal::localizable(RefusalCode::Token, "refused-link-replaced", &[]));
            } else if has_moved_on {
                self.dismiss(seat, &Refusal::reassigned());
            } else {
                if has_changed {
                    let text = self
                        .session
                        .localizer(seat)
                        .text(if is_paused { "trainer-paused" } else { "trainer-resumed" }, &[]);
                    let event =
                        |text| if is_paused { Event::Paused { text } } else { Event::Resumed { text } };
                    self.session.notify(seat, event, text);
                }
                self.deliver_messages(seat, trainee);
            }
        }
    }

    fn deliver_messages(&mut self, seat: usize, trainee: &Trainee) {
        if trainee.unread.is_empty() {
            return;
        }
        let unread = self
            .records
            .change(|register| Ok(std::mem::take(&mut register.trainee_mut(&trainee.id)?.unread)));
        for text in unread.unwrap_or_default() {
            let localized = self.session.localizer(seat).text("trainer-says", &[("text", &text)]);
            self.session.record_remark("trainer-says", &[("text", &text)]);
            self.session.notify(seat, |text| Event::Message { text }, localized.clone());
            self.seats[seat].show(localized);
            self.needs_commit = true;
        }
    }

    /// Executes the seat's next command, if one is ready. Returns whether there was one.
    pub(super) fn execute_next(&mut self, seat: usize) -> bool {
        let is_held = self.is_paused || self.session.is_waiting(seat);
        let last = self.session.receipt(seat).0;
        let room_seat = &mut self.seats[seat];
        let Some(guest) = room_seat.guest.as_mut().filter(|guest| guest.is_welcomed && !guest.is_leaving)
        else {
            return false;
        };
        let has_window = guest.has_window;
        let is_ready =
            |(message, _): &mut (ToServer, _)| has_window || !is_held || matches!(message, ToServer::Leave);
        let Some((message, _permit)) = guest.inbox.pop_front_if(is_ready) else { return false };
        room_seat.has_sent_command = true;
        match message {
            ToServer::Leave => guest.is_leaving = true,
            // A duplicate, which the client resent after a reconnection.
            ToServer::Line { number, .. } | ToServer::Command { number: Some(number), .. }
                if number <= last => {}
            ToServer::Line { number, .. } | ToServer::Command { number: Some(number), .. }
                if number > last + 1 =>
            {
                let message = format!("the next command has the number {}, not {number}", last + 1);
                self.dismiss(seat, &Refusal::new(RefusalCode::Malformed, message));
            }
            ToServer::Line { number, line, text } if !has_window => {
                self.session.submit_line(seat, number, line.unwrap_or(number as usize).min(1 << 30), &text)
            }
            ToServer::Command { number: Some(number), .. } if has_window && self.is_paused => {
                self.session.acknowledge_command(seat, number)
            }
            ToServer::Command { number, command }
                if has_window && number.is_some() == command.changes_run() =>
            {
                number.into_iter().for_each(|number| self.session.acknowledge_command(seat, number));
                self.session.apply(seat, command)
            }
            _ => self.dismiss(seat, &Refusal::new(RefusalCode::Malformed, OUT_OF_PLACE)),
        }
        self.stir();
        true
    }
}
