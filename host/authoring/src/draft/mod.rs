//! Drafts a course from a model: the unit's parts and what holds them, a workshop, and a procedure.

mod choices;
mod merge;
mod naming;
mod procedure;
mod record;
mod text;
mod threads;
mod tools;
mod unit;
mod workshop;

use std::collections::BTreeMap;
use std::path::{Component, Path};

use glam::{Affine3A, Vec3};
use itertools::Itertools;
pub use record::{Change, RECORD, Record, Settings};
use storm_assembly::{Assembly, Choices, Designation, Joint, Kind, PARTS_AT_MOST, TooManyParts, Vocabulary};
use storm_files::Location;
use storm_model::FILE_BYTES;
use storm_pack::{Diagnostic, LoadedModel, Loader, ModelFrame};
use storm_session::Options;
use storm_world::Problem;

use choices::Nodes;
use naming::Names;
pub use naming::answers_to;
use threads::Thread;

/// The packs that a drafted course is built from.
pub const IMPORTS: [&str; 3] = ["mechanical", "handling", "workshop"];
/// A goal that names more would pass the limit on an expression's length.
const PARTS_PER_STEP: usize = 100;
const SCRIPT: &str = "demo\nexpect procedure == \"complete\"\n";

/// The model that a course is drafted from.
pub struct Source<'a> {
    pub read: &'a LoadedModel,
    pub frame: ModelFrame,
    /// The name of the frame's unit of length.
    pub unit: &'a str,
    /// The name that the model's file gets in the pack.
    pub file_name: &'a str,
    pub stem: &'a str,
    /// What the author calls the parts of an earlier draft, by their names.
    pub labels: BTreeMap<String, String>,
}

pub struct Draft {
    /// Each file's path in the pack, and its bytes.
    pub files: Vec<(String, Vec<u8>)>,
    pub parts: Vec<DraftedPart>,
    /// The parts that cannot be freed, as scripts or the model name them.
    pub stuck: Vec<String>,
    pub record: Record,
}

pub struct DraftedPart {
    /// As a script says it.
    pub name: String,
    pub label: String,
    pub role: Role,
    pub thread: Option<String>,
    pub drive: Option<&'static str>,
    /// The direction in which a fastener comes out.
    pub axis: Option<[f32; 3]>,
    /// The parts that a fastener holds.
    pub holds: Vec<String>,
    /// In kilograms.
    pub mass: f32,
    /// Its place in the strip-down, from 1.
    pub order: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Fixed,
    Component,
    Fastener,
}

/// What has been found out about the model, from which each file is written.
struct Findings<'a> {
    source: &'a Source<'a>,
    nodes: Nodes<'a>,
    choices: Choices,
    assembly: Assembly,
    names: Names,
    /// For each shape.
    threads: Vec<Option<Thread>>,
    /// For each shape, in kilograms.
    masses: Vec<f32>,
    /// For each part.
    places: Vec<Option<usize>>,
    /// For each part, the nuts that come off it, in order along it.
    nuts: Vec<Vec<usize>>,
    /// The unit's size, and the middle of its base in the model, in metres.
    size: Vec3,
    foot: Vec3,
}

/// `earlier` is the record of the draft that this one revises, whose names it keeps.
pub fn draft(
    source: &Source<'_>,
    settings: Settings,
    earlier: Option<&Record>,
    (loader, options): (&mut Loader, &Options),
) -> Result<Draft, Vec<Diagnostic>> {
    let fail = |problem: Problem| vec![Diagnostic::from(problem)];
    let (model, words) = (&source.read.model, vocabulary().map_err(fail)?);
    let solid = model.order.iter().copied().filter(|node| model.nodes[*node].has_faces()).collect_vec();
    let bounds = source
        .frame
        .bounds(model, &model.rest(), &solid)
        .ok_or_else(|| fail(Problem::new("the model has only lines and points")))?;
    let placement = Affine3A::from_scale(Vec3::splat(1000.0))
        * Affine3A::from_translation(-bounds.base_centre())
        * source.frame.matrix();
    let nodes = Nodes::of(model);
    let choices = nodes.choices(&settings, &words).map_err(fail)?;
    let assembly = Assembly::find(model, placement, &words, &choices).map_err(|TooManyParts(count)| {
        let problem =
            Problem::new(format!("the model has {count} parts, and a course can have {PARTS_AT_MOST}"));
        fail(problem.or_help(
            "export only the unit that is worked on, or make sub-assemblies one part with --whole NAME",
        ))
    })?;
    let (threads, library) = (threads::look_up(&assembly, loader, options)?, threads::load(loader, &[])?);
    let names =
        Names::new((&assembly, &nodes), &threads, source.stem, &library, (earlier, bounds.base_centre()));
    let mass = |shape: usize| {
        let part = assembly.parts.iter().find(|part| part.shape == shape);
        part.map_or(0.0, |part| (part.body.volume * words.density(&part.group.name) / 1e6).max(1e-4))
    };
    let (masses, places) =
        ((0..assembly.shapes.len()).map(mass).collect(), assembly.order.places(assembly.parts.len()));
    let nuts_on = |host: usize| {
        let height = |nut: &usize| assembly.parts[host].axis().dot(assembly.parts[*nut].origin);
        let loose = assembly.nuts_on(host).filter(|nut| places[*nut].is_some());
        loose.sorted_by(|one, other| height(one).total_cmp(&height(other))).collect()
    };
    let nuts = (0..places.len()).map(nuts_on).collect();
    let findings = Findings {
        nuts,
        source,
        nodes,
        choices,
        assembly,
        names,
        threads,
        masses,
        places,
        size: bounds.size(),
        foot: bounds.base_centre(),
    };
    findings.require_designations().map_err(fail)?;
    let renewed = settings.replace.as_ref().map(|name| findings.renewal(name)).transpose();
    let renewed = renewed.map_err(|problem| fail(problem.within("--replace")))?;
    let mut job = renewed
        .unwrap_or_else(|| procedure::Job { steps: findings.assembly.order.steps.clone(), renewed: None });
    job.steps =
        job.steps.iter().flat_map(|step| step.chunks(PARTS_PER_STEP)).map(<[usize]>::to_vec).collect();
    let texts = [
        (format!("types/{}.toml", findings.names.unit), findings.unit_file()),
        ("main.toml".to_owned(), findings.workshop(&job) + &findings.procedure(&job)),
        ("main.script".to_owned(), SCRIPT.to_owned()),
    ];
    let record = Record::new(&findings, settings, &texts);
    let mut files: Vec<_> = texts.map(|(path, text)| (path, text.into_bytes())).into();
    files.extend(model_files(source).map_err(fail)?);
    Ok(Draft {
        files,
        parts: (0..findings.places.len()).map(|part| findings.describe(part)).collect(),
        stuck: findings.stuck(),
        record,
    })
}

fn vocabulary() -> Result<Vocabulary, Problem> {
    let file = Location::built_in("mechanical/import/words.toml");
    let bytes = file.read(FILE_BYTES).map_err(|error| file.unreadable(&error))?;
    toml::from_slice(&bytes).map_err(|error| Problem::new(format!("`{file}` is damaged: {error}")))
}

fn model_files(Source { read, file_name, .. }: &Source<'_>) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let mut files = vec![(format!("models/{file_name}"), read.files.bytes.clone())];
    for (path, bytes) in &read.files.resources {
        if Path::new(path).components().any(|step| step == Component::ParentDir) {
            let problem = Problem::new(format!("the model names `{path}`, which is outside its own folder"));
            return Err(problem.or_help("export it as one GLB"));
        }
        files.push((format!("models/{path}"), bytes.clone()));
    }
    Ok(files)
}

impl Findings<'_> {
    fn is_loose(&self, part: usize) -> bool {
        self.places[part].is_some()
    }

    fn thread(&self, part: usize) -> Option<&Thread> {
        self.threads[self.assembly.parts[part].shape].as_ref()
    }

    /// A part's name, as a script says it.
    fn path(&self, part: usize) -> String {
        format!("{}.{}", self.names.unit, self.names.parts[part])
    }

    fn nuts_on(&self, host: usize) -> &[usize] {
        &self.nuts[host]
    }

    /// Whether a part is a bolt whose own thread takes its one nut.
    fn is_through_bolt(&self, part: usize) -> bool {
        let size = |part: usize| self.thread(part).map(|thread| &thread.size);
        let is_bolt = self.assembly.fastener(part).is_some_and(|fastener| fastener.kind == Kind::Screw);
        let suits = |copy: usize| matches!(*self.nuts_on(copy), [nut] if size(nut) == size(part));
        is_bolt
            && self.is_loose(part)
            && suits(part)
            && self.copies(part).all(|copy| suits(copy) || self.nuts_on(copy).is_empty())
    }

    fn require_designations(&self) -> Result<(), Problem> {
        for (part, shape) in
            self.assembly.parts.iter().map(|part| &self.assembly.shapes[part.shape]).enumerate()
        {
            let Some(kind) = shape.designation.as_ref().and_then(|designation| designation.kind) else {
                continue;
            };
            if shape.fastener.is_none() {
                let lack = if matches!(kind, Kind::Nut | Kind::Washer) { "bore" } else { "shank" };
                let name =
                    choices::write_designation(&Designation { kind: Some(kind), ..Designation::default() });
                let label = &self.names.labels[part];
                return Err(Problem::new(format!(
                    "{label} cannot be a {name}, since it has no round {lack}"
                )));
            }
        }
        Ok(())
    }

    /// What a part has been taken for, with every detail.
    fn designation(&self, part: usize) -> Designation {
        let (kind, thread) = (self.assembly.fastener(part).map(|fastener| fastener.kind), self.thread(part));
        Designation {
            kind,
            thread: thread.map(|thread| thread.size.clone()),
            drive: thread.map(|thread| thread.drive).filter(|_| kind == Some(Kind::Screw)),
            torque: thread.map(|thread| text::rounded(thread.figures.torque, 1) as f32),
        }
    }

    fn renewal(&self, name: &str) -> Result<procedure::Job, Problem> {
        let wanted = naming::plain(name.strip_prefix(&format!("{}.", self.names.unit)).unwrap_or(name));
        let all = || 0..self.places.len();
        let exact = all().find(|part| naming::plain(&self.names.parts[*part]) == wanted);
        let is_like = |part: &usize| {
            answers_to(&self.assembly.parts[*part].group.name, &wanted)
                || answers_to(&self.names.labels[*part], &wanted)
        };
        let part = match (exact, &all().filter(is_like).collect_vec()[..]) {
            (Some(part), _) | (None, &[part]) => part,
            (None, []) => {
                return Err(Problem::unknown("part", name, self.names.parts.iter().map(String::as_str)));
            }
            (None, several) => {
                let names = several.iter().map(|part| &self.names.parts[*part]).join(", ");
                return Err(Problem::new(format!("more than one part is named `{name}`"))
                    .or_help(&format!("name one of {names}")));
            }
        };
        let steps = self.assembly.steps_to_free(part).filter(|_| self.is_loose(part));
        let fixed = || {
            Problem::new(format!("`{name}` is fixed, or cannot be freed"))
                .or_help("--fixed NAME makes another part the base")
        };
        Ok(procedure::Job { steps: steps.ok_or_else(fixed)?, renewed: Some(part) })
    }

    fn describe(&self, part: usize) -> DraftedPart {
        let (found, fastener) = (&self.assembly.parts[part], self.assembly.fastener(part));
        let is_turned = found.joint != Joint::Seated || self.is_through_bolt(part);
        DraftedPart {
            name: self.path(part),
            label: self.names.labels[part].clone(),
            role: match (self.is_loose(part), fastener) {
                (false, _) => Role::Fixed,
                (true, None) => Role::Component,
                (true, Some(_)) => Role::Fastener,
            },
            thread: self.thread(part).map(|thread| thread.size.clone()),
            drive: self.thread(part).filter(|_| is_turned).map(Thread::drive_name),
            axis: fastener.map(|_| found.axis().to_array()),
            holds: fastener
                .iter()
                .flat_map(|_| self.assembly.held_by(part))
                .map(|held| self.path(held))
                .collect(),
            mass: self.masses[found.shape],
            order: self.places[part],
        }
    }

    fn stuck(&self) -> Vec<String> {
        let captives = (0..self.places.len()).flat_map(|part| {
            let captives = self.assembly.parts[part].group.captives.iter();
            captives.map(move |name| {
                format!("{} in {}", if name.is_empty() { "a part" } else { name }, self.path(part))
            })
        });
        self.assembly.order.stuck.iter().map(|part| self.path(*part)).chain(captives).collect()
    }
}
