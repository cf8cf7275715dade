//! Lays the places out from their connections, and writes the scenario.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, chain};
use toml::{Table, Value};

use crate::Stager;
use crate::choreographer::{Choreographer, OFFSTAGE, quoted, stage_name, surface_part};
use crate::grid::{self, Cell, Neighbours};
use crate::lexicon::Role;
use crate::locations::Locations;
use crate::signs::{SIGN, Signs};

/// The distance between the centres of two neighbouring places, in metres.
const SPACING: f64 = 14.0;
/// The same for the cells of a grid, whose floors nearly touch.
const GRID_SPACING: f64 = 10.6;
const FLOORS: [&str; 8] =
    ["#c9b48a", "#a9bb8c", "#b9a3a0", "#9db4bd", "#cdbf7e", "#b0a6c4", "#c4a07c", "#93b3a4"];

/// Pairs of places that the start relates, or that the story goes between.
fn connections<'a>(stager: &'a Stager<'_>) -> BTreeSet<[&'a str; 2]> {
    let place = |name: &str| {
        let (place, role) = stager.roles.get_key_value(name)?;
        (*role == Role::Place).then_some(place.as_str())
    };
    let pair = |one: &str, other: &str| {
        Some([place(one.min(other))?, place(one.max(other))?]).filter(|[one, other]| one != other)
    };
    let mut by_predicate: BTreeMap<&str, BTreeSet<[&str; 2]>> = BTreeMap::new();
    for atom in &stager.checked.start {
        let ends = atom[1..].iter().filter_map(|name| place(name)).collect_tuple();
        by_predicate.entry(&atom[0]).or_default().extend(ends.and_then(|(one, other)| pair(one, other)));
    }
    // A predicate that relates nearly every place to every other, as `above` does, does not describe roads.
    let places = stager.places().count();
    let mut all: BTreeSet<[&str; 2]> =
        by_predicate.into_values().filter(|pairs| pairs.len() <= 3 * places).flatten().collect();
    let mut locations = Locations::initial(stager);
    let is_mapped = !all.is_empty();
    for checked_step in stager.checked.steps.iter().filter(|_| !is_mapped) {
        let holder = |thing: &String| locations.holder(stager, thing).map(str::to_owned);
        let before = checked_step.arguments.iter().map(holder).collect_vec();
        locations.apply_step(stager, checked_step);
        let moves = checked_step.arguments.iter().zip(before);
        all.extend(moves.filter_map(|(thing, from)| pair(&from?, locations.holder(stager, thing)?)));
    }
    all
}

pub(crate) fn neighbours<'a>(links: &BTreeSet<[&'a str; 2]>) -> Neighbours<'a> {
    let mut neighbours = Neighbours::new();
    for [one, other] in links.iter().flat_map(|[one, other]| [[*one, *other], [*other, *one]]) {
        neighbours.entry(one).or_default().push(other);
    }
    neighbours
}

/// Each place in turn takes the free cell that is nearest to its neighbours. The best connected go first.
fn lay_out<'a>(places: &[&'a str], neighbours: &Neighbours<'a>) -> BTreeMap<&'a str, Cell> {
    let mut cells = BTreeMap::new();
    let mut free: BTreeSet<Cell> = [(0, 0)].into();
    let mut taken = BTreeSet::new();
    loop {
        let around = |place: &str| neighbours.get(place).into_iter().flatten();
        let open = places.iter().rev().filter(|place| !cells.contains_key(**place));
        let is_attached = |place: &str| around(place).any(|neighbour| cells.contains_key(neighbour));
        let Some(place) = open.max_by_key(|place| (is_attached(place), around(place).count())) else {
            return cells;
        };
        let cost = |(x, z): &Cell| {
            let apart = |(other_x, other_z): &Cell| (x - other_x).pow(2) + (z - other_z).pow(2);
            let pull: i32 = around(place).filter_map(|neighbour| cells.get(neighbour)).map(apart).sum();
            20 * pull + x * x + 2 * z * z
        };
        let (x, z) = free.iter().copied().min_by_key(cost).unwrap_or_default();
        cells.insert(place, (x, z));
        taken.insert((x, z));
        free.extend((-1..=1).flat_map(|across| (-1..=1).map(move |along| (x + across, z + along))));
        free.retain(|cell| !taken.contains(cell));
    }
}

pub(crate) fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Table(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

fn at([x, z]: [f64; 2], height: f64) -> Value {
    vec![x, height, z].into()
}

/// The look of a flat box.
fn slab(size: [f64; 3], color: &str) -> Value {
    table([("shape", "box".into()), ("size", size.to_vec().into()), ("color", color.into())])
}

fn road([from, to]: [[f64; 2]; 2]) -> Value {
    let across = to[0] - from[0];
    let along = to[1] - from[1];
    let look = slab([2.2, 0.006, (across * across + along * along).sqrt()], "#a39274");
    let turn = libm::atan2(across, along).to_degrees();
    let middle = [from[0].midpoint(to[0]), from[1].midpoint(to[1])];
    table([("at", at(middle, 0.0)), ("turn", turn.into()), ("look", look)])
}

/// The position and heading of the next person to start in a place. They fill a ring at the front, and then
/// smaller rings.
fn starting_pose([x, z]: [f64; 2], count: usize) -> ([f64; 2], f64) {
    const SPOTS: [[f64; 2]; 10] = [
        [-1.6, 0.0],
        [1.6, 0.0],
        [-3.2, 2.0],
        [3.2, 2.0],
        [0.0, 3.2],
        [-3.4, -1.4],
        [3.4, -1.4],
        [-1.6, 3.8],
        [1.6, 3.8],
        [0.0, 1.2],
    ];
    let [across, along] = SPOTS[count % SPOTS.len()];
    let round = (count / SPOTS.len() % 5) as f64;
    let spot = [x + across * (1.0 - 0.17 * round), z + along - 0.6 * round];
    (spot, libm::atan2(-across, 1.5 - along).to_degrees())
}

/// The position of a place's next machine or stand. They fill rows from the front if nobody walks about,
/// and otherwise line the sides.
fn fixture_spot([x, z]: [f64; 2], count: usize, has_walkers: bool) -> [f64; 2] {
    let side = if count.is_multiple_of(2) { -1.0 } else { 1.0 };
    let (row, column) = ((count / 6) as f64, (count % 6 / 2) as f64);
    if has_walkers {
        [x + side * (4.6 - 1.2 * (column % 2.0) + 1.6 * row), z - 3.4 + 1.3 * column]
    } else {
        [x - 4.0 + 1.6 * (count % 6) as f64, z + 3.6 - 1.8 * row - if row > 2.0 { 4.0 } else { 0.0 }]
    }
}

pub(crate) fn build(stager: &Stager<'_>, choreographer: &Choreographer<'_>, signs: &Signs) -> String {
    let places = stager.places().collect_vec();
    let links = connections(stager);
    let neighbours = neighbours(&links);
    let (cells, spacing) = grid::lay_out(&places, &neighbours)
        .map_or_else(|| (lay_out(&places, &neighbours), SPACING), |cells| (cells, GRID_SPACING));
    let centre = |place: &str| [f64::from(cells[place].0) * spacing, f64::from(cells[place].1) * spacing];
    let reach =
        cells.values().map(|(x, z)| f64::from(x.abs().max(z.abs())) * spacing).fold(0.0, f64::max) + SPACING;
    let offstage: [f64; 2] = [0.0, -reach - 900.0];
    let vocabulary = stager.vocabulary;
    let facts = &vocabulary.facts;
    let qualified = |name: &str| Value::from(vocabulary.qualified(name));
    let kind = |object: &str| qualified(&stager.mapping.objects[object]);
    let label = |object: &str| Value::from(stager.task.original_spelling(object));
    let sign = |object: &str| Some((SIGN, signs.part(stager, object)?));
    let mut objects = Table::default();
    let mut start = Vec::new();
    let size = vec![60.0, 0.0, 60.0].into();
    let wings = table([("at", at(offstage, 0.0)), ("size", size), ("look", Value::Array(Vec::new()))]);
    objects.insert(OFFSTAGE.to_owned(), wings);
    objects.insert("(ground)".to_owned(), table([("is", qualified(&vocabulary.types.ground))]));
    for (number, [one, other]) in links.iter().enumerate() {
        objects.insert(format!("(road {number})"), road([centre(one), centre(other)]));
    }
    for (place, color) in places.iter().zip(FLOORS.iter().cycle()) {
        let floor = ("floor", table([("look", slab([10.0, 0.02, 10.0], color))]));
        let parts = table(chain([floor], sign(place)));
        let object =
            [("is", kind(place)), ("label", label(place)), ("at", at(centre(place), 0.0)), ("parts", parts)];
        objects.insert(stage_name(place), table(object));
    }
    let mut crowds: BTreeMap<&str, usize> = BTreeMap::new();
    let mut in_hand = BTreeSet::new();
    let moved = stager.moved_things();
    let bases = stager.bases();
    let mut fixtures: BTreeMap<&str, usize> = BTreeMap::new();
    let mut things = stager.roles.iter().filter(|(_, role)| **role != Role::Place).collect_vec();
    if stager.is_plain {
        // Things that are first used together stand together.
        let used = || stager.checked.steps.iter().flat_map(|step| &step.arguments);
        things.sort_by_cached_key(|(thing, _)| used().position(|name| name == *thing).unwrap_or(usize::MAX));
    }
    for (thing, role) in things {
        let mut object = vec![("is", kind(thing)), ("label", label(thing))];
        object.extend(sign(thing).map(|sign| ("parts", table([sign]))));
        let name = quoted(thing);
        let holder = choreographer.initial_holders.get(thing).map(String::as_str);
        let place = holder.filter(|holder| stager.is(holder, Role::Place));
        let count = crowds.entry(place.filter(|_| role.moves()).unwrap_or(OFFSTAGE)).or_default();
        let (spot, turn) =
            starting_pose(place.map_or(offstage, centre), std::mem::replace(count, *count + 1));
        // The foot of a stack needs room for it, and a sign needs room to be read.
        let needs_room = stager.is_plain || sign(thing).is_some() || bases.contains(thing);
        let is_fixture =
            *role == Role::Machine || (*role == Role::Prop && !moved.contains(thing) && needs_room);
        match holder.map(|holder| (holder, stager.role(holder))) {
            Some((place, Some(Role::Place))) if is_fixture => {
                let count = fixtures.entry(place).or_default();
                let spot = at(
                    fixture_spot(centre(place), std::mem::replace(count, *count + 1), !stager.is_plain),
                    0.0,
                );
                if *role == Role::Machine {
                    object.push(("at", spot));
                } else {
                    let stand = format!("(stand of {})", stage_name(thing));
                    objects.insert(
                        stand.clone(),
                        table([("is", qualified(&vocabulary.types.stand)), ("at", spot)]),
                    );
                    object.push(("on", stand.into()));
                }
            }
            Some((holder, Some(Role::Person))) => {
                let fact = if in_hand.insert(holder) { &facts.in_hand } else { &facts.stowed };
                start.push(fact.about(&name, &quoted(holder)));
            }
            Some((holder, _)) if *role == Role::Prop => {
                object.push(("on", (stage_name(holder) + &surface_part(stager, holder)).into()))
            }
            Some((holder, _)) if place.is_none() => start.push(facts.aboard.about(&name, &quoted(holder))),
            _ => object.extend([("at", at(spot, 0.0)), ("turn", turn.into())]),
        }
        objects.insert(stage_name(thing), table(object));
    }
    for (place, name) in &choreographer.porters {
        let [x, z] = centre(place);
        let porter = qualified(&vocabulary.types.porter);
        let object = [("is", porter), ("label", "porter".into()), ("at", at([x - 2.2, z - 2.2], 0.0))];
        objects.insert(name.clone(), table(object));
    }
    let camera =
        table([("at", vec![0.0, 0.9 * reach, 1.6 * reach].into()), ("target", vec![0.0, 0.0, 0.0].into())]);
    let scenario = table([
        ("title", stager.task.name.as_str().into()),
        ("imports", vec![vocabulary.pack.as_str()].into()),
        ("quiet", true.into()),
        ("start", start.into()),
        ("objects", objects.into()),
        ("cameras", table([("overview", camera)])),
    ]);
    toml::to_string(&scenario).unwrap_or_default()
}
