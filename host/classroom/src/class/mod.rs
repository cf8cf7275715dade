//! What the whole server shares: the register, the rooms, and the outbox of xAPI statements.

mod admission;
mod assigning;
mod orders;
mod seeds;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub(crate) use orders::Order;
use storm_language::Localizer;
use storm_pack::Loader;
use storm_world::Problem;

use crate::learning::Outbox;
use crate::library::Library;
use crate::register::{Assignment, AttemptRecord, Register};
use crate::room::Room;
use crate::store::Store;
use crate::wire::Refusal;
use crate::{Settings, StartError, lock, roster};

pub(crate) struct Class {
    pub(crate) settings: Settings,
    /// The base URL of every link.
    pub(crate) url: String,
    pub(crate) store: Store,
    pub(crate) library: Library,
    pub(crate) outbox: Arc<Outbox>,
    /// How many recordings the register does not list, as happens when an older register is restored.
    pub(crate) stray_recordings: usize,
    /// The assignment that the command line gives.
    command_line_assignment: Assignment,
    register: Mutex<Arc<Register>>,
    /// Held while the register is changed and saved. It is a separate lock so that readers never wait for the
    /// disk.
    write_lock: Mutex<()>,
    /// One for each attempt, by its id.
    rooms: Mutex<BTreeMap<String, Arc<Room>>>,
}

/// A class that has been read and checked, and has no address yet.
pub(crate) struct PreparedClass {
    pub(crate) settings: Settings,
    pub(crate) register: Register,
    store: Store,
    library: Library,
    command_line_assignment: Assignment,
}

impl From<Refusal> for StartError {
    fn from(refusal: Refusal) -> Self {
        Self::Machine(Problem::new(refusal.message))
    }
}

impl PreparedClass {
    pub(crate) fn read(settings: Settings, loader: Loader) -> Result<Self, StartError> {
        let mut library = Library::open(loader, &settings.scenario, &settings.language)?;
        let served = library.entries[0]
            .assignment(settings.mode, settings.role.as_deref(), &[])
            .map_err(|problem| problem.within("--as"))?;
        let served = Assignment { seed: settings.seed, ..served };
        let store = Store::open(&settings.data)?;
        let mut register = store.read_register()?.map_or_else(Register::fresh, Ok)?;
        register.home_page = settings.home_page.clone().or(register.home_page.take());
        register.assigned_to_all.take_if(|all| {
            all.in_place_of != served || library.find_or_load(&all.assignment.scenario, ".".as_ref()).is_err()
        });
        if let Some(path) = &settings.roster {
            roster::merge(path, &settings, &mut library, &mut register)?;
        }
        // A scenario that no longer loads is reported when a trainee tries to start it.
        for trainee in &register.trainees {
            _ = library.find_or_load(&trainee.assignment.scenario, ".".as_ref());
        }
        Ok(Self { settings, register, store, library, command_line_assignment: served })
    }

    pub(crate) fn open(self, url: String) -> Result<Arc<Class>, StartError> {
        let Self { settings, register, store, library, command_line_assignment: served } = self;
        let stray_recordings =
            store.recordings().iter().filter(|id| register.attempt_record(id).is_none()).count();
        if stray_recordings > 0 {
            tracing::warn!("class.json does not list {stray_recordings} of the recordings in `attempts`");
        }
        store.write_register(&register).map_err(Refusal::storage)?;
        let outbox =
            Outbox::open(&store.path("outbox.jsonl"), settings.lrs.clone()).map_err(Refusal::storage)?;
        let (register, write_lock, rooms) =
            (Mutex::new(Arc::new(register)), Mutex::default(), Mutex::default());
        let class = Arc::new(Class {
            settings,
            url,
            store,
            library,
            outbox,
            stray_recordings,
            command_line_assignment: served,
            register,
            write_lock,
            rooms,
        });
        for record in &class.register().attempts {
            class.room(record).restore(&class);
        }
        Ok(class)
    }
}

impl Class {
    pub(crate) fn register(&self) -> Arc<Register> {
        lock(&self.register).clone()
    }

    /// Changes the register. The change takes effect only once it is on the disk.
    pub(crate) fn change<Made>(
        &self,
        change: impl FnOnce(&mut Register) -> Result<Made, Refusal>,
    ) -> Result<Made, Refusal> {
        let _writing = lock(&self.write_lock);
        let mut register = Register::clone(&self.register());
        let value = change(&mut register)?;
        self.store
            .write_register(&register)
            .map_err(Refusal::storage)
            .inspect_err(|refusal| tracing::error!("{}", refusal.message))?;
        *lock(&self.register) = Arc::new(register);
        Ok(value)
    }

    /// Like `change`, and then notifies the rooms of these trainees and of their teams.
    pub(crate) fn change_and_notify<Made>(
        self: &Arc<Self>,
        trainees: &[String],
        change: impl FnOnce(&mut Register) -> Result<Made, Refusal>,
    ) -> Result<Made, Refusal> {
        let before = self.register();
        let value = self.change(change)?;
        let after = self.register();
        let teams = trainees.iter().filter_map(|id| after.trainee(id).ok()?.assignment.team.as_ref());
        let teams: Vec<&String> = teams.collect();
        let is_touched = |trainee: &&crate::register::Trainee| {
            trainees.contains(&trainee.id)
                || trainee.assignment.team.as_ref().is_some_and(|team| teams.contains(&team))
        };
        for trainee in before.trainees.iter().filter(is_touched) {
            let Some(record) = trainee.attempt.as_ref().and_then(|id| before.attempt_record(id)) else {
                continue;
            };
            let room = self.room(record);
            room.notify_register_changed();
            if after.trainee(&trainee.id).is_ok_and(|updated| updated.attempt != trainee.attempt) {
                self.report_from_disk(record);
            }
        }
        Ok(value)
    }

    pub(crate) fn room(&self, record: &AttemptRecord) -> Arc<Room> {
        lock(&self.rooms)
            .entry(record.id.clone())
            .or_insert_with(|| Arc::new(Room::new(record.clone())))
            .clone()
    }

    /// The room of the trainee's current attempt, and their seat in it.
    pub(crate) fn room_of(&self, register: &Register, trainee: &str) -> Option<(Arc<Room>, usize)> {
        let record = register.attempt_record(register.trainee(trainee).ok()?.attempt.as_ref()?)?;
        Some((self.room(record), record.places.iter().position(|place| place.trainee == trainee)?))
    }

    /// The localizer for the trainer's language.
    pub(crate) fn localizer(&self) -> &Localizer {
        &self.library.entries[0].localizer
    }

    pub(crate) fn link(&self, kind: &str, token: &crate::register::Token) -> String {
        format!("{}/{kind}/{}", self.url, token.as_str())
    }
}
