use storm_sdk::events::Ended;
use storm_sdk::prelude::*;
use storm_sdk::standard::{Ears, Switch};

#[derive(Message)]
#[storm(starts = "deafens")]
struct StartDeafens {
    source: Id,
    ears: Id,
}

/// Keeps all ears nearby busy. It is loud unless its object has a switch that is off.
#[derive(Capacity)]
#[storm(sends(StartDeafens))]
pub(crate) struct Noise {
    /// How far it drowns out speech.
    #[storm(unit = "m", default = "6 m", min = "0", max = "10 km")]
    pub range: f64,
    /// It is sounding now.
    pub loud: bool,
    #[storm(watch)]
    switch: Option<View<Switch>>,
    body: View<Body>,
    /// Which of a crowd's ears come next.
    turn: i32,
}

impl Behavior for Noise {
    fn step(&mut self, cx: &mut Context) {
        // A step may send only so many messages, so a crowd is taken in turns.
        const EARS_PER_STEP: usize = 128;
        self.loud = self.switch.as_ref().is_none_or(|switch| switch.on);
        if !self.loud {
            return;
        }
        let nearby: Vec<Id> = cx.nearby::<Ears>(self.body.position, self.range);
        self.turn = (self.turn + 1) % nearby.len().div_ceil(EARS_PER_STEP).max(1) as i32;
        for ears in nearby.into_iter().skip(self.turn as usize * EARS_PER_STEP).take(EARS_PER_STEP) {
            cx.start(StartDeafens { source: cx.id(), ears });
        }
        cx.wake_next_tick();
    }
}

#[derive(Default, Interface)]
#[storm(id = "noise@1")]
struct Source {}

/// A noise takes over a pair of ears, from a conversation if need be.
#[derive(Relation)]
#[storm(phrase = "the noise of {source} fills {ears.owner}'s ears", handles(Ended))]
pub(crate) struct Deafens {
    source: Role<Source>,
    #[storm(takeover)]
    ears: Role<Ears>,
}

impl Behavior for Deafens {
    fn declare(kind: &mut Declaration) {
        kind.requires("!deafens(_, ears)", "deafened", "{ears.owner} hears only noise already");
        kind.lasts_while(
            "source.loud && distance(source, ears) <= source.range",
            "quiet",
            "{source} is out of earshot",
        );
        kind.wording("deafened", "{ears.owner} can hear nothing over {source}");
        kind.wording("relieved", "{ears.owner} is no longer deafened by {source}");
    }

    fn start(&mut self, cx: &mut Context) {
        cx.notice("deafened");
    }
}

impl Handles<Ended> for Deafens {
    fn handle(&mut self, _: Ended, cx: &mut Context) {
        cx.notice("relieved");
    }
}
