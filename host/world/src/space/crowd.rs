//! The people of one tick, and who is near whom.

use glam::{DVec2, Vec3Swizzles};
use itertools::{EitherOrBoth, Itertools};

use super::Journey;
use super::avoidance::Person;
use super::buckets::{Buckets, cell};
use crate::{ObjectId, World};

/// How far around it a walker looks, in metres.
const SIGHT: f64 = 2.0;
const NEIGHBOURS_AT_MOST: usize = 8;

/// A spatial index of the people in one tick.
pub(crate) struct Crowd {
    /// In order of id.
    people: Vec<Person>,
    /// Each person's spot, with their position in `people`.
    buckets: Buckets<(DVec2, usize)>,
}

/// A walk in progress. The walker is `None` if something carries it.
pub(crate) type Walk<'a> = (ObjectId, Option<Person>, &'a Journey);

/// The result of a search for neighbours. It keeps its memory for the next search.
#[derive(Default)]
pub(crate) struct Neighbours {
    candidates: Vec<usize>,
    found: Vec<Person>,
}

impl Crowd {
    /// Also returns all the walks, in order of id.
    pub(crate) fn of<'a>(world: &'a World) -> (Self, Vec<Walk<'a>>) {
        let (space, content) = (&world.state.space, &world.content);
        let mut people = Vec::with_capacity(content.people.len());
        let mut walks = Vec::with_capacity(content.people.len());
        let person = |object: ObjectId, radius: f64, journey: Option<&'a Journey>| {
            let body = space.body(object).filter(|body| body.carrier.is_none())?;
            let gait = journey.and_then(|journey| journey.gait(body.frame.position.xz()));
            Some(Person { object, position: body.frame.position, radius, gait })
        };
        for entry in
            content.people.iter().merge_join_by(space.journeys.iter(), |one, other| one.0.cmp(&other.0))
        {
            match entry {
                EitherOrBoth::Left((object, radius)) => people.extend(person(*object, *radius, None)),
                EitherOrBoth::Both((object, radius), (_, journey)) => {
                    let walker = person(*object, *radius, Some(journey));
                    people.extend(walker);
                    walks.push((*object, walker, journey));
                }
                EitherOrBoth::Right((object, journey)) => {
                    let radius = content.spec(object).map_or(0.0, |spec| spec.archetype.radius());
                    walks.push((object, person(object, radius, Some(journey)), journey));
                }
            }
        }
        let spots = people.iter().map(|person| person.position.xz()).enumerate();
        let placed = spots.map(|(position, spot)| (cell(spot), (spot, position))).collect_vec();
        (Self { buckets: Buckets::new(&placed), people }, walks)
    }

    /// The people near `walker`, nearest first.
    pub(crate) fn neighbours<'b>(&self, walker: &Person, buffer: &'b mut Neighbours) -> &'b [Person] {
        let Neighbours { candidates, found } = buffer;
        let centre = walker.position.xz();
        let mut count = 0;
        self.buckets.visit(centre, SIGHT, |entries| {
            if candidates.len() < count + entries.len() {
                candidates.resize(count + entries.len(), 0);
            }
            // Every entry is written and only some are counted, since a branch here is often mispredicted.
            for (spot, position) in entries {
                candidates[count] = *position;
                count += usize::from(spot.distance_squared(centre) < SIGHT * SIGHT);
            }
        });
        let apart = |other: &Person| other.position.distance_squared(walker.position);
        let near = candidates[..count].iter().map(|position| &self.people[*position]);
        found.clear();
        found.extend(near.filter(|other| apart(other) < SIGHT * SIGHT && other.object != walker.object));
        found.sort_unstable_by_key(|other| (apart(other).to_bits(), other.object));
        found.truncate(NEIGHBOURS_AT_MOST);
        found
    }
}
