//! The binary, as a user or a script would run it.

mod audits;
mod boards;
mod classic;
mod constraints;
mod count;
mod evidence;
mod formats;
mod gpu;
mod help;
mod histories;
mod kept_work;
mod limits;
mod long_runs;
mod lost_work;
mod measure;
mod pictures;
mod pinning;
mod report;
mod scaling;
mod score;
mod squares;
mod stops;
mod systems;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

/// A folder to run commands in, and another for the user's state.
struct Desk(tempfile::TempDir, tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

const BINARY: &str = env!("CARGO_BIN_EXE_nqueens");

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// A journal line with a valid checksum, as `docs/checkpoints.md` defines it.
fn sealed(header_line: &str, text: &str) -> String {
    let header = header_line.rsplit_once(' ').map_or("", |(header, _)| header);
    format!("{text} {:08x}\n", crc32fast::hash(format!("{header}{text}").as_bytes()))
}

/// Whether the condition comes true within two minutes.
fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..12_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    })
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap())
    }

    /// A program that starts in this folder, and sees nothing of the real user's.
    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(&self.0).env_remove("RAYON_NUM_THREADS");
        command.env("XDG_STATE_HOME", self.1.path()).env("LOCALAPPDATA", self.1.path());
        command
    }

    /// `line` is split as a shell would, and may start with `NAME=value` settings.
    fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let settings: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
        let mut command = self.program(BINARY);
        command.args(&words[settings.len()..]).envs(settings);
        command
    }

    fn pipe(&self, line: &str, input: &str) -> Ran {
        assert_cmd::Command::from_std(self.command(line)).write_stdin(input).output().unwrap().into()
    }

    fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    fn spawn(&self, line: &str) -> Child {
        self.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a shell script in which `$0` is the binary.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Ran {
        self.program("sh").args(["-c", script, BINARY]).output().unwrap().into()
    }

    /// Runs a command that the binary has suggested, as a user would: in this system's shell.
    fn paste(&self, line: &str) -> Ran {
        let mut shell = self.program(if cfg!(windows) { "cmd" } else { "/bin/sh" });
        #[cfg(windows)]
        std::os::windows::process::CommandExt::raw_arg(shell.args(["/s", "/c"]), format!("\"{line}\""));
        #[cfg(not(windows))]
        shell.args(["-c", line]);
        shell.env("PATH", Path::new(BINARY).parent().unwrap()).output().unwrap().into()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Waits until a file holds the text.
    fn wait_for(&self, name: &str, text: &str) {
        assert!(eventually(|| self.read(name).contains(text)), "{name} never held {text:?}");
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }
}

impl Ran {
    /// Asserts the exit code, and that standard error says this.
    #[track_caller]
    fn ends(self, code: i32, saying: &str) -> Self {
        assert!(self.code == Some(code) && self.err.contains(saying), "expected exit {code} and {saying:?}: {self:?}");
        self
    }

    #[track_caller]
    fn ok(self) -> String {
        self.ends(0, "").out
    }

    /// Asserts exit 2, no results, and one line that names the cause.
    #[track_caller]
    fn refused(self, cause: &str) {
        assert!(self.out.is_empty() && self.err.lines().count() == 1, "{self:?}");
        self.ends(2, cause);
    }

    /// The commands that it has suggested.
    fn commands(&self) -> Vec<&str> {
        self.err.lines().filter(|line| line.starts_with("  nqueens ")).collect()
    }

    /// The results of its JSON.
    #[track_caller]
    fn results(&self) -> Vec<Value> {
        serde_json::from_value(self.json()["results"].take()).unwrap()
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

#[test]
fn the_examples_in_the_docs_are_true() {
    // The examples that write files run in the `.in` folder beside a copy of their page.
    let desk = Desk::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for folder in ["audits.in", "checkpoints.in"] {
        std::fs::create_dir(desk.path(folder)).unwrap();
    }
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
    for page in pages.filter(|page| page.is_file()).chain([root.join("README.md")]) {
        std::fs::copy(&page, desk.0.path().join(page.file_name().unwrap())).unwrap();
    }
    trycmd::TestCases::new().case(desk.path("*.md"));
}

/// A checkpoint of the join as release 0.1.0 began one, so that a run on it keeps to scheme 1.
fn begun_in_scheme_1(size: usize) -> String {
    sealed("", &format!("nqueens checkpoint 1 n={size} method=join passes=1"))
}
