//! From sightings to tools. One tool is often sighted several times: where it is defined, in each wrapper, and where
//! it is registered. It is reported once, as it is registered.

mod doubts;

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_core::relative;
use toolc_core::scanning::{Code, ScanDiagnostic};
use toolc_syntax::Name;
use toolc_types::{Naming, Origin as FaultOrigin, Sighting, Site, ToolForm};

use self::doubts::Unfollowed;
use crate::program::{Position, Program};
use crate::search::{Found, Sighted};
use crate::{Origin, Tool};

/// A sighting with a name.
struct Named<'f> {
    sighted: &'f Sighted,
    name: Name,
    /// Where the name is written.
    text: Position,
    description: Option<Position>,
    /// Of the site.
    package: String,
    /// The places at which it could be reported, the best first.
    places: Vec<Site>,
    /// Whose schema and description are shown.
    schema_from: &'f Sighting,
    description_from: &'f Sighting,
    /// Beside those of the sighting.
    doubts: Vec<ScanDiagnostic>,
}

pub fn catalog(program: &Program, found: Found, diagnostics: &mut Vec<ScanDiagnostic>) -> Vec<Tool> {
    let current = current(program, &found);
    let unfollowed = Unfollowed::among(program, &found, &current, diagnostics);
    let mut named = named(program, &current);
    fill_gaps(&mut named);
    drop_definitions(program, &mut named, &unfollowed);
    named.retain(|it| it.sighted.tool.form != ToolForm::Described || unfollowed.registration(it).is_some());
    named.iter_mut().for_each(|it| unfollowed.add_doubts(it));
    let mut named = without_copies(program, named);
    doubts::doubt_namesakes(program, &mut named);
    let places = places(program, &named);
    named.into_iter().zip(places).map(|(named, place)| tool(program, named, place, diagnostics)).collect()
}

fn package_of(program: &Program, site: Site) -> String {
    let package = program.packages.around(&program.source(site.file).path);
    package
        .filter(|it| it.folder.starts_with(program.cwd))
        .map(|it| relative(&it.folder, program.cwd))
        .unwrap_or_default()
}

/// Drops the sightings that were made with unknown arguments, where a caller has since supplied real ones.
fn current<'f>(program: &Program, found: &'f Found) -> Vec<&'f Sighted> {
    // A tool is told by where its name is written, and one without a name by its site.
    let key = |it: &'f Sighted| match &it.tool.name {
        Naming::Known { name, text, .. } => (program.position(*text), Some(name)),
        _ => (it.at, None),
    };
    let mut versions: FxHashMap<_, Vec<&Sighted>> = FxHashMap::default();
    for it in &found.sightings {
        [key(it), (it.at, None)].into_iter().for_each(|key| versions.entry(key).or_default().push(it));
    }
    let forwarded: FxHashSet<_> = found.notes.forwarded.iter().map(|&site| program.position(site)).collect();
    let others: FxHashSet<_> = found.notes.others.iter().map(|&site| program.position(site)).collect();
    let is_other_thing = |tool: &Sighting| {
        matches!(tool.form, ToolForm::Written | ToolForm::Described)
            && tool.description_site.is_some_and(|site| others.contains(&program.position(site)))
    };
    let is_outdated = |old: &'f Sighted| {
        let is_newer = |new: &&Sighted| {
            std::ptr::from_ref(*new) > std::ptr::from_ref(old)
                && (new.at == old.at || new.tool.form.is_registration())
                && old.assumed.iter().any(|it| found.entered.contains(it) && !new.assumed.contains(it))
        };
        // A subclass or a caller may have given the members other values.
        let is_redone = |new: &&Sighted| {
            is_newer(new) && old.assumed.iter().all(|it| found.entered.contains(it) || new.assumed.contains(it))
        };
        !old.tool.doubts.is_empty() && versions[&key(old)].iter().any(is_newer)
            || !old.tool.members_read.is_empty()
                && old.tool.doubts.is_empty()
                && versions[&(old.at, None)].iter().any(is_redone)
            || forwarded.contains(&old.at) && old.assumed.last().is_some_and(|it| found.entered.contains(it))
    };
    found.sightings.iter().filter(|it| !is_outdated(it) && !is_other_thing(&it.tool)).collect()
}

/// A tool that nothing names takes the name of its variable or its file.
fn named<'f>(program: &Program, sightings: &[&'f Sighted]) -> Vec<Named<'f>> {
    let description = |it: &Sighted| it.tool.description_site.map(|site| program.position(site));
    let with_names = sightings.iter().filter(|it| matches!(it.tool.name, Naming::Known { .. }));
    let described: FxHashSet<_> =
        with_names.clone().filter_map(|it| Some((description(it)?, &it.tool.description))).collect();
    let sites: FxHashSet<_> = with_names.map(|it| it.at).collect();
    let nameless: Vec<_> = sightings
        .iter()
        .copied()
        .filter(|it| matches!(it.tool.name, Naming::Absent) && !sites.contains(&it.at))
        .collect();
    let under_unknown_keys: FxHashSet<_> =
        sightings.iter().filter(|it| matches!(it.tool.name, Naming::Unknown(_))).map(|it| it.at).collect();
    let named = sightings.iter().filter_map(|&sighted| {
        let (tool, mut doubts) = (&sighted.tool, Vec::new());
        let (name, text, mut places) = match &tool.name {
            Naming::Known { name, text, is_key: true, .. } => (name.clone(), tool.site, vec![tool.site, *text]),
            Naming::Known { name, text, key, .. } => {
                let read = tool.names_read.iter().filter(|it| program.position(it.0) == program.position(*text));
                let is_argument = key == text;
                let places = read.map(|it| it.1).take(1).chain([if is_argument { tool.site } else { *key }, *text]);
                (name.clone(), *text, places.collect())
            }
            Naming::Absent if !tool.form.is_registration() => {
                let is_named = description(sighted).is_some_and(|it| described.contains(&(it, &tool.description)))
                    || sites.contains(&sighted.at) && (!tool.doubts.is_empty() || tool.description_site.is_none());
                let is_sibling =
                    |it: &&Sighted| it.statement == sighted.statement && it.tool.description != tool.description;
                let is_held = !sighted.is_declared(program) || nameless.iter().any(is_sibling);
                let is_named = is_named || is_held && under_unknown_keys.contains(&sighted.at);
                if is_named || tool.form != ToolForm::Made && !sighted.assumed.is_empty() {
                    return None;
                }
                let stem = program.source(tool.site.file).path.file_stem().map(Name::from);
                let name = sighted.declared.clone().filter(|name| name != "default").or(stem)?;
                doubts.extend((is_held || !sighted.assumed.is_empty()).then(|| ScanDiagnostic {
                    code: Code::IncompleteTool,
                    message: "nothing names this tool, so it is shown under the name of what holds it".into(),
                    help: "put it in a record of tools, whose key is its name".into(),
                    place: Some(program.place(tool.site)),
                    tool: None,
                }));
                (name, tool.site, vec![tool.site])
            }
            _ => return None,
        };
        places.extend(tool.description_site);
        let (text, package) = (program.position(text), package_of(program, tool.site));
        Some(Named {
            sighted,
            name,
            text,
            description: description(sighted),
            package,
            places,
            schema_from: tool,
            description_from: tool,
            doubts,
        })
    });
    named.collect()
}

/// A wrapper may leave a whole schema or description unknown. The definition that it was given then says more.
fn fill_gaps(named: &mut [Named]) {
    let mut versions: FxHashMap<_, Vec<_>> = FxHashMap::default();
    named.iter().for_each(|it| versions.entry((it.name.clone(), it.identity())).or_default().push(&it.sighted.tool));
    for it in named.iter_mut().filter(|it| !it.is_complete()) {
        let versions = versions[&(it.name.clone(), it.identity())].iter().copied();
        if !it.schema_from.is_schema_whole {
            it.schema_from =
                versions.clone().chain([it.schema_from]).max_by_key(|it| it.fields.len()).unwrap_or(it.schema_from);
        }
        if it.description_from.description.is_empty() {
            it.description_from = versions.max_by_key(|it| it.description.len()).unwrap_or(it.description_from);
        }
    }
}

/// Drops each definition that is registered, or that a later one was made of.
fn drop_definitions(program: &Program, named: &mut Vec<Named>, unfollowed: &Unfollowed) {
    let registered = || named.iter().filter(|it| it.sighted.tool.form.is_registration());
    let by_name: FxHashSet<_> = registered().map(|it| (it.name.clone(), it.text)).collect();
    let by_description: FxHashSet<_> =
        registered().filter_map(|it| Some((it.description?, it.sighted.tool.description.clone()))).collect();
    let mut read: FxHashMap<Position, Vec<Name>> = FxHashMap::default();
    for it in registered() {
        it.sighted
            .tool
            .names_read
            .iter()
            .for_each(|name| read.entry(program.position(name.0)).or_default().push(it.name.clone()));
    }
    // A library may respell the name that it is given.
    let made: FxHashSet<_> =
        named.iter().filter(|it| it.sighted.tool.form == ToolForm::Made).map(|it| it.text).collect();
    let mut last = FxHashMap::default();
    let is_given = |it: &Named| it.sighted.tool.form != ToolForm::Made && made.contains(&it.text);
    for it in named.iter().filter(|it| !it.sighted.tool.form.is_registration() && !is_given(it)) {
        let (key, Sighted { at, tool, .. }) = ((it.name.clone(), it.identity()), it.sighted);
        // A copy with a name, a description and a schema alone is a summary of a tool, and no new one.
        let is_summary = |earlier: &(Position, ToolForm)| {
            tool.form == ToolForm::Described || tool.form == ToolForm::Declared && earlier.1 != ToolForm::Described
        };
        if !last.get(&key).is_some_and(is_summary) {
            last.insert(key, (*at, tool.form));
        }
    }
    named.retain(|it| {
        let tool = &it.sighted.tool;
        let is_read = |names: &Vec<Name>| {
            unfollowed.registration(it).is_none() || names.iter().any(|name| name.contains(&*it.name))
        };
        let is_registered = by_name.contains(&(it.name.clone(), it.text))
            || it.description.is_some_and(|at| by_description.contains(&(at, tool.description.clone())))
            || read.get(&it.text).is_some_and(is_read);
        tool.form.is_registration()
            || !is_registered && last.get(&(it.name.clone(), it.identity())) == Some(&(it.sighted.at, tool.form))
    });
}

impl Named<'_> {
    /// What stays the same as wrappers copy a definition.
    fn identity(&self) -> Position {
        match self.sighted.tool.name {
            Naming::Known { is_key: false, .. } => self.text,
            _ => self.description.unwrap_or(self.text),
        }
    }

    fn is_complete(&self) -> bool {
        self.doubts.is_empty() && self.sighted.tool.doubts.is_empty()
    }
}

/// Keeps one of each set of equal sightings, and drops those in built files whose source is there too.
fn without_copies<'f>(program: &Program, mut named: Vec<Named<'f>>) -> Vec<Named<'f>> {
    let is_typescript = |it: &Named| program.source(it.text.0).is_typescript();
    let gist = |it: &Named<'f>| (it.package.clone(), it.name.clone(), &it.description_from.description);
    let sources: FxHashSet<_> = named.iter().filter(|it| is_typescript(it)).map(gist).collect();
    named.retain(|it| is_typescript(it) || !sources.contains(&gist(it)));
    // If any way to register a tool is in doubt, so is the tool.
    named.sort_by_key(Named::is_complete);
    let mut kept: FxHashMap<_, Vec<(bool, &Sighting)>> = FxHashMap::default();
    named.retain(|it| {
        let versions = kept.entry((it.name.clone(), it.identity())).or_default();
        let is_copy = versions.iter().any(|(is_complete, other)| {
            !is_complete
                || (&other.description, other.parameters.get())
                    == (&it.schema_from.description, it.schema_from.parameters.get())
        });
        versions.extend((!is_copy).then(|| (it.is_complete(), it.schema_from)));
        !is_copy
    });
    named
}

/// For each tool, the first of its places that no other tool shares, since a wrapper's line would tell little.
fn places(program: &Program, named: &[Named]) -> Vec<Site> {
    let mut owners: FxHashMap<Position, Option<&Name>> = FxHashMap::default();
    for (it, &site) in named.iter().flat_map(|it| it.places.iter().map(move |site| (it, site))) {
        let owner = owners.entry(program.position(site)).or_insert(Some(&it.name));
        *owner = owner.filter(|name| **name == it.name);
    }
    let place = |it: &Named| {
        *it.places.iter().find(|&&site| owners[&program.position(site)].is_some()).unwrap_or(&it.places[0])
    };
    named.iter().map(place).collect()
}

fn tool(program: &Program, named: Named, site: Site, diagnostics: &mut Vec<ScanDiagnostic>) -> Tool {
    let (seen, source, is_complete) = (&named.sighted.tool, program.source(site.file), named.is_complete());
    let fields = named
        .schema_from
        .schema_site
        .map(|site| (Vec::new(), site))
        .into_iter()
        .chain(named.schema_from.fields.iter().cloned());
    let fields = fields.map(|(path, site)| (path.iter().map(Name::to_string).collect(), program.place(site))).collect();
    let tool = Tool {
        name: named.name.to_string(),
        file: relative(&source.path, program.cwd),
        line: source.line(program.position(site).1),
        title: seen.title.clone(),
        description: named.description_from.description.clone(),
        parameters: named.schema_from.parameters.clone(),
        output_schema: seen.output_schema.clone(),
        annotations: seen.annotations.clone(),
        is_complete,
        tokens: 0,
        origin: Origin {
            package: package_of(program, site),
            place: program.place(site),
            fields,
            gaps: named.schema_from.gaps.to_vec(),
            is_schema_whole: seen.is_schema_whole,
            is_compiled: false,
        },
    };
    let doubts = seen.doubts.iter().map(|fault| {
        let site = if let Some(FaultOrigin::Node(site)) = fault.origin { site } else { site };
        let (message, help) = (fault.message.clone(), fault.help.clone());
        ScanDiagnostic { code: Code::IncompleteTool, message, help, place: Some(program.place(site)), tool: None }
    });
    diagnostics.extend(
        doubts.chain(named.doubts).map(|diagnostic| ScanDiagnostic { tool: tool.affected(None), ..diagnostic }),
    );
    tool
}
