//! A program in memory. The fuzz targets use it too.

use std::cell::{OnceCell, RefCell};
use std::cmp::Ordering;
use std::collections::HashMap;

use toolc_syntax::{Bodies, Body, Code, Dialect, Name, NodeId, Outline, STACK_BYTES, Symbol, parse};
use toolc_types::constants::{Changes, Importer, changes_to, trace};
use toolc_types::{
    Block, Derived, Export, Fault, FileId, FileKind, Host, Options, Package, Parameters, Resolution, Site, Written,
    derive, write_schema,
};

/// The schema of the tool in `text`. A line `-- name --` opens a further file, which is imported as `./name`.
/// One called `name@version` is an installed package, and is imported as `name`.
pub fn compile(text: &str) -> Result<String, Vec<Fault>> {
    compile_and_trace(text).0.map(|written| written.text)
}

/// Also gives the top-level names that were looked up.
pub fn compile_and_trace(text: &str) -> (Result<Written, Vec<Fault>>, Vec<String>) {
    on_large_stack(|| {
        let mut sections = text.split("\n-- ");
        let mut files = vec![("tool", parse(sections.next().unwrap_or_default(), Dialect::Ts))];
        let others = sections.filter_map(|section| section.split_once(" --\n"));
        files.extend(others.map(|(name, text)| (name, parse(text, Dialect::Ts))));
        let texts = text.split("\n-- ").map(|section| section.split_once(" --\n").map_or(section, |it| it.1));
        let bodies = texts.clone().zip(&files).map(|(text, (_, outline))| {
            outline
                .items
                .iter()
                .filter_map(|&item| toolc_syntax::bodies(text, Dialect::Ts, outline, item))
                .flatten()
                .collect()
        });
        let bodies: Vec<Bodies> = bodies.collect();
        let code: Vec<_> = texts.clone().map(|text| toolc_syntax::code(text, Dialect::Ts)).collect();
        let changes =
            Vec::from_iter(files.iter().map(|it| it.1.scope.locals.iter().map(|it| (it.0, OnceCell::new())).collect()));
        let host = Memory {
            files: &files,
            bodies: &bodies,
            texts: texts.collect(),
            code: &code,
            changes: &changes,
            lookups: RefCell::default(),
        };
        let schema = written(derive(&host, FileId(0), Options::default()));
        (schema, host.lookups.into_inner())
    })
}

/// With the warnings of both steps.
fn written(derived: Derived) -> Result<Written, Vec<Fault>> {
    let written = match derived.parameters? {
        Parameters::Shape(shape) => write_schema(&shape, Some(0))?,
        Parameters::Written(json) => Written { text: json.to_string(), warnings: Vec::new() },
        Parameters::Unseen => Written { text: "null".into(), warnings: Vec::new() },
    };
    Ok(Written { warnings: [derived.warnings, written.warnings].concat(), ..written })
}

pub fn on_large_stack<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

struct Memory<'a> {
    files: &'a [(&'a str, Outline)],
    bodies: &'a [Bodies],
    texts: Vec<&'a str>,
    code: &'a [Code],
    changes: &'a [HashMap<&'a Name, OnceCell<Changes>>],
    lookups: RefCell<Vec<String>>,
}

impl<'a> Memory<'a> {
    fn outline(&self, file: FileId) -> &'a Outline {
        &self.files[file.0 as usize].1
    }

    /// Each with its specifier, and whether it lies in a module.
    fn blocks(&self) -> impl Iterator<Item = (Option<&'a str>, bool, Block<'a>)> {
        (0..).map(FileId).zip(self.files).flat_map(|(file, (_, outline))| {
            let script = (!outline.is_module).then_some((None, Some(&outline.scope)));
            let declared =
                outline.ambient_blocks.iter().map(|block| (block.specifier.as_deref(), block.scope.as_ref()));
            script
                .into_iter()
                .chain(declared)
                .map(move |(specifier, scope)| (specifier, outline.is_module, Block { file, scope, parent: None }))
        })
    }
}

fn declares(block: &Block, name: &str) -> bool {
    block.scope.is_some_and(|scope| scope.locals.get(name).is_some())
}

impl<'a> Host<'a> for Memory<'a> {
    fn kind(&self, file: FileId) -> FileKind {
        match self.outline(file) {
            Outline { is_broken: true, .. } => FileKind::Broken,
            Outline { is_module: true, .. } => FileKind::Module,
            _ => FileKind::Script,
        }
    }

    fn local(&self, file: FileId, name: &str) -> Option<&'a Symbol> {
        self.lookups.borrow_mut().push(name.into());
        self.outline(file).scope.locals.get(name).map(|symbol| &**symbol)
    }

    fn export(&self, file: FileId, name: &str) -> Export<'a> {
        let scope = &self.outline(file).scope;
        let absent = if scope.stars.is_empty() { Export::Missing } else { Export::Unsure };
        scope.exports.get(name).map_or(absent, |alias| Export::Found(file, alias))
    }

    fn body(&self, file: FileId, id: NodeId) -> Option<&'a Body> {
        self.bodies[file.0 as usize].get(&id).map(|body| &**body)
    }

    fn resolve(&self, _from: FileId, specifier: &str) -> Resolution {
        let position = self.files.iter().position(|(name, _)| match name.rsplit_once('@') {
            Some((package, _)) => specifier == package,
            None => specifier.strip_prefix("./") == Some(name),
        });
        position.map_or(Resolution::Missing, |position| Resolution::File(FileId(position as u32)))
    }

    fn is_sdk(&self, specifier: &str) -> bool {
        specifier == "toolc"
    }

    fn package(&self, file: FileId) -> Option<Package<'a>> {
        let (name, version) = self.files[file.0 as usize].0.rsplit_once('@')?;
        Some(Package { name, version, path: "index.d.ts" })
    }

    fn has_statements(&self, file: FileId) -> bool {
        self.outline(file).has_statements
    }

    fn code(&self, file: FileId) -> &'a Code {
        &self.code[file.0 as usize]
    }

    fn plain_uses(&self, file: FileId, name: &str) -> Option<toolc_syntax::PlainUses> {
        toolc_syntax::plain_uses(self.texts[file.0 as usize], name)
    }

    fn changes(&self, file: FileId, name: &str) -> &'a Changes {
        // Each file may import anything of any other.
        let importers = |from: FileId, _: &str| {
            let specifier = Name::from(format!("./{}", self.files[from.0 as usize].0));
            (0..self.files.len() as u32)
                .map(|it| Importer { file: FileId(it), specifier: specifier.clone(), is_by_name: false })
                .collect()
        };
        self.changes[file.0 as usize][&Name::from(name)].get_or_init(|| {
            changes_to(self, file, name, importers, |importer, entrance| trace(self, file, importer, entrance))
        })
    }

    fn node_at(&self, _file: FileId, _offset: u32) -> Option<(NodeId, &'a Symbol)> {
        None
    }

    fn globals(&self, name: &str) -> Vec<Block<'a>> {
        self.blocks()
            .filter(|(specifier, _, block)| specifier.is_none() && declares(block, name))
            .map(|it| it.2)
            .collect()
    }

    fn augmentations(&self, name: &str) -> Vec<(&'a str, Block<'a>)> {
        let blocks = self.blocks().filter(|(_, is_in_module, block)| *is_in_module && declares(block, name));
        blocks.filter_map(|(specifier, _, block)| Some((specifier?, block))).collect()
    }

    fn ambient_modules(&self, specifier: &str) -> Vec<Block<'a>> {
        self.blocks().filter(|&(own, is_in_module, _)| own == Some(specifier) && !is_in_module).map(|it| it.2).collect()
    }

    fn source_order(&self, left: Site, right: Site) -> Ordering {
        let place = |Site { file, node }: Site| {
            (file.0 == 0, file.0, self.outline(file).items.iter().position(|&item| item == node.item), node.index)
        };
        place(left).cmp(&place(right))
    }

    fn exact_optional_property_types(&self) -> bool {
        false
    }

    fn strict_function_types(&self) -> bool {
        true
    }
}
