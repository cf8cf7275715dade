//! One participant's view of a run, alone or in a class: what their viewer is shown, and what its commands do.

mod coach;
mod log;
mod menu;
mod panels;
mod plot;

use coach::Coach;
pub(crate) use log::Log;
use panels::Focus;
use plot::Plot;
use storm_language::Localizer;
use storm_protocol::{Clock, Command, Frame, Menu, ThingId, Tone, Update};
use storm_sim::{SimState, Simulation};
use storm_training::Mode;
use storm_world::Audience;

use crate::interpreter::Session;
use crate::presenter::{Presenter, object};
use crate::script::{self, Line, Statement};

/// A long plot is computed this many ticks at a time, so that frames keep coming.
const PLOTTED_AT_A_TIME: u64 = 90;

const AUTHOR_HELP: &str = "ACTOR VERB THINGS does something, and ACTOR stop ends it. offers ACTOR lists what can be done, and \
                    why ACTOR VERB THINGS says why not. There are also show THING, wait 2 s, rewind 5 s, save FILE and \
                    load FILE. start TREE NAME=VALUE begins an event. Tab completes a name.";

pub(crate) struct View {
    pub(crate) focus: Focus,
    pub(crate) log: Log,
    coach: Coach,
    plot: Option<Plot>,
    menu_target: Option<ThingId>,
    /// The menu that the viewer was last sent.
    menu: Option<Menu>,
}

/// How fast time passes for viewers.
pub(crate) struct Playback {
    pub(crate) speed: f32,
    pub(crate) is_paused: bool,
    /// The lowest and the highest speed.
    speed_limits: (f32, f32),
}

/// A line that a participant wants to run.
pub(crate) enum UserLine {
    /// Text from a client, which has yet to be parsed.
    Text(String),
    Ready(Box<Line>),
}

impl Playback {
    pub(crate) fn new(speed_limits: (f32, f32)) -> Self {
        Self { speed: 1.0, is_paused: false, speed_limits }
    }

    pub(crate) fn clock(&self) -> Clock {
        Clock { speed: self.speed, is_paused: self.is_paused, ..Clock::default() }
    }
}

impl View {
    pub(crate) fn new() -> Self {
        Self {
            focus: Focus::default(),
            log: Log::of(Vec::new()),
            coach: Coach::default(),
            plot: None,
            menu_target: None,
            menu: None,
        }
    }

    /// Starts afresh for another viewer. The log is kept, and will be sent in full.
    pub(crate) fn reset(&mut self, actor: Option<ThingId>) {
        *self = Self { log: std::mem::replace(&mut self.log, Log::of(Vec::new())), ..Self::new() };
        self.focus.actor = actor;
        self.log.mark_unsent(0);
    }

    /// Handles the commands that every viewer has, and returns the lines to run for them. `shown` is the
    /// simulation at the tick that the viewer shows.
    pub(crate) fn handle(
        &mut self,
        command: Command,
        shown: &mut Simulation,
        presenter: &Presenter,
        playback: &mut Playback,
    ) -> Vec<UserLine> {
        let (stage, localizer, world) = (&presenter.stage, &presenter.localizer, shown.world());
        let ready = |statement, command: script::Command| {
            UserLine::Ready(Box::new(Line::of(statement, &command, &presenter.scenario)))
        };
        let mut lines = Vec::new();
        match (command, self.focus.actor.map(object)) {
            (Command::Watch { actor, selected, all_relations }, _) => {
                let actor = actor.filter(|actor| stage.actors.contains(actor));
                self.focus = Focus { actor, selected: presenter.known(selected), all_relations };
            }
            (Command::Ask(thing), _) => (self.menu_target, self.menu) = (presenter.known(thing), None),
            (Command::Plot(field), _) => {
                let field = field.filter(|field| presenter.known(Some(field.thing)).is_some());
                self.plot = field.and_then(|field| Plot::of(&field, world, localizer.audience));
            }
            (Command::Pause(is_paused), _) => playback.is_paused = is_paused,
            (Command::Speed(speed), _) if !speed.is_nan() => {
                playback.speed = speed.clamp(playback.speed_limits.0, playback.speed_limits.1)
            }
            (Command::Hint, _) => self.coach.is_hint_requested = true,
            (Command::Choose { item, values }, actor) => {
                let stop =
                    |actor| ready(Statement::Stop(vec![actor]), script::Command::stop(&[actor], world));
                lines.extend(actor.filter(|_| item.interrupts).map(stop));
                lines.extend(menu::chosen_line(&item, &values).map(UserLine::Text));
            }
            (Command::Go(spot), Some(actor)) if spot.is_finite() => lines.extend(
                menu::walk(shown, &presenter.scenario, actor, spot).map(Box::new).map(UserLine::Ready),
            ),
            (Command::Answer(text), Some(actor)) => {
                // The answer must fit on one line of a transcript.
                let text = text.trim().replace(['\n', '\r'], " ");
                let command = script::Command::Answer { actor: world.name(actor), text: text.clone() };
                lines.push(ready(Statement::Reply(actor, text), command));
            }
            (Command::BackToStep, _) => {
                lines.push(ready(Statement::Rewind(None), script::Command::RewindStep))
            }
            (Command::Line(text), _) => {
                let mut log = |text| self.log.add(world.tick(), Tone::Answer, text);
                log(format!("> {text}"));
                match (text.trim(), localizer.audience) {
                    ("help" | "?", Audience::Author) => log(AUTHOR_HELP.to_owned()),
                    ("help" | "?", Audience::Trainee) => log(localizer.text("trainee-help", &[])),
                    _ => lines.push(UserLine::Text(text)),
                }
            }
            _ => {}
        }
        lines
    }

    /// Collects the hints that are ready, and returns whether the frame has changed. `past` is the simulation that
    /// is shown, if that is earlier than the session's.
    pub(crate) fn poll_hints(&mut self, session: &mut Session<'_>, past: Option<&Simulation>) -> bool {
        let actor = self.focus.actor.filter(|_| session.run.options.mode != Mode::Demonstrate);
        actor.is_some_and(|actor| self.coach.poll(session, past, object(actor)))
    }

    pub(crate) fn forget_hints(&mut self) {
        self.coach = Coach::default();
    }

    pub(crate) fn close_menu(&mut self) {
        self.menu_target = None;
    }

    /// Drops the plot's points from this tick on, because the run has changed there.
    pub(crate) fn forget_plot_from(&mut self, tick: u64) {
        self.plot.iter_mut().for_each(|plot| plot.forget_from(tick));
    }

    /// Adds up to `ticks` more samples to the plot.
    pub(crate) fn extend_plot(&mut self, session: &Session<'_>, ticks: u64) {
        self.plot.iter_mut().for_each(|plot| plot.extend(session, ticks));
    }

    /// The bodies, the lesson and the panels for a state of the session.
    pub(crate) fn frame(&self, session: &Session<'_>, state: &SimState, presenter: &Presenter) -> Frame {
        let mut frame = presenter.frame(&state.world);
        frame.lesson = self.coach.lesson(session, state, self.focus.actor.map(object), &presenter.localizer);
        self.focus.fill_panels(
            session.run.history.version_at(state.tick()),
            &state.world,
            &presenter.localizer,
            &mut frame,
        );
        frame
    }

    /// The requested menu, if it has changed since it was last returned.
    pub(crate) fn changed_menu(
        &mut self,
        shown: &mut Simulation,
        localizer: &Localizer,
        is_assessed: bool,
    ) -> Option<Menu> {
        let thing = self.menu_target?;
        let items = self
            .focus
            .actor
            .map(|actor| menu::entries(shown, object(actor), object(thing), localizer, is_assessed));
        let menu = Menu { thing, items: items.unwrap_or_default() };
        (self.menu.as_ref() != Some(&menu)).then(|| self.menu.insert(menu).clone())
    }

    /// Takes the unsent log entries and plot points.
    pub(crate) fn take_updates(&mut self, session: &Session<'_>) -> Vec<Update> {
        self.extend_plot(session, PLOTTED_AT_A_TIME);
        self.log.take_update().into_iter().chain(self.plot.as_mut().and_then(Plot::take_update)).collect()
    }
}
