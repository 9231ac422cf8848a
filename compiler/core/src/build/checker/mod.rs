//! The second engine: TypeScript 7's checker in a Node child, for the tools that the native evaluator declines.
//!
//! Node starts only when an answer is missing or stale, and then stays. The child works out which tools an edit
//! reaches, and the other answers are kept. Nothing here knows salsa.

mod convert;
mod memo;
mod protocol;

use std::time::{Duration, SystemTime};
use std::{env, mem};

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use toolc_types::Checked;

use self::memo::Memo;
pub(crate) use self::protocol::Request;
use self::protocol::{Message, Reply, Update};
use crate::build::node::{Node, NodeError};
use crate::build::writer::{cache_dir, put_cache};
use crate::disk::File;
use crate::disk::db::{Database, Db};
use crate::program::project::Project;
use crate::record::digest;

const CACHE: &str = "checker";
const SCRIPT: &str = include_str!("../../../embedded/checker.mjs");

const TIMEOUT_VARIABLE: &str = "TOOLC_CHECKER_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Checker {
    pub(crate) child: Option<Node>,
    has_started_early: bool,
    /// The process ends after this build, so the child may be careless with memory.
    is_one_shot: bool,
    /// By app root.
    memos: FxHashMap<Utf8PathBuf, Memo>,
    /// The apps whose cache file is out of date: each root with its output folder.
    unsaved: FxHashMap<Utf8PathBuf, Utf8PathBuf>,
    /// How many answers have been computed, rather than kept.
    pub(crate) computed: usize,
    #[cfg(test)]
    pub(crate) fails_once: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CheckerError {
    pub cause: String,
    pub help: String,
}

impl Checker {
    /// Has Node start while the native evaluator is at work, if no earlier answer can spare a request.
    pub(crate) fn start_early(&mut self, db: &Database, output_dir: &Utf8Path) {
        if !mem::replace(&mut self.has_started_early, true)
            && db.system().stat(&cache_dir(output_dir).join(CACHE)).is_err()
        {
            self.child = Node::start(SCRIPT).ok();
        }
    }

    /// In the order of the request, each encoded for [`decode_answer`].
    pub(crate) fn derive(&mut self, db: &Database, request: &Request) -> Result<Vec<Vec<u8>>, CheckerError> {
        if request.tools.is_empty() {
            return Ok(Vec::new());
        }
        #[cfg(test)]
        if mem::take(&mut self.fails_once) {
            return Err(NodeError::Died("it was told to".into()).into());
        }
        let Request { root, compiler_options, ambient_files, wants_outputs, .. } = request;
        let compiler = (env!("CARGO_PKG_VERSION"), env::current_exe().ok(), SCRIPT);
        let key = digest(&(compiler, root, compiler_options, ambient_files, wants_outputs));

        let in_memory = self.memos.remove(request.root);
        // Once the child runs, only the memo in memory matches its state. Another process may have cached a newer one.
        let cached = || {
            let (bytes, _) = db.system().read(&cache_dir(request.output_dir?).join(CACHE), u64::MAX).ok()?;
            Memo::from_bytes(&bytes, key)
        };
        let known = in_memory.or_else(cached).filter(|memo| memo.key == key);
        let memo = self.memos.entry(request.root.into()).or_insert(known.unwrap_or_else(|| Memo::new(key)));

        let previous = memo.previous(db.disk());
        let is_complete = request.tools.iter().all(|tool| memo.answers.contains_key(tool.as_str()));
        let is_current = is_complete && previous.as_ref().is_some_and(|it| it.changed.is_empty());
        if !is_current {
            let message = Message { request, is_one_shot: self.is_one_shot, previous };
            let asked = SystemTime::now();
            let update = ask(&mut self.child, &message)?;
            self.computed += update.answers.len();
            tracing::debug!(answers = update.answers.len(), total = self.computed, "the checker answered");
            memo.apply(db, update, request.tools, asked);
            self.unsaved.extend(request.output_dir.map(|folder| (request.root.to_owned(), folder.to_owned())));
        }

        let encoded = |tool: &Utf8PathBuf| postcard::to_stdvec(&memo.answers[tool.as_str()]).expect("answers encode");
        Ok(request.tools.iter().map(encoded).collect())
    }

    /// For a process that builds once. `has_stale_answer` says that a file which the checker has read has changed.
    pub(crate) fn begin_one_shot(&mut self, has_stale_answer: bool) {
        self.is_one_shot = true;
        if has_stale_answer {
            (self.child, self.has_started_early) = (Node::start(SCRIPT).ok(), true);
        }
    }

    /// Ends a child that was started early and then not needed.
    pub(crate) fn stop_if_unused(&mut self) {
        self.child.take_if(|_| self.memos.is_empty());
    }

    /// Writes the caches that lack an answer.
    pub(crate) fn save(&mut self, db: &Database) {
        for (root, output_dir) in self.unsaved.drain() {
            put_cache(db, &output_dir, &[(CACHE.into(), vec![&self.memos[&root].to_bytes()])]);
        }
    }
}

pub(crate) fn decode_answer(db: &dyn Db, project: Project, tool: File, bytes: &[u8]) -> Checked {
    let answer = postcard::from_bytes(bytes).expect("`derive` encoded it");
    convert::to_checked(db, &answer, project.root(db), tool.path(db))
}

fn ask(child: &mut Option<Node>, request: &Message) -> Result<Update, CheckerError> {
    let timeout = timeout()?;
    let was_running = child.is_some();
    let mut node = child.take().map_or_else(|| Node::start(SCRIPT), Ok)?;
    match node.ask(request, timeout) {
        Ok(Reply::Update(update)) => {
            *child = Some(node);
            Ok(update)
        }
        Ok(Reply::NoTypeScript(reason)) => Err(CheckerError {
            cause: format!("the checker needs TypeScript 7.1 or later, and {reason}"),
            help: "install toolc from npm, which brings its own, or run `npm install --save-dev typescript@7`".into(),
        }),
        // It may have been killed while it was idle.
        Err(NodeError::Died(_)) if was_running => ask(child, request),
        Err(error) => Err(error.into()),
    }
}

fn timeout() -> Result<Duration, CheckerError> {
    let Ok(text) = env::var(TIMEOUT_VARIABLE) else { return Ok(DEFAULT_TIMEOUT) };
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(|| CheckerError {
        cause: format!("{TIMEOUT_VARIABLE} is {text:?}, which is not a time"),
        help: "set it to a number of seconds above zero, or unset it".into(),
    })
}

impl From<NodeError> for CheckerError {
    fn from(error: NodeError) -> Self {
        let help = match error {
            NodeError::Missing | NodeError::Start(_) => "install Node 20.19 or later, and put it on the PATH".into(),
            NodeError::Died(_) => {
                "check that Node is 20.19 or later and that `tsc --noEmit` runs, then try again".into()
            }
            NodeError::Silent(_) => format!("simplify the type, or allow more seconds with {TIMEOUT_VARIABLE}"),
        };
        CheckerError { cause: format!("the checker failed: {error}"), help }
    }
}
