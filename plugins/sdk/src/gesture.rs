use crate::bindings::storm::plugin::declarations as wit;

/// What a figure is seen to do. It never changes a run. Each option is an expression over the roles.
pub struct Gesture(pub(crate) wit::Gesture);

impl Gesture {
    /// One of the host's, such as `strike` or `turn`, or one that a model has a clip for.
    pub fn new(name: &str) -> Self {
        Self(wit::Gesture {
            name: name.to_owned(),
            by: None,
            at: None,
            using: None,
            when: None,
            beat: None,
            extras: Vec::new(),
        })
    }

    /// Who makes it, or something that they carry. Without this: the actor, or else `self`.
    pub fn by(self, object: &str) -> Self {
        Self(wit::Gesture { by: Some(object.to_owned()), ..self.0 })
    }

    /// What it is aimed at. Without this: what the verb reaches for.
    pub fn at(self, object: &str) -> Self {
        Self(wit::Gesture { at: Some(object.to_owned()), ..self.0 })
    }

    /// The hand, or the held thing. Without this: the first role that is one.
    pub fn using(self, object: &str) -> Self {
        Self(wit::Gesture { using: Some(object.to_owned()), ..self.0 })
    }

    pub fn when(self, condition: &str) -> Self {
        Self(wit::Gesture { when: Some(condition.to_owned()), ..self.0 })
    }

    /// The time of one stroke.
    pub fn beat(self, time: &str) -> Self {
        Self(wit::Gesture { beat: Some(time.to_owned()), ..self.0 })
    }
}
