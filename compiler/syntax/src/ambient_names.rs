//! The names that a declaration file may declare for the whole program, from its tokens alone.
//!
//! It may list a name too many, which costs a parse when that name is asked for. It must not miss one.

use crate::Name;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct AmbientNames {
    /// Of globals, of declared modules, and of what augments a module.
    pub names: Vec<Name>,
    pub has_modules: bool,
    pub has_augmentations: bool,
}

#[derive(Default)]
pub(crate) struct Collector<'a> {
    previous: [&'a str; 2],
    /// A comma may be followed by another variable.
    is_in_variables: bool,
    /// The open blocks, each with the depth inside it and whether it is `global`.
    blocks: Vec<(i32, bool)>,
    top_level: Vec<&'a str>,
    globals: Vec<&'a str>,
    in_modules: Vec<&'a str>,
    specifiers: Vec<&'a str>,
    is_unsure: bool,
}

impl<'a> Collector<'a> {
    /// `depth` is that of braces, after `token`.
    pub(crate) fn see(&mut self, token: &'a str, depth: i32) {
        let [last, before_last] = self.previous;
        self.previous = [token, last];
        self.blocks.pop_if(|(inside, _)| *inside > depth);
        if token == "{" && (last == "global" || (before_last == "module" && last.starts_with(['"', '\'']))) {
            return self.blocks.push((depth, last == "global"));
        }
        let names = match (self.blocks.last(), depth - i32::from(token == "{")) {
            (None, 0) => &mut self.top_level,
            (Some(&(inside, true)), depth) if inside == depth => &mut self.globals,
            (Some(&(inside, false)), depth) if inside == depth => &mut self.in_modules,
            _ => return,
        };
        // A no-break space may be part of the token.
        self.is_unsure |= !token.is_ascii() && !token.starts_with(['"', '\'', '`']);
        match last {
            "module" if token.starts_with(['"', '\'']) => {
                self.is_unsure |= token.contains('\\');
                return self.specifiers.push(token.trim_matches(['"', '\'']));
            }
            "var" | "let" | "const" => {
                self.is_in_variables = true;
                self.is_unsure |= matches!(token, "{" | "[");
            }
            "interface" | "type" | "namespace" | "module" | "enum" | "class" | "function" | "import" => {
                self.is_in_variables = false;
            }
            "," if self.is_in_variables => {}
            _ => return,
        }
        names.push(token);
    }

    pub(crate) fn finish(self, may_be_script: bool) -> Option<AmbientNames> {
        let has_modules = !self.specifiers.is_empty();
        let own = if may_be_script { [self.top_level, self.specifiers].concat() } else { self.in_modules };
        (!self.is_unsure).then(|| AmbientNames {
            names: own.into_iter().chain(self.globals).map(Name::new).collect(),
            has_modules: has_modules && may_be_script,
            has_augmentations: has_modules && !may_be_script,
        })
    }
}
