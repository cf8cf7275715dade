//! Changes a TOML file, and leaves the rest of it as it was written.

use storm_files::Location;
use storm_pack::limits::TEXT_FILE_BYTES;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};

/// A TOML file, with the details needed to write it back in the same encoding and line endings.
pub struct TomlFile {
    pub document: DocumentMut,
    /// The file's byte-order mark, which may be empty.
    byte_order_mark: Vec<u8>,
    has_crlf: bool,
}

impl TomlFile {
    pub fn read(file: &Location) -> Result<Self, String> {
        let bytes = file.read(TEXT_FILE_BYTES).map_err(|error| file.unreadable(&error).message)?;
        let text = storm_files::decode(&bytes).text;
        // The file is written back as UTF-8, so another encoding would change the lines that were not edited.
        let mark =
            bytes.strip_suffix(text.as_bytes()).ok_or_else(|| format!("save `{file}` as UTF-8 first"))?;
        let document = text
            .replace("\r\n", "\n")
            .parse()
            .map_err(|_| format!("`{file}` is not valid TOML now: mend it first"))?;
        Ok(Self { document, byte_order_mark: mark.to_vec(), has_crlf: text.contains("\r\n") })
    }

    pub fn bytes(&self) -> Vec<u8> {
        let text = self.document.to_string().replace('\n', if self.has_crlf { "\r\n" } else { "\n" });
        [&self.byte_order_mark, text.as_bytes()].concat()
    }
}

/// The table under `key`. If it is missing, it is created and written with dotted keys.
pub fn subtable<'a>(table: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike, String> {
    if !table.get(key).is_some_and(Item::is_table_like) {
        let mut inner = InlineTable::new();
        inner.set_dotted(true);
        trim_trailing_space(table);
        table.insert(key, Item::Value(inner.into()));
    }
    table.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| format!("`{key}` is not a table"))
}

/// Removes the space after an inline table's last value, which would end up before a comma once a key is
/// added.
fn trim_trailing_space(table: &mut dyn TableLike) {
    for (_, item) in table.iter_mut() {
        match item {
            Item::Value(Value::InlineTable(inner)) if inner.is_dotted() => trim_trailing_space(inner),
            Item::Value(value) if value.decor().suffix().and_then(|suffix| suffix.as_str()) == Some(" ") => {
                value.decor_mut().set_suffix("")
            }
            _ => {}
        }
    }
}

/// Sets a key. If a value is replaced, its comment is kept.
pub fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(earlier) => {
            *value.decor_mut() = earlier.decor().clone();
            *earlier = value;
        }
        None => {
            trim_trailing_space(table);
            table.insert(key, Item::Value(value));
        }
    }
}
