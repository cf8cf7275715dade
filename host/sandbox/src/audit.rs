//! Checks that a plugin is a pure function of each row. It intercepts the calls of real runs, and repeats
//! them on fresh instances, with rows alone and in different batches.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use storm_world::declarations::Kind;
use storm_world::limits::BATCH_ROWS;
use storm_world::plugin::{Call, Plugin, StepOutput, Trap};
use storm_world::{Plugins, RowOutput};
use tracing::subscriber::{NoSubscriber, with_default};

use crate::guest::Guest;
use crate::{Sandbox, Usage};

/// This many calls of each kind are examined, and after that one in every `STRIDE`.
const FIRST_CALLS: u64 = 200;
const STRIDE: u64 = 17;
const ROWS_TRIED_ALONE: usize = 4;
/// Caps the batch that is timed, since a relation that spans a network is never stepped in a full batch.
const CELLS_AT_MOST: usize = 200_000;
const TIMINGS: usize = 5;

/// The audit's results for one capacity or relation.
#[derive(Clone, Default)]
pub struct Findings {
    pub calls: u64,
    pub examined: u64,
    /// The first way in which a fresh instance differed from a used one.
    pub hidden_state: Option<String>,
    /// The first way in which a row's result depended on its batch.
    pub crosstalk: Option<String>,
    /// The call that used the most fuel per row, with that amount.
    costliest: Option<(u64, Call)>,
}

/// The cost of the costliest step that was seen, repeated to fill a batch.
pub struct Cost {
    pub rows: usize,
    pub usage: Usage,
    pub time: Duration,
}

/// An audit of one plugin. Clones share their findings.
#[derive(Clone)]
pub struct Audit {
    plugin: Arc<Plugin>,
    /// By the kind's position in the description.
    findings: Arc<Mutex<BTreeMap<u32, Findings>>>,
}

struct AuditedSandbox {
    sandbox: Sandbox,
    plugins: Vec<Arc<Plugin>>,
    audit: Audit,
}

/// A call's result, row by row.
type Answer<Row> = Result<Vec<Row>, Trap>;

/// Also compares the debug forms, since a NaN is not equal to itself but always prints the same.
fn differ<Row: PartialEq + Debug>(one: &Row, other: &Row) -> bool {
    one != other && format!("{one:?}") != format!("{other:?}")
}

/// One row's result of `step` or of `check`, which the audit can recompute and compare.
trait AuditedRow: PartialEq + Debug + Sized {
    fn compute(guest: &mut Guest, call: Call) -> Answer<Self>;
    fn difference(&self, other: &Self, kind: &Kind) -> String;
}

impl AuditedRow for RowOutput {
    fn compute(guest: &mut Guest, call: Call) -> Answer<Self> {
        by_row(guest.step(call.clone()), &call)
    }

    fn difference(&self, other: &Self, kind: &Kind) -> String {
        let mut fields = kind.fields.iter().zip(self.fields.iter().zip(&other.fields));
        match fields.find(|(_, (one, other))| differ(one, other)) {
            Some((field, _)) => format!("`{}` differs", field.name),
            None if self.timer != other.timer => "its timer differs".to_owned(),
            None => "its messages differ".to_owned(),
        }
    }
}

impl AuditedRow for u32 {
    fn compute(guest: &mut Guest, call: Call) -> Answer<Self> {
        guest.check(call)
    }

    fn difference(&self, _: &Self, _: &Kind) -> String {
        "the answer of `check` differs".to_owned()
    }
}

fn by_row(output: Result<StepOutput, Trap>, call: &Call) -> Answer<RowOutput> {
    output?.rows(&call.batch).ok_or_else(|| Trap("it returned malformed columns".to_owned()))
}

fn of_rows(call: &Call, rows: &[usize]) -> Option<Call> {
    Some(Call { batch: call.batch.select(rows)?, ..call.clone() })
}

impl Audit {
    pub fn of(plugin: Arc<Plugin>) -> Self {
        Self { plugin, findings: Arc::default() }
    }

    /// Makes a sandbox that runs the plugins as usual, and audits the calls to this one.
    pub fn sandbox(&self, plugins: &[Arc<Plugin>]) -> impl Plugins + use<> {
        AuditedSandbox { sandbox: Sandbox::new(plugins), plugins: plugins.to_vec(), audit: self.clone() }
    }

    pub fn findings(&self, entry: u32) -> Findings {
        self.lock().get(&entry).cloned().unwrap_or_default()
    }

    /// Measures a kind's cost. Returns `None` if the kind has never stepped.
    #[expect(clippy::disallowed_methods, reason = "the time is only reported")]
    pub fn cost(&self, entry: u32) -> Option<Result<Cost, Trap>> {
        let (_, call) = self.findings(entry).costliest?;
        let original_rows = call.batch.objects.len();
        let rows =
            (CELLS_AT_MOST * original_rows / call.batch.cell_count().max(1)).clamp(original_rows, BATCH_ROWS);
        let full = of_rows(&call, &(0..original_rows).cycle().take(rows).collect::<Vec<usize>>())?;
        let mut guest = Guest::new(self.plugin.clone());
        let time = |_| {
            let call = full.clone();
            let started = Instant::now();
            guest.step(call).map(|_| started.elapsed())
        };
        let times: Result<Vec<Duration>, Trap> =
            with_default(NoSubscriber::new(), || (0..TIMINGS).map(time).collect());
        let least = times.map(|times| times.into_iter().min().unwrap_or_default());
        Some(least.map(|time| Cost { rows, usage: guest.usage, time }))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<u32, Findings>> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A call that traps is not examined, since the run reports that itself.
    fn examine<Row: AuditedRow>(&self, call: &Call, used: Answer<Row>) {
        let mut all = self.lock();
        let findings = all.entry(call.entry).or_default();
        findings.calls += 1;
        let is_due = findings.calls <= FIRST_CALLS || findings.calls.is_multiple_of(STRIDE);
        let Some(used) = used.ok().filter(|_| is_due) else { return };
        findings.examined += 1;
        let kind = &self.plugin.description.kinds[call.entry as usize];
        // Logging is off, since the original call has already been logged.
        let ask = |call: Call| {
            with_default(NoSubscriber::new(), || Row::compute(&mut Guest::new(self.plugin.clone()), call))
        };
        let compare = |expected: &[Row], rows: &[usize], answer: &Answer<Row>| {
            let how = match answer {
                Err(trap) => trap.to_string(),
                Ok(answer) => rows
                    .iter()
                    .zip(answer)
                    .find(|(row, actual)| differ(&expected.get(**row), &Some(*actual)))
                    .and_then(|(row, actual)| Some(expected.get(*row)?.difference(actual, kind)))?,
            };
            Some(format!("at tick {}, {how}", call.batch.tick))
        };
        let rows: Vec<usize> = (0..call.batch.objects.len()).collect();
        let fresh = ask(call.clone());
        findings.hidden_state = findings.hidden_state.take().or_else(|| compare(&used, &rows, &fresh));
        let Ok(fresh) = fresh else { return };
        let mirrored: Vec<usize> = rows.iter().rev().chain(&rows).copied().take(BATCH_ROWS).collect();
        let stride = rows.len().div_ceil(ROWS_TRIED_ALONE).max(1);
        let alone = rows.iter().rev().step_by(stride).filter(|_| rows.len() > 1).map(|row| vec![*row]);
        let differs = |rows: Vec<usize>| compare(&fresh, &rows, &ask(of_rows(call, &rows)?));
        findings.crosstalk = findings.crosstalk.take().or_else(|| alone.chain([mirrored]).find_map(differs));
    }
}

impl AuditedSandbox {
    fn is_audited(&self, call: &Call) -> bool {
        self.plugins[call.plugin].hash == self.audit.plugin.hash
    }
}

impl Plugins for AuditedSandbox {
    fn step(&mut self, call: Call) -> Result<StepOutput, Trap> {
        let output = self.sandbox.step(call.clone());
        if self.is_audited(&call) {
            self.audit.examine(&call, by_row(output.clone(), &call));
            let fuel = self.sandbox.stepping[call.plugin].usage.fuel / call.batch.objects.len().max(1) as u64;
            let mut all = self.audit.lock();
            let costliest = &mut all.entry(call.entry).or_default().costliest;
            if output.is_ok() && costliest.as_ref().is_none_or(|(most, _)| fuel > *most) {
                *costliest = Some((fuel, call));
            }
        }
        output
    }

    fn check(&mut self, call: Call) -> Result<Vec<u32>, Trap> {
        let answers = self.sandbox.check(call.clone());
        if self.is_audited(&call) {
            self.audit.examine(&call, answers.clone());
        }
        answers
    }

    fn fresh(&self) -> Box<dyn Plugins> {
        Box::new(self.audit.sandbox(&self.plugins))
    }
}
