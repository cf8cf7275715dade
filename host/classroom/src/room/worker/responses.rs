//! What a room sends to its clients, once the round is on the disk.

use std::time::Duration;

use storm_protocol::Frame;
use storm_protocol::wire::{FrameBaseline, FrameDelta, Goodbye, PROTOCOL, ToClient, Welcome};
use storm_session::{Follower, MemberMessage};

use super::RoomWorker;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::Place;
use crate::room::Guest;
use crate::room::pace::now;

const BACKLOG_AT_MOST: usize = 1000;
const MENU_INTERVAL: Duration = Duration::from_millis(250);
/// In compact frames, the panels are filled in this often while nothing is reported.
const PANEL_INTERVAL: Duration = Duration::from_millis(900);

impl RoomWorker<'_> {
    pub(super) fn answer(&mut self) -> Result<(), Refusal> {
        self.replies.drain(..).for_each(|(reply, result)| _ = reply.send(result));
        let are_menus_due = self.menus_refreshed.elapsed() >= MENU_INTERVAL;
        if are_menus_due {
            self.menus_refreshed = now();
        }
        for seat in 0..self.seats.len() {
            let room_seat = &mut self.seats[seat];
            room_seat.backlog.extend(self.session.take_messages(seat));
            let Some(mut guest) = room_seat.guest.take() else {
                room_seat.backlog.drain(..room_seat.backlog.len().saturating_sub(BACKLOG_AT_MOST));
                continue;
            };
            let refreshes_menu = std::mem::take(&mut room_seat.has_sent_command) || are_menus_due;
            self.write_to(seat, &mut guest, refreshes_menu);
            let has_room = guest.send();
            let is_leaving = guest.is_leaving;
            self.seats[seat].guest = Some(guest);
            if is_leaving {
                self.send_goodbye(seat)?;
            } else if !has_room {
                self.dismiss(seat, &Refusal::localizable(RefusalCode::Slow, "refused-slow", &[]));
            }
        }
        Ok(())
    }

    fn write_to(&mut self, seat: usize, guest: &mut Guest, refreshes_menu: bool) {
        let number = self.session.receipt(seat).0;
        if !guest.is_welcomed {
            self.welcome(seat, guest);
        } else if guest.acknowledged != number {
            guest.add(&ToClient::Ack { number });
        }
        (guest.is_welcomed, guest.acknowledged) = (true, number);
        for output in std::mem::take(&mut self.seats[seat].backlog)
            .into_iter()
            .filter(|_| guest.picture.is_none())
            .collect::<Vec<MemberMessage>>()
        {
            guest.add(&match output {
                MemberMessage::Event(json, text) => ToClient::Event { json, text },
                MemberMessage::Done { number, ok } => ToClient::Done { number, ok },
            });
        }
        if guest.has_window && (!guest.keeps_up() || self.write_to_window(seat, guest, refreshes_menu)) {
            self.stirred = now();
        }
    }

    /// Returns whether anything has changed but the time.
    fn write_to_window(&mut self, seat: usize, guest: &mut Guest, refreshes_menu: bool) -> bool {
        let has_hint = self.session.poll_hints(seat);
        // A hint is a charge, so the next round must commit it.
        self.needs_commit |= has_hint;
        guest.panels_filled.take_if(|_| has_hint);
        let delta = self.frame_delta(seat, guest);
        let updates = self.session.drain(seat, refreshes_menu);
        let has_news = has_hint || !updates.is_empty() || delta.as_ref().is_some_and(FrameDelta::has_news);
        let updates = updates.into_iter().map(|update| ToClient::Update { update });
        delta.map(ToClient::Frame).into_iter().chain(updates).for_each(|message| guest.add(&message));
        has_news
    }

    /// Wording the panels costs more than the bodies do, so a compact frame leaves them as they are if it can.
    fn frame_delta(&self, seat: usize, guest: &mut Guest) -> Option<FrameDelta> {
        let ((picture, follower), reports) = (guest.picture.as_mut()?, self.session.report_count());
        let changes = self.session.follow(seat, follower);
        let interval = if self.session.shows_readings(seat) { MENU_INTERVAL } else { PANEL_INTERVAL };
        let is_still = guest.takes_compact_frames && self.is_calm();
        let are_panels_fresh =
            guest.panels_filled.is_some_and(|(at, count)| count == reports && at.elapsed() < interval);
        if guest.takes_compact_frames && are_panels_fresh && is_still == guest.is_still {
            return picture.delta_to_changes(changes, None);
        }
        (guest.panels_filled, guest.is_still) = (Some((now(), reports)), is_still);
        let mut frame = self.panels(seat);
        frame.clock.is_still = is_still;
        picture.delta_to_changes(changes, Some(frame))
    }

    fn welcome(&mut self, seat: usize, guest: &mut Guest) {
        let stage = guest.has_window.then(|| self.session.open_window(seat));
        let register = self.records.register();
        let record = &self.room.record;
        let (Place { trainee, role, .. }, (acknowledged, has_failed)) =
            (&record.places[seat], self.session.receipt(seat));
        guest.add(&ToClient::Welcome(Welcome {
            protocol: PROTOCOL,
            token: guest.token.clone(),
            trainee: trainee.clone(),
            name: register.trainee(trainee).map(|member| member.name.clone()).unwrap_or_default(),
            attempt: record.id.clone(),
            scenario: record.scenario.clone(),
            title: self.session.version().title(self.session.localizer(seat)),
            mode: record.mode.clone(),
            role: role.clone(),
            language: self.session.localizer(seat).language.tag.clone(),
            tick: self.session.world().tick(),
            acknowledged,
            waiting: self.session.is_waiting(seat),
            ok: !has_failed,
        }));
        if let Some(stage) = stage {
            let blank =
                if guest.takes_compact_frames { FrameBaseline::compact } else { FrameBaseline::blank };
            guest.picture = Some((blank(stage.things.len()), Follower::default()));
            guest.add(&crate::assets::stage_message(stage, guest.caches_files));
        }
    }

    fn panels(&self, seat: usize) -> Frame {
        let mut frame = self.session.panels(seat);
        let localize = |id: &str| self.session.localizer(seat).text(id, &[]);
        if self.is_paused {
            (frame.clock.is_paused, frame.clock.is_locked) = (true, true);
            frame.notices.push(localize("trainer-paused"));
        }
        frame.notices.extend(self.session.is_at_limit().then(|| localize("attempt-spent")));
        let is_away = |other: &usize| {
            *other != seat && self.seats[*other].guest.is_none() && !self.session.has_withdrawn(*other)
        };
        for other in (0..self.seats.len()).filter(is_away) {
            let role = self.session.localizer(seat).word(&self.room.record.places[other].role);
            frame.notices.push(self.session.localizer(seat).text("partner-away", &[("role", &role)]));
        }
        frame.notices.extend(self.seats[seat].banners().cloned());
        frame
    }

    fn send_goodbye(&mut self, seat: usize) -> Result<(), Refusal> {
        self.close(&|other| other == seat)?;
        self.seats[seat].has_left = true;
        let guest = self.vacate(seat);
        self.publish_summary();
        let localizer = self.session.localizer(seat);
        // A trainee who is being assessed must not see their score.
        let standing = self.session.standing_of(seat);
        let shows_score = !self.session.is_assessing();
        let goodbye = Goodbye {
            tick: self.session.world().tick(),
            hash: self.session.hash(),
            standing: standing.as_ref().map(|standing| {
                if shows_score {
                    standing.json(localizer)
                } else {
                    serde_json::json!({ "procedure": standing.status })
                }
            }),
            text: standing.filter(|_| shows_score).map(|standing| standing.localize(localizer)),
        };
        guest.into_iter().for_each(|guest| guest.close_with(ToClient::Bye(goodbye.clone())));
        Ok(())
    }
}
