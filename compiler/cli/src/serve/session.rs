//! Answers requests from one driver. It touches no pipe, so that it can be fuzzed.

use camino::Utf8PathBuf;
use toolc_core::{Driver, Goal, RenderedDiagnostic};

use super::modules::{Modules, Name};
use super::protocol::{Answer, Built, Message, Request, Watch, parse};

pub struct Session<'a> {
    pub driver: &'a mut Driver,
    goal: Goal,
    modules: Modules,
    /// Why the last build found no app around the working directory, if it found none.
    no_app: Vec<RenderedDiagnostic>,
    has_built: bool,
    watch: Option<Watch>,
}

impl<'a> Session<'a> {
    pub fn new(driver: &'a mut Driver, goal: Goal) -> Self {
        Session { driver, goal, modules: Modules::default(), no_app: Vec::new(), has_built: false, watch: None }
    }

    /// How to watch, once that is asked for and there is a build to follow.
    pub fn watch(&self) -> Option<Watch> {
        self.watch.filter(|_| self.has_built)
    }

    /// Sends exactly one reply, whatever `line` holds, after the event of any build that the reply needed.
    pub fn respond(&mut self, line: &[u8], send: &mut impl FnMut(Message)) {
        let (id, request) = parse(line);
        let reply = match request.and_then(|request| self.answer(request, send)) {
            Ok(result) => Message::Result { id, result },
            Err(error) => Message::Error { id, error },
        };
        send(reply);
    }

    pub fn build_unasked(&mut self) -> Message {
        Message::Built { event: "build", build: self.build() }
    }

    fn answer(&mut self, request: Request, send: &mut impl FnMut(Message)) -> Result<Answer, String> {
        if !self.has_built && matches!(request, Request::Load { .. } | Request::Inputs {} | Request::Host(_)) {
            send(self.build_unasked());
        }
        Ok(match request {
            Request::Build {} => {
                self.driver.rescan();
                Answer::Built(self.build())
            }
            Request::Apply { paths } => {
                require_absolute(&paths)?;
                // A bundler reports every save, and most affect no tool.
                if self.driver.apply(&paths) || !self.has_built { Answer::Built(self.build()) } else { Answer::Null }
            }
            Request::Load { specifier } => {
                let name = Name::parse(&specifier, self.driver.cwd())
                    .ok_or_else(|| format!("`{specifier}` is neither `b4:routes` nor `b4:route/<pathname>`"))?;
                if name.app.as_ref().is_some_and(|root| self.driver.include_app(root)) {
                    send(self.build_unasked());
                }
                match self.modules.load(self.driver, specifier, name, &self.no_app)? {
                    Ok(code) => Answer::Loaded { code: Some(code), diagnostics: Vec::new() },
                    Err(diagnostics) => Answer::Loaded { code: None, diagnostics },
                }
            }
            Request::FindApps { folders } => {
                require_absolute(&folders)?;
                Answer::Roots(folders.iter().map(|folder| self.driver.app_root_around(folder)).collect())
            }
            Request::Host(request) => Answer::Hosted(Box::new(request.answer(self.driver, &self.no_app))),
            Request::Watch(watch) => {
                self.watch = Some(watch);
                Answer::Null
            }
            Request::Inputs {} => {
                let (files, folders) = self.driver.files_and_folders_read();
                Answer::Inputs { files, folders }
            }
        })
    }

    fn build(&mut self) -> Built {
        if !std::mem::replace(&mut self.has_built, true) {
            self.driver.resume();
        }
        let build = self.driver.build(self.goal);
        self.no_app = build.diagnostics.iter().filter(|diagnostic| diagnostic.code == "no-app").cloned().collect();
        Built { build, invalidated: self.modules.invalidated(self.driver, &self.no_app) }
    }
}

fn require_absolute(paths: &[Utf8PathBuf]) -> Result<(), String> {
    paths
        .iter()
        .find(|path| !path.is_absolute())
        .map_or(Ok(()), |path| Err(format!("`{path}` is not an absolute path")))
}
