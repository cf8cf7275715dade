//! A humanoid is a relation over whichever of its parts are resources, so its make-up is content.

use storm_sdk::prelude::*;
use storm_sdk::standard::{Humanoid, Resource};

/// Passes each request to a resource that can serve it.
#[derive(Relation)]
#[storm(name = "humanoid", phrase = "{self} has {resources}")]
struct Person {
    #[storm(parts_of = "self")]
    resources: Vec<Role<Resource>>,
    #[storm(implements)]
    humanoid: Humanoid,
}

impl Behavior for Person {
    fn declare(kind: &mut Declaration) {
        kind.humanoid();
    }
}

storm_sdk::plugin! { interfaces: [Humanoid, Resource], kinds: [Person, Plain<Resource>] }
