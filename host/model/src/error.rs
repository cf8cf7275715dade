//! The errors of reading a model, and advice on fixing them.

pub(crate) type Result<Value> = std::result::Result<Value, ModelError>;

/// Why a model cannot be read. Each message completes "cannot use the model X: ".
#[derive(Clone, Debug, thiserror::Error)]
pub enum ModelError {
    #[error("it is a STEP file, and a look needs glTF or GLB")]
    Step,
    #[error("it is an IGES file, and Storm reads STEP, glTF and GLB")]
    Iges,
    #[error("it is {0}, and Storm reads glTF and GLB")]
    OtherFormat(&'static str),
    #[error("it is not a glTF or GLB file: {0}")]
    NotGltf(String),
    #[error("it is glTF {0}, and Storm reads glTF 2")]
    Version(String),
    #[error("it needs the extension {0}, which Storm does not have")]
    Extension(String),
    #[error("it names `{0}`, which is not a path from its own folder")]
    Address(String),
    #[error("it needs the file `{0}`")]
    Missing(String),
    #[error("the image `{name}` cannot be read: {cause}")]
    Image { name: String, cause: String },
    #[error("it is corrupt: {0}")]
    Corrupt(String),
    #[error("it has more than {0}")]
    TooLarge(&'static str),
    #[error("its scene has nothing to draw")]
    Empty,
}

impl ModelError {
    pub(crate) fn corrupt(what: impl Into<String>) -> Self {
        Self::Corrupt(what.into())
    }

    pub fn help(&self) -> Option<String> {
        let help = match self {
            Self::Step => "`storm new DIR --from FILE.step` converts it, and puts the GLB in `DIR/models`",
            Self::Iges => "export it as STEP, from your CAD program or from FreeCAD",
            Self::OtherFormat(_) | Self::Version(_) => {
                "convert it: import it in Blender, and export it as glTF 2.0"
            }
            Self::Extension(_) => "export it again without that extension, for example through Blender",
            Self::Address(_) | Self::Missing(_) => "keep a model's files beside it, or export it as one GLB",
            _ => return None,
        };
        Some(help.to_owned())
    }
}

/// Looks up an item that the file refers to by index.
pub(crate) fn item<'a, Item>(items: &'a [Item], index: usize, what: &str) -> Result<&'a Item> {
    let missing = || ModelError::corrupt(format!("it refers to {what} {index}, and has {}", items.len()));
    items.get(index).ok_or_else(missing)
}
