//! What a recording's events come to: when each step was done, and what went wrong.

use serde_json::Value;
use storm_protocol::TICKS_PER_SECOND;

use crate::{Entry, Outline, OutlineStep, Standing, Told};

/// What happens for so long after the next action begins still counts as following from a mistake.
const AFTERMATH: u64 = 2 * TICKS_PER_SECOND as u64;
const CONSEQUENCES_AT_MOST: usize = 4;

/// It is built up entry by entry.
#[derive(Default)]
pub struct Attempt {
    pub outline: Outline,
    /// One for each step of the outline.
    pub steps: Vec<StepRun>,
    pub mistakes: Vec<Incident>,
    pub hints: Vec<Incident>,
    /// What the timeline said, less what was undone.
    pub log: Vec<Told>,
    pub samples: Vec<(u64, Vec<Option<f64>>)>,
    pub standing: Option<Standing>,
    pub tick: u64,
    pub millis: u64,
    /// Each change to a step, with its position.
    changes: Vec<(usize, Told)>,
    /// The tick after which nothing more follows from the last mistake, once that is known.
    aftermath: Option<u64>,
    has_action_ended: bool,
}

#[derive(Clone, Default)]
pub struct StepRun {
    /// As it was last told, with its variables bound.
    pub text: Option<String>,
    pub opened: Option<u64>,
    pub done: Option<u64>,
    pub millis: u64,
    pub is_skipped: bool,
}

/// A mistake or a hint.
#[derive(Clone)]
pub struct Incident {
    pub tick: u64,
    pub millis: u64,
    /// For a mistake, what it is charged as.
    pub charge: String,
    pub text: String,
    pub step: Option<usize>,
    /// What was being done.
    pub request: Option<String>,
    pub is_blocked: bool,
    /// The run was wound back to before it.
    pub is_undone: bool,
    pub consequences: Vec<String>,
}

fn text(json: &Value, key: &str) -> Option<String> {
    json[key].as_str().map(str::to_owned)
}

impl Attempt {
    pub fn of(entries: &[Entry]) -> Self {
        let mut attempt: Self = Self::default();
        entries.iter().for_each(|entry| attempt.add(entry));
        attempt
    }

    pub fn add(&mut self, entry: &Entry) {
        match entry {
            Entry::Start(_) => *self = Self::default(),
            Entry::Outline(outline) => {
                let position = |earlier: usize| {
                    outline.steps.iter().position(|own| own.id == self.outline.steps[earlier].id)
                };
                self.changes =
                    self.changes.drain(..).filter_map(|(step, told)| Some((position(step)?, told))).collect();
                self.mistakes
                    .iter_mut()
                    .chain(&mut self.hints)
                    .for_each(|own| own.step = own.step.and_then(position));
                self.outline = outline.clone();
                self.recount();
            }
            Entry::Back { tick } | Entry::Load { tick, .. } => self.go_back(*tick),
            Entry::Event(told) => self.hear(told),
            Entry::Standing(standing) => self.standing = Some(standing.clone()),
            Entry::Sample { tick, values } => self.samples.push((*tick, values.clone())),
            _ => {}
        }
        self.tick = self.tick.max(entry.tick().unwrap_or(0));
    }

    fn go_back(&mut self, tick: u64) {
        self.changes.retain(|(_, told)| told.tick <= tick);
        self.log.retain(|told| told.tick <= tick);
        self.samples.retain(|(own, _)| *own <= tick);
        self.mistakes.iter_mut().for_each(|own| own.is_undone |= own.tick > tick);
        (self.tick, self.aftermath) = (tick, Some(0));
        self.recount();
    }

    fn recount(&mut self) {
        self.steps = vec![StepRun::default(); self.outline.steps.len()];
        self.changes.iter().for_each(|(step, told)| self.steps[*step].change(told));
    }

    fn hear(&mut self, told: &Told) {
        let json: &Value = &told.json;
        let find =
            |id: &Value| self.outline.steps.iter().position(|own| Some(own.id.as_str()) == id.as_str());
        let incident = |json: &Value, key: &str| Incident {
            tick: told.tick,
            millis: told.millis,
            charge: text(json, "charge").unwrap_or_default(),
            text: text(json, key).unwrap_or_default(),
            step: find(&json["step"]),
            request: text(json, "doing"),
            is_blocked: json["blocked"] == true,
            is_undone: false,
            consequences: Vec::new(),
        };
        let (event, is_requested): (&str, bool) =
            (json["event"].as_str().unwrap_or_default(), json["requested"] == true);
        match event {
            "mistake" => {
                let mistake: Incident = incident(json, "reason");
                (self.aftermath, self.has_action_ended) = (mistake.is_blocked.then_some(0), false);
                self.mistakes.push(mistake);
            }
            "done" if json["result"]["level"].is_u64() => self.hints.push(incident(&json["result"], "text")),
            "step" => {
                if let Some(step) = find(&json["step"]) {
                    self.steps[step].change(told);
                    self.changes.push((step, told.clone()));
                }
            }
            "ended" if is_requested => self.has_action_ended = true,
            "began" if is_requested && self.has_action_ended => {
                _ = self.aftermath.get_or_insert(told.tick + AFTERMATH)
            }
            _ => {}
        }
        let follows: bool = matches!(event, "notice" | "fault") || json["state"] == "undone";
        if let (Some(mistake), Some((_, line))) = (self.mistakes.last_mut(), &told.line)
            && follows
            && self.aftermath.is_none_or(|last| told.tick <= last)
            && mistake.consequences.len() < CONSEQUENCES_AT_MOST
        {
            mistake.consequences.push(line.trim().to_owned());
        }
        self.log.extend(told.line.is_some().then(|| told.clone()));
        self.millis = told.millis;
    }

    /// The steps that are not groups.
    pub fn leaves(&self) -> impl Iterator<Item = (usize, &OutlineStep, &StepRun)> {
        let all = self.outline.steps.iter().zip(&self.steps).enumerate();
        all.filter(|(_, (step, _))| !step.is_group).map(|(position, (step, run))| (position, step, run))
    }

    pub fn text_of(&self, step: usize) -> &str {
        self.steps[step].text.as_deref().unwrap_or(&self.outline.steps[step].text)
    }
}

impl StepRun {
    fn change(&mut self, told: &Told) {
        match told.json["state"].as_str().unwrap_or_default() {
            "open" => (self.opened, self.done) = (self.opened.or(Some(told.tick)), None),
            "done" | "restored" => (self.done, self.millis) = (Some(told.tick), told.millis),
            "undone" => self.done = None,
            "skipped" => self.is_skipped = true,
            _ => {}
        }
        self.text = text(&told.json, "text").or(self.text.take());
    }
}
