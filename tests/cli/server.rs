//! The language server, message by message.

use std::io::BufReader;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::samples::{HOURLY, NOTHING, assert_stops, module};
use crate::support::{BINARY, Project, files_below};

struct Editor<'p> {
    project: &'p Project,
    server: Child,
    input: ChildStdin,
    inbox: Receiver<Message>,
}

impl<'p> Editor<'p> {
    fn start(project: &'p Project) -> Self {
        let mut command = project.command(BINARY);
        let mut server = command.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|it| sender.send(it))
        });
        let mut editor = Self { project, server, input, inbox };
        let folders = json!([{"uri": editor.uri(""), "name": ""}]);
        editor.ask("initialize", json!({"capabilities": {}, "workspaceFolders": folders})).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, path: &str) -> String {
        let file = self.project.path(path).to_string_lossy().replace('\\', "/");
        format!("file:///{}", file.trim_start_matches('/'))
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    fn next<T>(&self, wanted: impl Fn(Message) -> Option<T>) -> T {
        let mut messages = std::iter::from_fn(|| self.inbox.recv_timeout(Duration::from_secs(60)).ok());
        messages.find_map(wanted).expect("the server sent no such message")
    }

    /// The result, or the code of the error.
    fn ask(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        let response =
            self.next(|message| if let Message::Response(response) = message { Some(response) } else { None });
        response.response_result.map_err(|error| error.code)
    }

    /// The next diagnostics for a file, each as `path:line rule`.
    fn shown(&self, path: &str) -> Vec<String> {
        let params = self.next(|message| match message {
            Message::Notification(notice) if notice.params["uri"] == self.uri(path) => Some(notice.params),
            _ => None,
        });
        let describe = |it: &Value| {
            let line = it["range"]["start"]["line"].as_u64().unwrap() + 1;
            format!("{path}:{line} {}", it["code"].as_str().or(it["message"].as_str()).unwrap())
        };
        params["diagnostics"].as_array().unwrap().iter().map(describe).collect()
    }

    fn open(&mut self, path: &str, text: &str) -> Vec<String> {
        let document = json!({"uri": self.uri(path), "languageId": "", "version": 1, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
        self.shown(path)
    }

    fn actions(&mut self, path: &str, line: usize) -> Vec<Value> {
        let (uri, at) = (self.uri(path), json!({"line": line - 1, "character": 0}));
        let params =
            json!({"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": {"diagnostics": []}});
        serde_json::from_value(self.ask("textDocument/codeAction", params).unwrap()).unwrap()
    }

    /// The text that each quick fix on a line would write first.
    fn quick_fixes(&mut self, path: &str, line: usize) -> Vec<String> {
        let uri = self.uri(path);
        let text = |action: &Value| action["edit"]["changes"][&uri][0]["newText"].as_str().unwrap().to_owned();
        self.actions(path, line).iter().map(text).collect()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
fn every_open_file_has_the_findings_of_check() {
    for fixture in ["demo", "python/across-files", "go/across-files", "libraries/own", "schedules/helm"] {
        let project = Project::from_fixture(fixture);
        let mut editor = Editor::start(&project);
        let open = |path: &String| editor.open(path, &project.read(path));
        let shown: Vec<_> = files_below(project.root()).iter().flat_map(open).collect();
        assert!(!shown.is_empty() && shown == project.findings(&[]), "{fixture}: {shown:?}");
    }
}

#[test]
fn a_caller_that_appears_on_disk_is_followed() {
    let helper = module(&["poll"]).replace("(url):", "(url, period):").replace("30", "period");
    let project = Project::new().with("helper.py", &helper).with("main.py", "");
    let mut editor = Editor::start(&project);
    assert_eq!(editor.open("helper.py", &helper), ["helper.py:9 fixed-interval"]);
    let caller = "import random\nfrom helper import poll\n\npoll('u', random.uniform(20, 40))\n";
    project.write("main.py", caller);
    editor.tell("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(editor.shown("helper.py"), NOTHING);
    std::fs::remove_file(project.path("main.py")).unwrap();
    assert_eq!(editor.shown("helper.py"), ["helper.py:9 fixed-interval"]);
    project.write("new.py", caller);
    assert_eq!(editor.shown("helper.py"), NOTHING);
}

#[test]
fn a_shared_file_outside_the_project_and_the_baseline_are_followed() {
    let shared = Project::new().with("org.toml", "");
    let extends = format!("extends = '{}'\nbaseline = 'known'", shared.path("org.toml").display());
    let project = Project::new().with("jitterlint.toml", extends).with("known", "").with("crontab", HOURLY);
    let mut editor = Editor::start(&project);
    assert_eq!(editor.open("crontab", HOURLY), ["crontab:1 aligned-cron"]);
    shared.write("org.toml", "ignore = ['aligned-cron']");
    assert_eq!(editor.shown("crontab"), NOTHING);
    shared.write("org.toml", "");
    assert_eq!(editor.shown("crontab"), ["crontab:1 aligned-cron"]);
    project.run(&["--write-baseline", "known"]);
    assert_eq!(editor.shown("crontab"), NOTHING);
}

#[test]
fn a_suppression_is_written_in_the_style_of_its_file() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("crontab", &HOURLY.replace('\n', "\r\n"));
    assert_eq!(editor.quick_fixes("crontab", 1).last().unwrap(), "# jitterlint: ignore[aligned-cron] \r\n");
    editor.open("app.go", &crate::programs::GO.after(""));
    assert_eq!(editor.quick_fixes("app.go", 7).last().unwrap(), "        // jitterlint: ignore[fixed-interval] \n");
    assert_eq!(editor.quick_fixes("app.go", 6), NOTHING);
    assert_eq!(editor.open("vercel.json", r#"{"crons": [{"path": "/a", "schedule": "0 * * * *"}]}"#).len(), 1);
    assert!(editor.quick_fixes("vercel.json", 1).iter().all(|text| !text.contains("jitterlint")));
}

#[test]
fn each_grade_of_fix_is_offered_as_what_it_is() {
    for fixture in ["demo", "fixes/python"] {
        let project = Project::from_fixture(fixture);
        let mut editor = Editor::start(&project);
        for finding in project.report(&[])["findings"].as_array().unwrap() {
            let (path, rule) = (finding["path"].as_str().unwrap(), finding["rule"].as_str().unwrap());
            editor.open(path, &project.read(path));
            let actions = editor.actions(path, finding["line"].as_u64().unwrap() as usize);
            let preferred = |start: String| {
                let action = actions.iter().find(|it| it["title"].as_str().unwrap().starts_with(&start))?;
                action["isPreferred"].as_bool()
            };
            let expected = match finding["fix"]["safety"].as_str().unwrap() {
                "safe" => [Some(true), None],
                "unsafe" => [None, Some(false)],
                _ => [None, None],
            };
            assert_eq!([format!("Fix {rule}"), format!("Unsafe fix for {rule}")].map(preferred), expected, "{finding}");
        }
    }
}

#[test]
fn wrong_messages_cost_nothing_and_the_end_is_clean() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.tell("textDocument/didOpen", json!({"textDocument": 1}));
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": "untitled:1"}}));
    assert_eq!(editor.ask("textDocument/hover", json!({})), Err(-32601));
    assert_eq!(editor.ask("textDocument/codeAction", json!({})), Err(-32602));
    assert_eq!(editor.open("crontab", HOURLY).len(), 1);
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("crontab")}}));
    assert_eq!(editor.shown("crontab"), NOTHING);
    assert_eq!(editor.ask("shutdown", Value::Null), Ok(Value::Null));
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
    assert_stops(&project.run_with_input(&["server"], "hello\n"), &["for an editor to run"]);
}
