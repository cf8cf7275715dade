//! Decides what an instructional film shows and says, and for how long.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use storm_language::Localizer;
use storm_protocol::{DoneStep, StepKind, StoryScene, Walkthrough, Warning};
use storm_render::CaptionStyle;
use storm_scene::FilmEditor;

use super::pacing::{Clip, clips, reading_time};
use super::{Beat, Setup};
use crate::edited::{EditedFilm, FrameTexts};

/// In seconds: the closing picture, the least time for a failure's notice, and a step's least first and last holds.
const CLOSING: f64 = 2.0;
const NOTICE: f64 = 4.0;
const LEAD_IN: f64 = 0.6;
const LEAD_OUT: f64 = 0.3;
/// A short action is slowed by at most this factor. The rest of the time for its words is held.
const SLOWEST: f64 = 1.5;
/// A repeat's steps are given in full until this many have been, and at least for its first pass.
const FULL_STEPS: usize = 5;
/// The later steps of a repeat take a second each at first, and less once there have been this many.
const LONG_REPEAT: usize = 50;

#[derive(Default)]
pub(super) struct Script {
    /// It has no frames yet.
    pub(super) film: EditedFilm,
    pub(super) setups: Vec<Setup>,
    pub(super) beats: Vec<Beat>,
}

struct Writer<'a> {
    walkthrough: &'a Walkthrough,
    localizer: &'a Localizer,
    script: Script,
    /// The tick that the film has reached, and the run's last.
    tick: f64,
    last: f64,
    texts: FrameTexts,
    step: Option<Arc<StoryScene>>,
    /// The position in the outline of the current chapter.
    chapter: Option<usize>,
    /// The steps and groups that the film has come to.
    entered: BTreeSet<usize>,
    /// For each outermost repeat, how many of its steps have been shown.
    repeats: BTreeMap<usize, usize>,
    given_warnings: BTreeSet<&'a str>,
}

pub(super) fn write(
    editor: &FilmEditor<'_>,
    walkthrough: &Walkthrough,
    notice: Option<&str>,
    localizer: &Localizer,
) -> Script {
    let mut writer = Writer {
        walkthrough,
        localizer,
        script: Script::default(),
        tick: editor.ticks.start as f64,
        last: editor.ticks.end as f64,
        texts: FrameTexts::default(),
        step: None,
        chapter: None,
        entered: BTreeSet::new(),
        repeats: BTreeMap::new(),
        given_warnings: BTreeSet::new(),
    };
    writer.open(&editor.stage.title, &editor.stage.about);
    let steps = &walkthrough.steps;
    let count = steps.iter().filter(|step| step.position.is_some()).count().to_string();
    let mut done = 0;
    for (number, step) in (1..).zip(steps) {
        done += usize::from(step.position.is_some());
        if step.tick < editor.ticks.start {
            continue;
        }
        // A request that goes on through the next step is shown only until its own step is done.
        let goes_on = |next: &&DoneStep| step.operations.last().is_some_and(|last| last.until > next.tick);
        let end = steps.get(number).filter(goes_on).map_or(writer.last, |_| step.tick as f64);
        let counter = localizer.text("film-step", &[("number", &done.to_string()), ("count", &count)]);
        writer.add_step(step, number, end, step.position.map(|_| counter.into()));
    }
    writer.close(notice);
    writer.script
}

impl<'a> Writer<'a> {
    fn add_setup(&mut self, work: &[storm_protocol::Work], tick: f64) {
        self.script.setups.push(Setup { work: work.into(), tick });
    }

    /// Shows the run up to a tick, with the latest setup and words.
    fn play(&mut self, until: f64, seconds: f64) {
        self.script.beats.push(Beat {
            setup: self.script.setups.len() - 1,
            ticks: [std::mem::replace(&mut self.tick, until), until],
            seconds,
            step: self.step.clone(),
            has_still: false,
            texts: self.texts.clone(),
        });
    }

    fn hold(&mut self, seconds: f64) {
        self.play(self.tick, seconds);
    }

    /// Holds the picture for as long as it takes to read the words.
    fn say(&mut self, text: &str, style: CaptionStyle) {
        self.texts.caption = Some(self.script.film.add_caption(text, style));
        self.hold(reading_time(text));
    }

    fn begin_chapter(&mut self, title: &str) {
        self.texts.chapter = Some(self.script.film.chapters.len());
        self.script.film.chapters.push(title.to_owned());
    }

    fn open(&mut self, title: &str, about: &str) {
        self.add_setup(&[], self.tick);
        self.begin_chapter(title);
        self.say(title, CaptionStyle::Title);
        self.texts.heading = Some(title.into());
        let about = about.split_whitespace().collect::<Vec<_>>().join(" ");
        for sentence in about.split_inclusive(". ").flat_map(|part| part.split_inclusive('。')) {
            self.say(sentence.trim_end(), CaptionStyle::Plain);
        }
    }

    fn close(&mut self, notice: Option<&str>) {
        self.step = None;
        self.texts = FrameTexts { chapter: self.texts.chapter, ..FrameTexts::default() };
        self.tick = self.last;
        self.add_setup(&[], self.tick);
        self.texts.caption = notice.map(|notice| self.script.film.add_caption(notice, CaptionStyle::Notice));
        self.hold(notice.map_or(CLOSING, |notice| reading_time(notice).max(NOTICE)));
    }

    /// A chapter is an outermost group that has words, or a step that is in no such group.
    fn enter_chapter(&mut self, position: usize) {
        let outline = &self.walkthrough.outline;
        let named = self.walkthrough.with_ancestors(position).filter(|step| outline[*step].text.is_some());
        let named: Vec<_> = named.collect();
        let chapter = named.last().copied().unwrap_or(position);
        self.step = None;
        self.texts = FrameTexts { chapter: self.texts.chapter, ..FrameTexts::default() };
        let is_pass = outline[chapter].parent.is_some_and(|group| is_repeat(&outline[group].kind));
        let follows_pass =
            self.chapter.is_some_and(|last| is_pass && outline[last].parent == outline[chapter].parent);
        let title = outline[chapter].text.as_deref().unwrap_or_default();
        let is_group = chapter != position;
        if self.chapter.replace(chapter) != Some(chapter) && (is_group || !follows_pass) {
            self.begin_chapter(title);
            if is_group && !follows_pass {
                self.add_setup(&[], self.tick);
            }
            if is_group {
                self.say(title, CaptionStyle::Title);
            }
        }
        self.texts.heading = named.get(1).and_then(|group| outline[*group].text.as_deref()).map(Arc::from);
    }

    /// How many steps of the outermost repeat around this one have been shown, and how many its first pass has.
    fn count_in_repeat(&mut self, position: usize) -> Option<(usize, usize)> {
        let walkthrough = self.walkthrough;
        let repeat =
            walkthrough.with_ancestors(position).filter(|step| is_repeat(&walkthrough.outline[*step].kind));
        let repeat = repeat.last()?;
        let shown = self.repeats.entry(repeat).and_modify(|shown| *shown += 1).or_default();
        Some((*shown, walkthrough.leaves(*walkthrough.outline[repeat].children.first()?).len()))
    }

    /// The warnings of the groups that begin with this step, of the step itself, and of the rules.
    fn warnings(&mut self, step: &DoneStep, is_repeated: bool) -> Vec<&'a Warning> {
        let walkthrough = self.walkthrough;
        let around = step.position.into_iter().flat_map(|position| walkthrough.with_ancestors(position));
        let entered: Vec<_> = around.filter(|position| self.entered.insert(*position)).collect();
        let written =
            entered.iter().rev().filter_map(|position| walkthrough.outline[*position].warning.as_ref());
        let all = written.chain(step.rules.iter().map(|rule| &walkthrough.rules[*rule]));
        all.filter(|warning| self.given_warnings.insert(&warning.text) || !is_repeated).collect()
    }

    fn add_step(&mut self, step: &DoneStep, number: usize, end: f64, counter: Option<Arc<str>>) {
        let in_repeat = step.position.and_then(|position| self.count_in_repeat(position));
        let is_repeated = in_repeat.is_some_and(|(shown, first_pass)| shown >= first_pass);
        let brief_time = in_repeat
            .filter(|(shown, first_pass)| *shown >= FULL_STEPS.max(*first_pass))
            .map(|(shown, _)| if shown < LONG_REPEAT { 1.0 } else { 0.3 });
        match step.position {
            Some(position) => self.enter_chapter(position),
            None => self.texts.heading = None,
        }
        let mut clips = clips(&step.operations, [self.tick, end.max(self.tick)], is_repeated);
        if clips.is_empty() {
            let ticks = [(step.tick as f64).max(self.tick); 2];
            clips.push(Clip { work: Vec::new(), ticks, key_tick: ticks[0], seconds: LEAD_IN, is_look: true });
        }
        self.step = clips[0].work.first().map(|work| {
            let from = clips[0].ticks[0] as u64;
            let caption = step.text.clone();
            StoryScene {
                step: number,
                caption,
                agent: work.part,
                target: None,
                named: vec![],
                from,
                until: step.tick,
            }
            .into()
        });
        self.texts.counter = counter;
        self.tick = clips[0].ticks[0];
        self.add_setup(&clips[0].work, clips[0].key_tick);
        for warning in self.warnings(step, is_repeated) {
            let id = if warning.is_minor { "film-caution" } else { "film-warning" };
            self.say(&self.localizer.text(id, &[("text", &warning.text)]), CaptionStyle::Warning);
        }
        self.texts.inset = step.position.and_then(|position| self.walkthrough.outline[position].picture);
        let caption = self.script.film.add_caption(&step.text, CaptionStyle::Plain);
        self.script.film.captions[caption].is_spoken = brief_time.is_none();
        self.texts.caption = Some(caption);
        self.show_clips(&clips, brief_time, reading_time(&step.text));
        if let Some(result) = step.result.as_ref().filter(|_| brief_time.is_none()) {
            self.say(result, CaptionStyle::Result);
        }
    }

    /// Fits a step's clips to its brief time, or else slows and holds them until its words can have been read.
    fn show_clips(&mut self, clips: &[Clip], brief_time: Option<f64>, reading: f64) {
        let motion: f64 = clips.iter().map(|clip| clip.seconds).sum();
        let stretch = match brief_time {
            Some(seconds) => seconds * clips.len() as f64 / motion,
            None => ((reading - LEAD_IN - LEAD_OUT) / motion).clamp(1.0, SLOWEST),
        };
        let spare = (reading - LEAD_IN - LEAD_OUT - motion * stretch).max(0.0);
        if brief_time.is_none() {
            self.hold(LEAD_IN + spare / 2.0);
        }
        let telling = clips.iter().rposition(|clip| !clip.is_look).unwrap_or(0);
        for (position, clip) in clips.iter().enumerate() {
            if position > 0 {
                self.add_setup(&clip.work, clip.key_tick);
            }
            self.tick = clip.ticks[0];
            self.play(clip.ticks[1], clip.seconds * stretch);
            self.script.beats.last_mut().into_iter().for_each(|beat| beat.has_still = position == telling);
        }
        if brief_time.is_none() {
            self.hold(LEAD_OUT + spare / 2.0);
        }
    }
}

fn is_repeat(kind: &StepKind) -> bool {
    matches!(kind, StepKind::Repeat | StepKind::RepeatUntil(_))
}
