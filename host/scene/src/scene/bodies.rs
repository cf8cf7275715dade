//! The bodies at the time that is shown, with the indexes that let an update skip whatever stands still.

use std::collections::{BTreeMap, BTreeSet};

use storm_protocol::{Body, Frame, Pose, ShownGesture, ThingId};

#[derive(Default)]
pub(super) struct Bodies {
    /// By thing.
    all: Vec<Option<Body>>,
    /// By thing: what it carries itself.
    carried: Vec<Vec<ThingId>>,
    acting: BTreeSet<ThingId>,
    held: BTreeSet<ThingId>,
    /// The things that the latest update has changed. Some are listed twice.
    changed: Vec<ThingId>,
    /// The things that are not shown as the later frame has them.
    adjusted: Vec<ThingId>,
}

impl Bodies {
    pub(super) fn new(count: usize) -> Self {
        Self { all: vec![None; count], carried: vec![Vec::new(); count], ..Self::default() }
    }

    pub(super) fn all(&self) -> &[Option<Body>] {
        &self.all
    }

    pub(super) fn get(&self, thing: ThingId) -> Option<&Body> {
        self.all.get(thing.index())?.as_ref()
    }

    pub(super) fn changed(&self) -> &[ThingId] {
        &self.changed
    }

    pub(super) fn acts(&self) -> impl Iterator<Item = &ShownGesture> {
        self.acting.iter().filter_map(|thing| self.get(*thing)).flat_map(|body| &body.acts)
    }

    /// The thing that each hand holds.
    pub(super) fn held_by_hands(&self) -> BTreeMap<ThingId, ThingId> {
        self.held.iter().filter_map(|thing| Some((self.get(*thing)?.carrier?, *thing))).collect()
    }

    /// A thing, its carrier, and so on. A frame may come from a server, so a cycle in it must not hang the viewer.
    pub(super) fn with_carriers(&self, thing: ThingId) -> impl Iterator<Item = ThingId> {
        std::iter::successors(Some(thing), |thing| self.get(*thing)?.carrier).take(self.all.len())
    }

    /// These things and all that moves with them, each once.
    pub(super) fn with_carried(&self, mut open: Vec<ThingId>) -> Vec<ThingId> {
        let mut is_found = vec![false; self.all.len()];
        let mut found = Vec::new();
        while let Some(thing) = open.pop() {
            if is_found.get_mut(thing.index()).is_some_and(|is_found| !std::mem::replace(is_found, true)) {
                found.push(thing);
                open.extend(&self.carried[thing.index()]);
            }
        }
        found
    }

    /// Shows a share of the way between two frames. Only `stale` things may differ from the frames of the last update.
    pub(super) fn blend(
        &mut self,
        [from, to]: [&Frame; 2],
        share: f32,
        stale: impl Iterator<Item = ThingId>,
    ) {
        self.changed.clear();
        let mut stale: Vec<_> = stale.chain(self.adjusted.drain(..)).collect();
        stale.sort();
        stale.dedup();
        stale.retain(|thing| thing.index() < self.all.len());
        for thing in stale {
            let (from, to) = (from.body(thing), to.body(thing));
            let is_blended = share < 1.0 && from != to;
            if is_blended || self.get(thing) != to {
                self.replace(thing, to.map(|to| between(from.filter(|_| is_blended), to, share)));
                self.adjusted.extend(is_blended.then_some(thing));
            }
        }
    }

    fn replace(&mut self, thing: ThingId, body: Option<Body>) {
        let roles = |body: Option<&Body>| {
            body.map_or((None, false, false), |body| (body.carrier, body.is_held, !body.acts.is_empty()))
        };
        let (earlier, now @ (carrier, is_held, is_acting)) = (roles(self.get(thing)), roles(body.as_ref()));
        if earlier != now {
            if let Some(carried) = earlier.0.and_then(|carrier| self.carried.get_mut(carrier.index())) {
                carried.retain(|other| *other != thing);
            }
            if let Some(carried) = carrier.and_then(|carrier| self.carried.get_mut(carrier.index())) {
                carried.push(thing);
            }
            for (things, belongs) in [(&mut self.held, is_held), (&mut self.acting, is_acting)] {
                _ = if belongs { things.insert(thing) } else { things.remove(&thing) };
            }
        }
        self.all[thing.index()] = body;
        self.changed.push(thing);
    }

    /// Moves each of these things, with everything that it carries.
    pub(super) fn shift(&mut self, changes: &BTreeMap<ThingId, Pose>) {
        for thing in self.with_carried(changes.keys().copied().collect()) {
            let all = self.with_carriers(thing).filter_map(|carrier| changes.get(&carrier).copied());
            if let Some((change, body)) =
                all.reduce(|inner, outer| outer * inner).zip(self.all[thing.index()].as_mut())
            {
                body.pose = change * body.pose;
                self.changed.push(thing);
                self.adjusted.push(thing);
            }
        }
    }
}

/// Interpolates a body. Whatever cannot be blended comes from the later frame.
fn between(from: Option<&Body>, to: &Body, share: f32) -> Body {
    let mut body = to.clone();
    if let Some(from) = from.filter(|from| from.carrier == to.carrier) {
        body.pose = from.pose.blend(to.pose, share);
        for (dial, earlier) in body.dials.iter_mut().zip(&from.dials) {
            *dial += (earlier - *dial) * (1.0 - share);
        }
    }
    body
}
