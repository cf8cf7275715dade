//! Camera and quality options, and graphics errors, for the commands that draw.

use storm_protocol::Stage;
use storm_render::{GraphicsError, Quality};
use storm_scene::Angle;
use storm_world::Problem;

use crate::Failure;
use crate::arguments::Picture;

impl From<GraphicsError> for Failure {
    fn from(error: GraphicsError) -> Self {
        // A driver that has too little address space to load is reported as missing, so mention any limit.
        let limit = crate::memory::described_limit().filter(|_| !matches!(error, GraphicsError::Display));
        Self::Machine(match limit {
            Some(limit) => Problem::new(format!("Storm cannot draw, perhaps because {limit}: {error}"))
                .or_help(&format!("raise that limit, as with `ulimit -v unlimited`, or {}", error.help())),
            None => Problem::new(error.to_string()).or_help(error.help()),
        })
    }
}

impl Picture {
    pub(crate) fn angle(&self, stage: &Stage) -> Result<Angle, Problem> {
        let Some(text) = &self.camera else { return Ok(Angle::Opening) };
        Angle::parse(text, stage).map_err(|error| {
            if text.contains(',') {
                let help = "give the eye and then a target somewhere else, such as `2,1.5,3:0,1,0`";
                return Problem::new(format!("--camera: `{text}` is not two points")).or_help(help);
            }
            let problem = Problem::unknown(error.what, &error.name, &error.known);
            problem.or_help("`--help` lists the cameras").within("--camera")
        })
    }

    pub(crate) fn quality(&self) -> Option<Quality> {
        quality(self.quality.as_deref())
    }
}

pub(super) fn quality(name: Option<&str>) -> Option<Quality> {
    name.map(|name| if name == "low" { Quality::Low } else { Quality::High })
}
