//! What a member's viewer is shown, and what it may ask for.

use std::sync::Arc;

use storm_protocol::{Clock, Command, Frame, Menu, Stage, ThingId, Tone, Update};
use storm_training::{Action, Mode};
use storm_world::Audience;

use super::SharedSession;
use super::seat::Window;
use crate::live::plot::Plot;
use crate::live::{menu, object};
use crate::{ActionDescription, Presenter};

/// The range is narrow because all members share the server's processor time.
const SPEEDS: (f32, f32) = (0.1, 4.0);
const PLOTTED_AT_A_TIME: u64 = 90;

impl SharedSession {
    fn presenter(&self, seat: usize) -> &Presenter {
        let member = &self.seats[seat];
        member
            .presenter
            .get_or_init(|| Presenter::new(self.session.version(), &[member.actor], member.localizer.clone()))
    }

    /// Opens a viewer for the member, and returns the stage to send to it.
    pub fn open_window(&mut self, seat: usize) -> Arc<Stage> {
        self.distribute_reports(None);
        let mut window = Window::default();
        window.focus.actor = self.actor(seat);
        let member = &mut self.seats[seat];
        (member.window, member.pending, member.messages) = (Some(window), None, Vec::new());
        member.log.mark_unsent(0);
        // The stage's problems are left out, since they name files on the server.
        Arc::new(Stage { problems: Vec::new(), ..Stage::clone(&self.presenter(seat).stage) })
    }

    pub fn close_window(&mut self, seat: usize) {
        (self.seats[seat].window, self.is_paused, self.speed) = (None, false, 1.0);
    }

    fn is_locked(&self) -> bool {
        self.seats.len() > 1 || self.session.is_assessing()
    }

    /// Handles a viewer's command. A command that changes the run needs a number. Commands that are only for
    /// authors, or that look at the past, are ignored.
    pub fn handle_command(&mut self, seat: usize, number: Option<u64>, command: Command) {
        number.into_iter().for_each(|number| self.acknowledge_command(seat, number));
        let actor = self.seats[seat].actor;
        let count = self.presenter(seat).stage.things.len();
        let is_free = !self.is_locked();
        let tick = self.world().tick();
        let known = |thing: Option<ThingId>| thing.filter(|thing| thing.index() < count);
        let (world, member) = (self.session.simulation.world(), &mut self.seats[seat]);
        let Some(window) = member.window.as_mut().filter(|_| number.is_some() || !command.changes_run())
        else {
            return;
        };
        let mut lines = Vec::new();
        match command {
            Command::Watch { selected, all_relations, .. } => {
                (window.focus.selected, window.focus.all_relations) = (known(selected), all_relations);
            }
            Command::Ask(thing) => (window.menu_target, window.menu) = (known(thing), None),
            Command::Plot(field) => {
                let field = field.filter(|field| field.thing.index() < count);
                window.plot = field.and_then(|field| Plot::of(&field, world, Audience::Trainee));
            }
            Command::Pause(is_paused) if is_free => self.is_paused = is_paused,
            Command::Speed(speed) if is_free && !speed.is_nan() => {
                self.speed = speed.clamp(SPEEDS.0, SPEEDS.1)
            }
            Command::Hint => window.coach.is_hint_requested = true,
            Command::Choose { item, values } => lines = menu::lines(world, Some(actor), &item, &values),
            Command::Go(spot) if spot.is_finite() => {
                lines.extend(menu::walk(&mut self.session.simulation, actor, spot))
            }
            Command::Answer(text) => {
                lines.push(ActionDescription::of(&Action::Answer(actor, text), world).line)
            }
            Command::BackToStep => lines.push("rewind step".to_owned()),
            Command::Line(text) => {
                member.log.add(tick, Tone::Answer, format!("> {text}"));
                match text.trim() {
                    "help" | "?" => {
                        member.log.add(tick, Tone::Answer, member.localizer.text("trainee-help", &[]))
                    }
                    _ => lines.push(text),
                }
            }
            _ => {}
        }
        lines.iter().for_each(|line| self.run_line(seat, 1, line));
        self.is_paused &= self.world().tick() <= tick;
    }

    /// Collects the hints that are ready. Returns whether the frame has changed.
    pub fn poll_hints(&mut self, seat: usize) -> bool {
        self.select_seat(seat);
        let member = &mut self.seats[seat];
        let window = member.window.as_mut().filter(|_| self.session.options.mode != Mode::Demonstrate);
        let has_changed =
            window.is_some_and(|window| window.coach.poll(&mut self.session, None, member.actor));
        self.distribute_reports(Some(seat));
        has_changed
    }

    pub fn frame(&self, seat: usize) -> Frame {
        let (member, tick) = (&self.seats[seat], self.world().tick());
        let mut frame = self.presenter(seat).frame(self.world());
        frame.take = self.take;
        frame.clock = Clock {
            last: tick,
            speed: self.speed,
            is_paused: self.is_paused,
            is_locked: self.is_locked(),
            is_present_only: true,
            ..Clock::default()
        };
        if let Some(window) = &member.window {
            frame.lesson = window.coach.lesson(
                &self.session,
                self.session.state(),
                Some(member.actor),
                &member.localizer,
            );
            window.focus.fill_panels(self.session.version(), self.world(), &member.localizer, &mut frame);
        }
        frame
    }

    /// Takes the unsent log entries and plot points. With `looks_at_menu`, also the menu if it has changed.
    pub fn take_updates(&mut self, seat: usize, looks_at_menu: bool) -> Vec<Update> {
        let member = &mut self.seats[seat];
        let Some(window) = &mut member.window else { return Vec::new() };
        let plot = window.plot.as_mut().and_then(|plot| {
            plot.extend(&self.session, PLOTTED_AT_A_TIME);
            plot.take_update()
        });
        let menu = window.menu_target.filter(|_| looks_at_menu).and_then(|thing| {
            let is_assessed = self.session.is_assessing();
            let items = menu::entries(
                &mut self.session.simulation,
                member.actor,
                object(thing),
                &member.localizer,
                is_assessed,
            );
            let menu = Menu { thing, items };
            (window.menu.as_ref() != Some(&menu)).then(|| Update::Menu(window.menu.insert(menu).clone()))
        });
        member.log.take_update().into_iter().chain(plot).chain(menu).collect()
    }
}
