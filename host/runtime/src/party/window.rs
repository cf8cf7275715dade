//! What a member's viewer is shown, and what it may ask for.

use std::sync::Arc;

use storm_protocol::{Clock, Command, Frame, Menu, Stage, ThingId, Tone, Update};
use storm_training::{Action, Mode};
use storm_world::{Audience, ObjectId};

use super::Party;
use super::seat::Window;
use crate::live::plot::Plot;
use crate::live::{menu, object};
use crate::{Move, Presenter};

/// The server's time is everybody's.
const SPEEDS: (f32, f32) = (0.1, 4.0);
const PLOTTED_AT_A_TIME: u64 = 90;

impl Party {
    fn presenter(&self, seat: usize) -> &Presenter {
        let own = &self.seats[seat];
        own.presenter.get_or_init(|| Presenter::new(self.session.edition(), &[own.actor], own.voice.clone()))
    }

    /// From now on the member has a viewer, which has to be given this stage.
    pub fn open_window(&mut self, seat: usize) -> Arc<Stage> {
        self.pass_on(None);
        let mut window: Window = Window::default();
        window.focus.actor = self.actor(seat);
        let own = &mut self.seats[seat];
        (own.window, own.pending, own.heard) = (Some(window), None, Vec::new());
        own.log.mark(0);
        // The problems name the server's files.
        Arc::new(Stage { problems: Vec::new(), ..Stage::clone(&self.presenter(seat).stage) })
    }

    pub fn close_window(&mut self, seat: usize) {
        (self.seats[seat].window, self.is_paused, self.speed) = (None, false, 1.0);
    }

    fn is_locked(&self) -> bool {
        self.seats.len() > 1 || self.session.is_assessing()
    }

    /// One that [`Command::acts`] needs a number. What is only for authors, or is about the past, is ignored.
    pub fn obey(&mut self, seat: usize, number: Option<u64>, command: Command) {
        number.into_iter().for_each(|number| self.take_command(seat, number));
        let (actor, count): (ObjectId, usize) =
            (self.seats[seat].actor, self.presenter(seat).stage.things.len());
        let (is_free, tick): (bool, u64) = (!self.is_locked(), self.world().tick());
        let known = |thing: Option<ThingId>| thing.filter(|thing| thing.index() < count);
        let (world, own) = (self.session.simulation.world(), &mut self.seats[seat]);
        let Some(window) = own.window.as_mut().filter(|_| number.is_some() || !command.acts()) else {
            return;
        };
        let mut lines: Vec<String> = Vec::new();
        match command {
            Command::Watch { selected, all_relations, .. } => {
                (window.focus.selected, window.focus.all_relations) = (known(selected), all_relations);
            }
            Command::Ask(thing) => (window.asked, window.menu) = (known(thing), None),
            Command::Plot(field) => {
                let field = field.filter(|field| field.thing.index() < count);
                window.plot = field.and_then(|field| Plot::of(&field, world, Audience::Trainee));
            }
            Command::Pause(is_paused) if is_free => self.is_paused = is_paused,
            Command::Speed(speed) if is_free && !speed.is_nan() => {
                self.speed = speed.clamp(SPEEDS.0, SPEEDS.1)
            }
            Command::Hint => window.coach.is_asked = true,
            Command::Choose { item, values } => lines = menu::lines(world, Some(actor), &item, &values),
            Command::Go(spot) if spot.is_finite() => {
                lines.extend(menu::walk(&mut self.session.simulation, actor, spot))
            }
            Command::Answer(text) => lines.push(Move::of(&Action::Answer(actor, text), world).line),
            Command::BackToStep => lines.push("rewind step".to_owned()),
            Command::Line(text) => {
                own.log.add(tick, Tone::Answer, format!("> {text}"));
                match text.trim() {
                    "help" | "?" => own.log.add(tick, Tone::Answer, own.voice.text("trainee-help", &[])),
                    _ => lines.push(text),
                }
            }
            _ => {}
        }
        lines.iter().for_each(|line| self.carry_out(seat, 1, line));
        self.is_paused &= self.world().tick() <= tick;
    }

    /// Takes up the hints that are ready. Gives whether the frame has changed.
    pub fn attend(&mut self, seat: usize) -> bool {
        self.listen_to(seat);
        let own = &mut self.seats[seat];
        let window: Option<&mut Window> =
            own.window.as_mut().filter(|_| self.session.options.mode != Mode::Demonstrate);
        let has_news: bool =
            window.is_some_and(|window| window.coach.attend(&mut self.session, None, own.actor));
        self.pass_on(Some(seat));
        has_news
    }

    pub fn frame(&self, seat: usize) -> Frame {
        let (own, tick) = (&self.seats[seat], self.world().tick());
        let mut frame: Frame = self.presenter(seat).frame(self.world());
        frame.take = self.take;
        frame.clock = Clock {
            last: tick,
            speed: self.speed,
            is_paused: self.is_paused,
            is_locked: self.is_locked(),
            is_present_only: true,
            ..Clock::default()
        };
        if let Some(window) = &own.window {
            frame.lesson =
                window.coach.lesson(&self.session, self.session.moment(), Some(own.actor), &own.voice);
            window.focus.fill_panels(self.session.edition(), self.world(), &own.voice, &mut frame);
        }
        frame
    }

    /// What the log and the plot have gained. With `looks_at_menu`, also the menu if that has changed.
    pub fn news(&mut self, seat: usize, looks_at_menu: bool) -> Vec<Update> {
        let own = &mut self.seats[seat];
        let Some(window) = &mut own.window else { return Vec::new() };
        let plot: Option<Update> = window.plot.as_mut().and_then(|plot| {
            plot.extend(&self.session, PLOTTED_AT_A_TIME);
            plot.news()
        });
        let menu: Option<Update> = window.asked.filter(|_| looks_at_menu).and_then(|thing| {
            let is_assessed = self.session.is_assessing();
            let items = menu::entries(
                &mut self.session.simulation,
                own.actor,
                object(thing),
                &own.voice,
                is_assessed,
            );
            let menu: Menu = Menu { thing, items };
            (window.menu.as_ref() != Some(&menu)).then(|| Update::Menu(window.menu.insert(menu).clone()))
        });
        own.log.news().into_iter().chain(plot).chain(menu).collect()
    }
}
