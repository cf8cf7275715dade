use std::any::{TypeId, type_name};

use crate::bindings::storm::plugin::columns::Messages;
use crate::bindings::storm::plugin::host;
use crate::cells::Writers;
use crate::operations::{
    Detach, End, Establish, Face, Fail, Finish, Notice, OPERATIONS, Place, Remove, Shift, Travel,
};
use crate::{Id, Interface, Message, Vector};

/// The length of a tick, in seconds.
pub const TICK: f64 = 1.0 / 30.0;

/// What one instance can ask and do. Nothing takes effect unless the whole step, and every
/// command that it causes, succeeds.
pub struct Context {
    tick: u64,
    id: Id,
    row: u32,
    reasons: u8,
    pub(crate) sender: Id,
    pub(crate) timer: u32,
    random: Option<u64>,
    sends: &'static [fn() -> TypeId],
    outbox: Vec<(Messages, Writers)>,
    sent: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// None for the ground.
    pub object: Id,
    pub distance: f64,
}

impl Context {
    pub(crate) fn new(tick: u64, sends: &'static [fn() -> TypeId]) -> Self {
        Self {
            tick,
            id: Id::NONE,
            row: 0,
            reasons: 0,
            sender: Id::NONE,
            timer: 0,
            random: None,
            sends,
            outbox: Vec::new(),
            sent: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn begin_row(&mut self, row: u32, id: Id, reasons: u8) {
        (self.row, self.id, self.reasons) = (row, id, reasons);
        (self.sender, self.timer, self.random) = (Id::NONE, 0, None);
    }

    pub(crate) fn into_outbox(self) -> Vec<Messages> {
        self.outbox
            .into_iter()
            .map(|(messages, arguments)| Messages { arguments: arguments.columns, ..messages })
            .collect()
    }

    /// The object that has this capacity, or the relation itself.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The world is set up in tick 0, during which no time passes.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Whether this is the instance's first step.
    pub fn is_new(&self) -> bool {
        self.reasons & 1 != 0
    }

    /// Whether the timer rang for this step.
    pub fn timer_rang(&self) -> bool {
        self.reasons & 2 != 0
    }

    /// For work that takes a fixed time: sets the timer in the first step, and is true when it rings.
    pub fn after(&mut self, seconds: f64) -> bool {
        if self.is_new() {
            self.wake_in(seconds);
        }
        self.timer_rang()
    }

    /// Who sent the message that is being handled.
    pub fn sender(&self) -> Id {
        self.sender
    }

    /// Sets the timer, in place of any earlier setting. It rings once.
    pub fn wake_in(&mut self, seconds: f64) {
        self.timer = ((seconds / TICK - 1e-9).ceil() as u32).max(1);
    }

    pub fn wake_next_tick(&mut self) {
        self.timer = 1;
    }

    /// Sends a command to a participant. Only relations can. One to nobody, as to an empty role, is dropped.
    #[track_caller]
    pub fn send<Sent: Message>(&mut self, target: Id, message: Sent) {
        let mut known = self.sends.iter().copied().chain(OPERATIONS.iter().map(|operation| operation.0));
        let Some(signature) =
            known.position(|id| id() == TypeId::of::<Sent>()).map(|position| position as u32)
        else {
            panic!("{} is not listed in #[storm(sends(...))]", type_name::<Sent>());
        };
        let position: usize =
            self.outbox.iter().position(|(sent, _)| sent.signature == signature).unwrap_or_else(|| {
                let mut arguments: Writers = Writers::default();
                Sent::open(&mut arguments);
                let messages: Messages = Messages {
                    signature,
                    rows: Vec::new(),
                    order: Vec::new(),
                    peers: Vec::new(),
                    arguments: Vec::new(),
                };
                self.outbox.push((messages, arguments));
                self.outbox.len() - 1
            });
        let (messages, arguments) = &mut self.outbox[position];
        messages.rows.push(self.row);
        messages.order.push(self.sent);
        messages.peers.push(target.0);
        message.write(arguments);
        self.sent += 1;
    }

    /// Starts a relation. Roles left as [`Id::NONE`] are filled by the engine. If the engine refuses,
    /// a relation that asked fails with that refusal, and a capacity just goes on.
    #[track_caller]
    pub fn start(&mut self, relation: impl Message) {
        self.send(Id::NONE, relation);
    }

    /// Ends this relation: it has done what it was for.
    pub fn finish(&mut self) {
        self.send(Id::NONE, Finish {});
    }

    /// Ends this relation with the wording of this code as the reason.
    pub fn fail(&mut self, code: &str) {
        self.send(Id::NONE, Fail { code: code.to_owned() });
    }

    /// Lets whoever asked for this relation move on while it lasts.
    pub fn establish(&mut self) {
        self.send(Id::NONE, Establish {});
    }

    /// Puts the wording of this code on the timeline.
    pub fn notice(&mut self, code: &str) {
        self.send(Id::NONE, Notice { code: code.to_owned() });
    }

    /// Ends a sub-relation, or a relation in one of this one's roles.
    pub fn end(&mut self, relation: Id) {
        self.send(relation, End {});
    }

    /// Ends the relation that attaches an object to its carrier.
    pub fn detach(&mut self, object: Id) {
        self.send(object, Detach {});
    }

    /// Takes an object and its parts out of the world for good.
    pub fn remove(&mut self, object: Id) {
        self.send(object, Remove {});
    }

    /// Moves an object that nothing carries.
    pub fn place(&mut self, object: Id, position: Vector) {
        self.send(object, Place { position });
    }

    /// Moves a carried object from where it was attached, and spins it about its own Y axis.
    pub fn shift(&mut self, object: Id, offset: Vector, spin: f64) {
        self.send(object, Shift { offset, spin });
    }

    /// Has the host take a participant around obstacles to within reach of `goal`, or of `place` if
    /// that is none. [`crate::events::Arrived`] or [`crate::events::Blocked`] follows.
    pub fn travel(&mut self, walker: Id, goal: Id, place: Vector, within: f64, speed: f64) {
        self.send(walker, Travel { goal, place, within, speed });
    }

    /// Has the host turn a participant on the spot. [`crate::events::Arrived`] follows once it faces `goal`.
    pub fn face(&mut self, walker: Id, goal: Id) {
        self.send(walker, Face { goal });
    }

    /// The length of the way that [`Context::travel`] would take.
    pub fn path_length(&self, walker: Id, goal: Id, place: Vector, within: f64) -> Option<f64> {
        host::path_length(walker.0, goal.0, place.into(), within)
    }

    /// Nearest first.
    pub fn nearby<Wanted: Interface>(&self, centre: Vector, radius: f64) -> Vec<Id> {
        host::nearby(centre.into(), radius, Wanted::ID).into_iter().map(Id).collect()
    }

    /// What an object would land on: something solid, broader than it or with the interface, or the ground.
    pub fn below<Bearing: Interface>(&self, object: Id) -> Hit {
        hit(host::below(object.0, Bearing::ID))
    }

    /// The first solid thing between two points.
    pub fn cast_ray(&self, start: Vector, end: Vector) -> Option<Hit> {
        host::cast_ray(start.into(), end.into()).map(hit)
    }

    /// A number from 0 up to 1, from this object's own seeded stream.
    pub fn random(&mut self) -> f64 {
        // SplitMix64, so that many draws cost one question to the host.
        let state: &mut u64 = self.random.get_or_insert_with(|| host::chance(self.id.0));
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed: u64 = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed: u64 = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Writes a line to the host's log, under this plugin's name.
    pub fn log(&self, text: &str) {
        host::log(host::Level::Info, text);
    }
}

fn hit(found: host::Hit) -> Hit {
    Hit { object: Id(found.object), distance: found.distance }
}
