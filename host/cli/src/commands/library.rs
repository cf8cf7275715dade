//! `storm doc -o`: writes the reference as a page, with a picture of each type.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use serde_json::json;
use storm_authoring::reference::pages;
use storm_authoring::{library, load_without_script};
use storm_film::encode_png;
use storm_pack::{Loader, Scenario, Target};
use storm_render::OffscreenRenderer;
use storm_sandbox::Sandbox;
use storm_scene::Angle;
use storm_session::{Options, Session};

use crate::Failure;
use crate::files::{MEDIA_SIGNATURE, OutputKind};
use crate::loading::loader;
use crate::output::Output;

const PICTURE_SIZE: [u32; 2] = [400, 300];
const DIRECTION: Vec3 = Vec3::new(0.55, 0.6, 0.9);

pub(super) fn write(pack: &Path, file: &Path, output: &Output) -> Result<bool, Failure> {
    OutputKind::Library.check(file)?;
    let (mut loader, target) = (loader()?, Target::find(pack)?);
    let scenario = load_without_script(&mut loader, &target)?;
    let mut pictures = BTreeMap::new();
    draw_types(&mut loader, &target, &scenario, PICTURE_SIZE, |name, png| _ = pictures.insert(name, png))?;
    let page = library::page(&scenario.title, &pages(&scenario), &pictures);
    OutputKind::Library.write(file, page.as_bytes())?;
    let details = json!({ "file": file.to_string_lossy(), "pictures": pictures.len() });
    Ok(output.end(true, details, &format!("Wrote {}, with {} pictures.", file.display(), pictures.len())))
}

/// Gives `keep` each type's full name, and a PNG picture of it.
pub(super) fn draw_types(
    loader: &mut Loader,
    target: &Target,
    library: &Scenario,
    size: [u32; 2],
    mut keep: impl FnMut(String, Vec<u8>),
) -> Result<(), Failure> {
    let options = Options::new(Sandbox::new);
    let version = library::specimens(loader, target, library, &options)?;
    let session = Session::open(version.clone(), options, None, None)?;
    let presenter = version.presenter();
    let mut renderer = OffscreenRenderer::new(presenter.stage.clone(), size, None)?;
    renderer.show(&presenter.frame(session.world()));
    for (id, thing) in presenter.stage.all().filter(|(_, thing)| thing.owner.is_none()) {
        let picture = renderer.picture(Angle::Side(DIRECTION, Some(id)))?;
        keep(thing.label.clone(), encode_png(&picture, MEDIA_SIGNATURE)?);
    }
    Ok(())
}
