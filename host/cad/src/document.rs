//! Checks a STEP file before the kernel sees it, and joins to it the neighbouring files that hold its parts.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io::ErrorKind;

use storm_files::Location;
use storm_world::Problem;

use crate::statements::{Statement, Token, each_statement, tokens, unescape};
use crate::{FILE_BYTES, PLACED_AT_MOST};

const DEPTH_AT_MOST: usize = 200;

/// One STEP file that holds a whole assembly.
pub struct Document {
    pub(crate) text: String,
}

/// What one file says about its products. Each is known by the id of its definition.
#[derive(Default)]
struct Products {
    /// Each assembly's parts, with one entry for each copy.
    parts: BTreeMap<u64, Vec<u64>>,
    /// Each product with its shape representation.
    shapes: BTreeMap<u64, u64>,
    /// The file that holds each product whose shape is elsewhere.
    files: BTreeMap<u64, String>,
    last_id: u64,
}

/// The products of a joined file that are in no assembly, each with its shape, and the parts placed in them.
#[derive(Clone, Default)]
struct Roots {
    products: Vec<(u64, u64)>,
    placed: u64,
}

#[derive(Default)]
struct Joiner {
    /// The statements that are added to the first file.
    added: String,
    last_id: u64,
    bytes: u64,
    /// None while a file is being joined, so that a file which names itself is noticed.
    joined: BTreeMap<Location, Option<Roots>>,
    missing: BTreeSet<String>,
}

impl Document {
    pub fn read(file: &Location) -> Result<Self, Problem> {
        let mut joiner = Joiner::default();
        let (mut text, products) = joiner.open(file)?;
        joiner.last_id = products.last_id;
        joiner.joined.insert(file.canonical(), None);
        joiner.link(file, &products, 0)?;
        if !joiner.missing.is_empty() {
            let names: Vec<_> = joiner.missing.iter().map(|name| format!("`{name}`")).collect();
            let problem = Problem::new(format!(
                "its parts are in other files, and these are missing: {}",
                names.join(", ")
            ));
            return Err(problem.or_help("put them in its folder, or export the assembly as one file"));
        }
        let end = text.rfind("ENDSEC").ok_or_else(|| Problem::new("it has no data section"))?;
        text.insert_str(end, &joiner.added);
        Ok(Self { text })
    }
}

impl Joiner {
    fn open(&mut self, file: &Location) -> Result<(String, Products), Problem> {
        let bytes = file.read(FILE_BYTES - self.bytes).map_err(|error| match error.kind() {
            ErrorKind::FileTooLarge => Problem::new(format!("it is larger than {} MiB", FILE_BYTES >> 20))
                .or_help("export only the unit that is worked on"),
            _ => file.unreadable(&error),
        })?;
        self.bytes += bytes.len() as u64;
        let text = storm_files::decode(&bytes).text.into_owned();
        let products = Products::of(&text)?;
        Ok((text, products))
    }

    /// Joins the files that a file names. Its own ids have been raised by `offset`.
    fn link(&mut self, file: &Location, products: &Products, offset: u64) -> Result<Roots, Problem> {
        let mut placed = BTreeMap::new();
        for (product, name) in &products.files {
            let Some(shape) = products.shapes.get(product) else { continue };
            let Some(neighbour) = find_neighbour(&file.folder(), name) else {
                self.missing.insert(name.clone());
                continue;
            };
            let roots =
                self.join(&neighbour).map_err(|problem| problem.within(format_args!("in `{name}`")))?;
            roots.products.iter().for_each(|root| self.place(*root, (product + offset, shape + offset)));
            placed.insert(*product, roots.placed);
        }
        let used: BTreeSet<_> = products.parts.values().flatten().collect();
        for product in products.parts.keys() {
            products.count_placed(*product, &mut placed, 0)?;
        }
        let roots = || products.shapes.iter().filter(|(product, _)| !used.contains(product));
        Ok(Roots {
            products: roots().map(|(product, shape)| (product + offset, shape + offset)).collect(),
            placed: roots().map(|(product, _)| placed.get(product).unwrap_or(&1)).sum(),
        })
    }

    fn join(&mut self, file: &Location) -> Result<Roots, Problem> {
        if let Some(known) = self.joined.get(&file.canonical()) {
            return known.clone().ok_or_else(|| Problem::new("the assembly is a part of itself"));
        }
        if self.joined.values().filter(|roots| roots.is_none()).count() > DEPTH_AT_MOST {
            return Err(Problem::new(format!("files name each other more than {DEPTH_AT_MOST} deep")));
        }
        self.joined.insert(file.canonical(), None);
        let (text, products) = self.open(file)?;
        let offset = self.last_id;
        self.last_id += products.last_id;
        append_renumbered(&text, offset, &mut self.added);
        let roots = self.link(file, &products, offset)?;
        self.joined.insert(file.canonical(), Some(roots.clone()));
        Ok(roots)
    }

    /// Makes one product a part of another, at its origin.
    fn place(&mut self, (part, part_shape): (u64, u64), (owner, owner_shape): (u64, u64)) {
        let [point, axes, usage, shape, transform, relation, last] =
            std::array::from_fn(|position| self.last_id + 1 + position as u64);
        self.last_id = last;
        _ = write!(
            self.added,
            "#{point}=CARTESIAN_POINT('',(0.,0.,0.));\n#{axes}=AXIS2_PLACEMENT_3D('',#{point},$,$);\n\
             #{usage}=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#{owner},#{part},$);\n\
             #{shape}=PRODUCT_DEFINITION_SHAPE('','',#{usage});\n\
             #{transform}=ITEM_DEFINED_TRANSFORMATION('','',#{axes},#{axes});\n\
             #{relation}=(REPRESENTATION_RELATIONSHIP('','',#{part_shape},#{owner_shape})\
             REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#{transform})SHAPE_REPRESENTATION_RELATIONSHIP());\n\
             #{last}=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#{relation},#{shape});\n"
        );
    }
}

impl Products {
    fn of(text: &str) -> Result<Self, Problem> {
        let (mut products, mut first, mut is_whole) = (Self::default(), None, false);
        let (mut definitions, mut representations) = (BTreeMap::new(), Vec::new());
        let (mut names, mut references) = (BTreeMap::new(), Vec::new());
        each_statement(text, |Statement { id, keyword, strings, references: ids }| {
            first.get_or_insert(*keyword);
            is_whole |= *keyword == "END-ISO-10303-21";
            // The kernel's ids have 31 bits.
            let Some(id) = id.filter(|id| *id < 1 << 31) else { return };
            products.last_id = products.last_id.max(id);
            let file = || strings.iter().map(|name| unescape(name)).find(|name| storm_model::is_step(name));
            match (*keyword, ids.as_slice()) {
                ("NEXT_ASSEMBLY_USAGE_OCCURRENCE", [owner, part, ..]) => {
                    products.parts.entry(*owner).or_default().push(*part)
                }
                ("PRODUCT_DEFINITION", _) => _ = definitions.insert(id, id),
                ("PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS", [_, _, documents @ ..]) => {
                    definitions.insert(id, id);
                    references.extend(documents.iter().map(|document| (id, *document)));
                }
                ("PRODUCT_DEFINITION_SHAPE", [product]) => _ = definitions.insert(id, *product),
                ("SHAPE_DEFINITION_REPRESENTATION", [of, shape]) => representations.push((*of, *shape)),
                ("DOCUMENT_FILE" | "DOCUMENT", _) => _ = file().map(|name| names.entry(id).or_insert(name)),
                ("APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT", [_, _, documents @ ..]) => {
                    names.extend(documents.iter().filter_map(|document| Some((*document, file()?))))
                }
                (
                    "APPLIED_DOCUMENT_REFERENCE" | "CC_DESIGN_SPECIFICATION_REFERENCE",
                    [document, users @ ..],
                ) => references.extend(users.iter().map(|product| (*product, *document))),
                _ => {}
            }
        });
        if text.trim().is_empty() {
            return Err(Problem::new("it is empty"));
        } else if storm_model::is_lfs_pointer(text) {
            return Err(Problem::new(storm_model::LFS_POINTER));
        } else if first.map_or(!text.starts_with("ISO-10303"), |first| first != "ISO-10303-21") {
            return Err(Problem::new("it is not a STEP file, which starts with `ISO-10303-21;`"));
        } else if !is_whole {
            let problem = Problem::new("it is cut short: it does not end with `END-ISO-10303-21;`");
            return Err(problem.or_help("copy or export it again"));
        }
        let product = |of: u64| definitions.get(&of).copied().filter(|id| definitions.get(id) == Some(id));
        products
            .shapes
            .extend(representations.into_iter().filter_map(|(of, shape)| Some((product(of)?, shape))));
        let file_of = |(product, document)| Some((product, names.get(&document)?.clone()));
        products.files.extend(references.into_iter().filter_map(file_of));
        Ok(products)
    }

    /// A few lines can place billions of copies, so they are counted before the kernel makes them.
    fn count_placed(
        &self,
        product: u64,
        known: &mut BTreeMap<u64, u64>,
        depth: usize,
    ) -> Result<u64, Problem> {
        if let Some(count) = known.get(&product) {
            return Ok(*count);
        }
        let Some(parts) = self.parts.get(&product) else { return Ok(1) };
        if depth > DEPTH_AT_MOST {
            return Err(Problem::new("the assembly is a part of itself"));
        }
        let count =
            parts.iter().map(|part| self.count_placed(*part, known, depth + 1)).sum::<Result<u64, _>>()?;
        if count > PLACED_AT_MOST {
            let problem = Problem::new(format!("it has more than {PLACED_AT_MOST} parts"));
            return Err(problem.or_help("export only the unit that is worked on"));
        }
        known.insert(product, count);
        Ok(count)
    }
}

/// A name may be a path on its author's machine, and in any case. Only the folder and those in it are searched.
fn find_neighbour(folder: &Location, name: &str) -> Option<Location> {
    let last = name.rsplit(['/', '\\']).next()?.to_lowercase();
    let alike = || folder.entries().into_iter().find(|entry| entry.name().to_lowercase() == last);
    let is_usable = |file: &Location| folder.contains(file) && file.is_file();
    Some(folder.join(name)).filter(is_usable).or_else(|| alike().filter(is_usable))
}

/// Appends a file's numbered statements, with `offset` added to each id.
fn append_renumbered(text: &str, offset: u64, joined: &mut String) {
    let mut is_numbered = None;
    for token in tokens(text) {
        let is_blank =
            token == Token::Comment || matches!(token, Token::Other(text) if text.trim().is_empty());
        if is_blank || !*is_numbered.get_or_insert(matches!(token, Token::Reference(_))) {
            is_numbered.take_if(|_| token == Token::End);
            continue;
        }
        match token {
            Token::Reference(digits) => {
                _ = write!(joined, "#{}", digits.parse().map_or(0, |id: u64| id.saturating_add(offset)))
            }
            Token::Text(text) => _ = write!(joined, "'{text}'"),
            Token::Other(text) => *joined += text,
            Token::End | Token::Comment => {
                *joined += ";\n";
                is_numbered = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(data: &str) -> String {
        format!("ISO-10303-21;\nHEADER;ENDSEC;\nDATA;\n{data}\nENDSEC;\nEND-ISO-10303-21;\n")
    }

    fn naming(name: &str) -> String {
        file(&format!(
            "#1=PRODUCT_DEFINITION('','',$,$);#2=PRODUCT_DEFINITION_SHAPE('','',#1);#3=SHAPE_REPRESENTATION('',(),$);\
             #4=SHAPE_DEFINITION_REPRESENTATION(#2,#3);#5=DOCUMENT_FILE('{name}','',$);\
             #6=APPLIED_DOCUMENT_REFERENCE(#5,'',(#1));"
        ))
    }

    fn read(files: &[(&str, &str)]) -> Result<String, String> {
        let folder = Location::in_memory(files.iter().copied());
        Document::read(&folder.join(files[0].0))
            .map(|document| document.text)
            .map_err(|problem| problem.message)
    }

    #[test]
    fn a_neighbour_is_found_by_its_last_name_in_any_case_and_placed_in_its_owner() {
        let text = read(&[("a.stp", &naming("C:\\\\work\\\\PART.STP")), ("part.stp", &naming("notes.pdf"))])
            .unwrap();
        assert!(text.contains("#10=SHAPE_DEFINITION_REPRESENTATION(#8,#9);"), "{text}");
        assert!(text.contains("NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#1,#7,$)"), "{text}");
    }

    #[test]
    fn bad_files_are_refused_with_their_cause() {
        let doubling = (1..40)
            .map(|id| format!("#{id}=NEXT_ASSEMBLY_USAGE_OCCURRENCE('',#{id},#{});", id + 1).repeat(2));
        for (text, cause) in [
            (" \n".to_owned(), "empty"),
            ("solid cube;".to_owned(), "not a STEP file"),
            (naming("b.stp")[..90].to_owned(), "cut short"),
            (naming("b.stp"), "missing: `b.stp`"),
            (naming("../outside.stp"), "missing: `../outside.stp`"),
            (naming("a.stp"), "a part of itself"),
            (file("#1=NEXT_ASSEMBLY_USAGE_OCCURRENCE('',#2,#2);"), "a part of itself"),
            (file(&doubling.collect::<String>()), "more than 20000 parts"),
        ] {
            let message = read(&[("in/a.stp", &text), ("outside.stp", &file(""))]).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
