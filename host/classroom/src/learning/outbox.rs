//! The statements that have yet to be delivered. `outbox.jsonl` has each change to that, and only grows.
//!
//! A statement's id says what it is about, so one that has been queued once is never queued again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::store::private;
use crate::{Lrs, lock};

/// The address of the LRS that the server was given. Any other is the id of a cmi5 session.
pub(super) const LRS: &str = "lrs";
const ANY_SESSION: &str = "cmi5";

pub(crate) struct Outbox {
    state: Mutex<State>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
enum Line {
    Address { to: String, endpoint: String, authorization: Option<String> },
    Queued { to: String, statement: Value },
    Delivered { to: String, id: String },
    Rejected { to: String, id: String, why: String },
}

struct State {
    file: File,
    /// What the file lacks, since the disk was full.
    unwritten: Vec<u8>,
    addresses: BTreeMap<String, Address>,
    /// Ids, each with where it has gone.
    seen: BTreeSet<(String, String)>,
    tally: Tally,
}

#[derive(Default)]
struct Address {
    /// None for an LRS that the server has not been given this time.
    lrs: Option<Lrs>,
    queue: VecDeque<Value>,
    has_courier: bool,
    /// A session takes nothing after `terminated`, and its statements are dated in order.
    is_closed: bool,
    last: Timestamp,
    /// Why the last try failed.
    trouble: Option<String>,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Tally {
    waiting: usize,
    delivered: usize,
    rejected: usize,
    /// Why those that wait do so, or else why the last was rejected.
    trouble: Option<String>,
}

pub(super) fn id_of(statement: &Value) -> String {
    statement["id"].as_str().unwrap_or_default().to_owned()
}

/// The sessions of an LMS share one record store.
fn scope(address: &str) -> String {
    if address == LRS { LRS } else { ANY_SESSION }.to_owned()
}

impl State {
    fn follow(&mut self, line: Line) {
        let (Line::Address { to, .. }
        | Line::Queued { to, .. }
        | Line::Delivered { to, .. }
        | Line::Rejected { to, .. }) = &line;
        let address: &mut Address = self.addresses.entry(to.clone()).or_default();
        match line {
            Line::Address { endpoint, authorization, .. } => {
                address.lrs = Some(Lrs { endpoint, authorization })
            }
            Line::Queued { to, statement } => {
                self.seen.insert((scope(&to), id_of(&statement)));
                address.is_closed |= to != LRS && statement["verb"]["display"]["en"] == "terminated";
                address.last =
                    statement["timestamp"].as_str().and_then(|own| own.parse().ok()).unwrap_or(address.last);
                address.queue.push_back(statement);
            }
            Line::Delivered { id, .. } => {
                address.queue.pop_front_if(|own| own["id"] == id);
                self.tally.delivered += 1;
            }
            Line::Rejected { to, id, why } => {
                address.queue.pop_front_if(|own| own["id"] == id);
                // What a session that has lapsed could not tell, the next one can.
                self.seen.remove(&(scope(&to), id.clone()));
                self.seen.insert((to, id));
                (self.tally.rejected, self.tally.trouble) = (self.tally.rejected + 1, Some(why));
            }
        }
    }

    fn add(&mut self, line: Line) {
        self.unwritten.extend(crate::wire::encode(&line).bytes().chain([b'\n']));
        self.follow(line);
    }

    /// Whole lines or nothing. What is lost here is made again from the recordings at the next start.
    fn flush(&mut self) {
        let Ok(length) = self.file.seek(SeekFrom::End(0)) else { return };
        match self.file.write_all(&self.unwritten) {
            Ok(()) => self.unwritten.clear(),
            Err(_) => _ = self.file.set_len(length),
        }
    }
}

impl Outbox {
    pub(crate) fn open(path: &Path, lrs: Option<Lrs>) -> io::Result<Arc<Self>> {
        let (mut file, mut bytes): (File, Vec<u8>) = (private().open(path)?, Vec::new());
        file.read_to_end(&mut bytes)?;
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
        file.set_len(bytes.len() as u64)?;
        let mut state: State = State {
            file,
            unwritten: Vec::new(),
            addresses: BTreeMap::new(),
            seen: BTreeSet::new(),
            tally: Tally::default(),
        };
        bytes
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .for_each(|line| state.follow(line));
        state.addresses.entry(LRS.to_owned()).or_default().lrs = lrs;
        let names: Vec<String> = state.addresses.keys().cloned().collect();
        let outbox: Arc<Self> = Arc::new(Self { state: Mutex::new(state) });
        names.iter().for_each(|name| outbox.queue(name, Vec::new()));
        Ok(outbox)
    }

    pub(super) fn add_address(&self, to: &str, Lrs { endpoint, authorization }: Lrs) -> io::Result<()> {
        let mut state = lock(&self.state);
        state.add(Line::Address { to: to.to_owned(), endpoint, authorization });
        state.flush();
        state.file.sync_data()
    }

    pub(super) fn has_seen(&self, to: &str, id: &str) -> bool {
        lock(&self.state).seen.contains(&(scope(to), id.to_owned()))
    }

    pub(super) fn queue(self: &Arc<Self>, to: &str, statements: Vec<Value>) {
        let mut state = lock(&self.state);
        for mut statement in statements {
            let Some(address) = state.addresses.get(to).filter(|own| !own.is_closed) else { return };
            if [scope(to), to.to_owned()]
                .into_iter()
                .any(|own| state.seen.contains(&(own, id_of(&statement))))
            {
                continue;
            }
            if to != LRS {
                let next: Timestamp =
                    address.last.checked_add(SignedDuration::from_millis(1)).unwrap_or(address.last);
                statement["timestamp"] = format!("{:.3}", storm_recording::now().max(next)).into();
            }
            state.add(Line::Queued { to: to.to_owned(), statement });
        }
        state.flush();
        if let Some(address) =
            state.addresses.get_mut(to).filter(|own| !own.has_courier && !own.queue.is_empty())
            && let Some(lrs) = address.lrs.clone()
        {
            let (outbox, to): (Arc<Self>, String) = (self.clone(), to.to_owned());
            address.has_courier = std::thread::Builder::new()
                .spawn(move || super::courier::deliver(&outbox, &to, &lrs))
                .is_ok();
        }
    }

    /// The oldest. With none left, the courier's work is over.
    pub(super) fn next(&self, to: &str, count: usize) -> Vec<Value> {
        let mut state = lock(&self.state);
        let file: Option<File> = state.file.try_clone().ok();
        let Some(address) = state.addresses.get_mut(to) else { return Vec::new() };
        address.has_courier = !address.queue.is_empty();
        let batch: Vec<Value> = address.queue.iter().take(count).cloned().collect();
        drop(state);
        // What is sent again after a crash must be the same as what was sent before.
        _ = file.map(|file| file.sync_data());
        batch
    }

    /// With a reason, they have been rejected for good.
    pub(super) fn settle(&self, to: &str, batch: &[Value], rejection: Option<&str>) {
        let mut state = lock(&self.state);
        for (to, id) in batch.iter().map(|statement| (to.to_owned(), id_of(statement))) {
            state.add(match rejection {
                Some(why) => Line::Rejected { to, id, why: why.to_owned() },
                None => Line::Delivered { to, id },
            });
        }
        state.flush();
    }

    /// Gives whether that is news.
    pub(super) fn set_trouble(&self, to: &str, trouble: Option<String>) -> bool {
        let mut state = lock(&self.state);
        state
            .addresses
            .get_mut(to)
            .is_some_and(|own| std::mem::replace(&mut own.trouble, trouble.clone()) != trouble)
    }

    pub(crate) fn tally(&self) -> Tally {
        let state = lock(&self.state);
        let trouble: Option<String> =
            state.addresses.values().find_map(|own| own.trouble.clone()).or(state.tally.trouble.clone());
        Tally {
            waiting: state.addresses.values().map(|own| own.queue.len()).sum(),
            trouble,
            ..state.tally.clone()
        }
    }
}
