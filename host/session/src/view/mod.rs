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
use storm_protocol::{Command, Frame, Menu, Stage, ThingId, Tone, Update};
use storm_sim::{SimState, Simulation};
use storm_training::Mode;
use storm_world::Audience;

use crate::presenter::{Presenter, object};
use crate::run::Run;
use crate::tutor::Tutor;
use storm_script::{self as script, Line, Statement};

/// A long plot is computed this many ticks at a time, so that frames keep coming.
const PLOTTED_AT_A_TIME: u64 = 90;

const AUTHOR_HELP: &str = "ACTOR VERB THINGS does something, and ACTOR stop ends it. offers ACTOR lists what can be done, and \
                    why ACTOR VERB THINGS says why not. There are also show THING, wait 2 s, rewind 5 s, save FILE and \
                    load FILE. start TREE NAME=VALUE begins an event. Tab completes a name.";

#[derive(Default)]
pub(crate) struct View {
    pub(crate) focus: Focus,
    pub(crate) log: Log,
    coach: Coach,
    plot: Option<Plot>,
    menu_target: Option<ThingId>,
    /// The menu that the viewer was last sent.
    menu: Option<Menu>,
}

/// A line that a participant wants to run.
pub(crate) enum UserLine {
    /// Text from a client, which has yet to be parsed.
    Text(String),
    Ready(Box<Line>),
}

impl View {
    /// Starts afresh for another viewer. The log is kept, and will be sent in full.
    pub(crate) fn reset(&mut self, actor: Option<ThingId>) {
        *self = Self { log: std::mem::take(&mut self.log), ..Self::default() };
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
    pub(crate) fn poll_hints(
        &mut self,
        run: &mut Run<'_>,
        tutor: &mut Tutor,
        past: Option<&Simulation>,
    ) -> bool {
        let actor = self.focus.actor.filter(|_| run.options.mode != Mode::Demonstrate);
        actor.is_some_and(|actor| self.coach.poll(run, tutor, past, object(actor)))
    }

    pub(crate) fn is_planning(&self) -> bool {
        self.coach.is_planning()
    }

    /// Maps the selections to the ids of another stage, after a reload.
    pub(crate) fn follow_stage(&mut self, earlier: &Stage, stage: &Stage) {
        let same = |thing: Option<ThingId>| stage.successor(earlier, thing?);
        self.focus.actor = stage.actor_for(same(self.focus.actor));
        self.focus.selected = same(self.focus.selected);
        self.coach = Coach::default();
        self.menu_target = None;
    }

    /// Drops the plot's points from this tick on, because the run has changed there.
    pub(crate) fn forget_plot_from(&mut self, tick: u64) {
        self.plot.iter_mut().for_each(|plot| plot.forget_from(tick));
    }

    /// Drops all that was shown from this tick on, because the run has jumped there.
    pub(crate) fn forget_from(&mut self, tick: u64) {
        self.log.drop_from(tick);
        self.forget_plot_from(tick);
        self.coach = Coach::default();
    }

    /// Adds up to `ticks` more samples to the plot.
    pub(crate) fn extend_plot(&mut self, run: &Run<'_>, ticks: u64) {
        self.plot.iter_mut().for_each(|plot| plot.extend(run, ticks));
    }

    /// The lesson and the panels for a state of the session, in a frame with no bodies.
    pub(crate) fn panels(&self, run: &Run<'_>, state: &SimState, presenter: &Presenter) -> Frame {
        let mut frame = Frame { tick: state.tick(), ..Frame::default() };
        let actor = self.focus.actor.map(object);
        frame.lesson = self.coach.lesson(run, state, actor, &presenter.localizer);
        frame.notices = coach::warnings(state, actor, run.options.mode, &presenter.localizer);
        let version = run.history.version_at(state.tick());
        self.focus.fill_panels(version, &state.world, &presenter.localizer, &mut frame);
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
        let actor = self.focus.actor.map(object);
        let items = actor.map(|actor| menu::entries(shown, actor, object(thing), localizer, is_assessed));
        let menu = Menu { thing, items: items.unwrap_or_default() };
        (self.menu.as_ref() != Some(&menu)).then(|| self.menu.insert(menu).clone())
    }

    /// Takes the unsent log entries and plot points.
    pub(crate) fn take_updates(&mut self, run: &Run<'_>) -> Vec<Update> {
        self.extend_plot(run, PLOTTED_AT_A_TIME);
        self.log.take_update().into_iter().chain(self.plot.as_mut().and_then(Plot::take_update)).collect()
    }
}
