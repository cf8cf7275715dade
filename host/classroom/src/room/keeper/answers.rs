//! What a room sends to its clients, once the round is on the disk.

use std::sync::Arc;
use std::time::Duration;

use storm_protocol::{Frame, Stage};
use storm_runtime::{Heard, Standing};

use super::Keeper;
use crate::register::{Place, Register, Sitting};
use crate::room::Guest;
use crate::room::pace::now;
use crate::wire::{Farewell, PROTOCOL, Picture, Refusal, ToClient, Welcome};

const BACKLOG_AT_MOST: usize = 1000;
const MENU_INTERVAL: Duration = Duration::from_millis(250);
const MESSAGE_SHOWN_FOR: Duration = Duration::from_secs(30);

impl Keeper<'_> {
    pub(super) fn answer(&mut self) -> Result<(), Refusal> {
        self.replies.drain(..).for_each(|(reply, result)| _ = reply.send(outcome));
        let are_menus_due: bool = self.tidied.elapsed() >= MENU_INTERVAL;
        if are_menus_due {
            self.tidied = now();
        }
        for seat in 0..self.chairs.len() {
            let room_seat = &mut self.chairs[seat];
            room_seat.backlog.extend(self.party.take_heard(seat));
            let Some(mut guest) = room_seat.guest.take() else {
                room_seat.backlog.drain(..room_seat.backlog.len().saturating_sub(BACKLOG_AT_MOST));
                continue;
            };
            let refreshes_menu: bool = std::mem::take(&mut room_seat.has_spoken) || are_menus_due;
            self.write_to(seat, &mut guest, refreshes_menu);
            let (has_room, is_leaving): (bool, bool) = (guest.send(), guest.is_leaving);
            self.chairs[seat].guest = Some(guest);
            if is_leaving {
                self.see_off(seat)?;
            } else if !has_room {
                self.dismiss(seat, &Refusal::said("slow", "refused-slow", &[]));
            }
        }
        Ok(())
    }

    fn write_to(&mut self, seat: usize, guest: &mut Guest, refreshes_menu: bool) {
        let number: u64 = self.party.receipt(seat).0;
        if !guest.is_welcome {
            self.welcome(seat, guest);
        } else if guest.acknowledged != number {
            guest.add(&ToClient::Ack { number });
        }
        (guest.is_welcome, guest.acknowledged) = (true, number);
        for output in std::mem::take(&mut self.chairs[seat].backlog)
            .into_iter()
            .filter(|_| guest.picture.is_none())
            .collect::<Vec<Heard>>()
        {
            guest.add(&match output {
                Heard::Event(json, text) => ToClient::Event { json, text },
                Heard::Done { number, ok } => ToClient::Done { number, ok },
            });
        }
        if guest.has_window && guest.keeps_up() {
            // A hint is a charge, so the next round must commit it.
            self.needs_commit |= self.party.attend(seat);
            guest.add_frame(self.frame(seat));
            self.party
                .news(seat, refreshes_menu)
                .into_iter()
                .for_each(|update| guest.add(&ToClient::Update { update }));
        }
    }

    fn welcome(&mut self, seat: usize, guest: &mut Guest) {
        let stage: Option<Arc<Stage>> = guest.has_window.then(|| self.party.open_window(seat));
        let (register, record): (Arc<Register>, &Sitting) = (self.class.register(), &self.room.sitting);
        let (Place { trainee, role, .. }, (acknowledged, has_failed)) =
            (&record.places[seat], self.party.receipt(seat));
        guest.add(&ToClient::Welcome(Welcome {
            protocol: PROTOCOL,
            token: guest.token.clone(),
            trainee: trainee.clone(),
            name: register.trainee(trainee).map(|member| member.name.clone()).unwrap_or_default(),
            attempt: record.id.clone(),
            scenario: record.scenario.clone(),
            title: self.party.title(seat),
            mode: record.mode.clone(),
            role: role.clone(),
            language: self.party.voice(seat).language.tag.clone(),
            tick: self.party.world().tick(),
            acknowledged,
            waiting: self.party.is_waiting(seat),
            ok: !has_failed,
        }));
        if let Some(stage) = stage {
            guest.picture = Some(Picture::blank(stage.things.len()));
            guest.add(&ToClient::Stage { stage });
        }
    }

    fn frame(&self, seat: usize) -> Frame {
        let mut frame: Frame = self.party.frame(seat);
        let localize = |id: &str| self.party.voice(seat).text(id, &[]);
        if self.is_paused {
            (frame.clock.is_paused, frame.clock.is_locked) = (true, true);
            frame.notices.push(localize("trainer-paused"));
        }
        frame.notices.extend(self.party.is_spent().then(|| localize("attempt-spent")));
        let is_away = |other: &usize| {
            *other != seat && self.chairs[*other].guest.is_none() && !self.party.has_withdrawn(*other)
        };
        for other in (0..self.chairs.len()).filter(is_away) {
            let role: String = self.party.voice(seat).word(&self.room.sitting.places[other].role);
            frame.notices.push(self.party.voice(seat).text("partner-away", &[("role", &role)]));
        }
        let message =
            self.chairs[seat].messages.iter().filter(|(_, since)| since.elapsed() < MESSAGE_SHOWN_FOR);
        frame.notices.extend(message.map(|(text, _)| text.clone()));
        frame
    }

    fn see_off(&mut self, seat: usize) -> Result<(), Refusal> {
        self.close(&|other| other == seat)?;
        self.chairs[seat].has_left = true;
        let guest: Option<Guest> = self.vacate(seat);
        self.sum_up();
        let localizer = self.party.voice(seat);
        // A trainee who is being assessed must not see their score.
        let standing: Option<Standing> = self.party.standing(seat);
        let shows_score: bool = !self.party.is_assessing();
        let goodbye: Farewell = Farewell {
            tick: self.party.world().tick(),
            hash: self.party.hash(),
            standing: standing.as_ref().map(|standing| {
                if shows_score { standing.json(localizer) } else { serde_json::json!({ "procedure": standing.status }) }
            }),
            text: standing.filter(|_| shows_score).map(|standing| standing.words(localizer)),
        };
        guest.into_iter().for_each(|guest| guest.part(ToClient::Bye(goodbye.clone())));
        Ok(())
    }
}
