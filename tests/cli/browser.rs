//! Headless Chromium, driven over the DevTools protocol on a pipe, so that no port is opened.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Output, Project, has_tool};

pub struct Browser {
    home: Project,
    process: Child,
    input: ChildStdin,
    inbox: Receiver<Value>,
    session: Option<String>,
    requests: u32,
}

impl Browser {
    /// Nothing, and a named skip, where there is no Chromium.
    pub fn start(test: &str) -> Option<Self> {
        has_tool("chromium", test).then(Self::launch)
    }

    fn launch() -> Self {
        let home = Project::new();
        let mut command = home.command("sh");
        // Chromium talks on descriptors 3 and 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
        command.args(["--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]);
        command.arg(format!("--user-data-dir={}", home.path("profile").display()));
        // Chromium refuses to start as root with its sandbox on.
        if Output::of(home.command("id").arg("-u")).stdout.trim() == "0" {
            command.arg("--no-sandbox");
        }
        let mut process = command.arg("about:blank").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            output.split(0).map_while(Result::ok).try_for_each(|it| sender.send(serde_json::from_slice(&it).unwrap()))
        });
        let mut browser = Self { home, process, input, inbox, session: None, requests: 0 };
        let target = browser.ask("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let attached = browser.ask("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        browser.ask("Page.enable", json!({}));
        browser.ask("Runtime.enable", json!({}));
        browser.resize(1280);
        browser
    }

    fn send(&mut self, method: &str, params: Value) {
        self.requests += 1;
        let mut request = json!({"id": self.requests, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = json!(session);
        }
        self.input.write_all(format!("{request}\0").as_bytes()).unwrap();
    }

    fn next(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let messages = std::iter::from_fn(|| self.inbox.recv_timeout(Duration::from_secs(180)).ok());
        let is_failure = |it: &Value| it["method"] == "Runtime.exceptionThrown" || it.get("error").is_some();
        messages.inspect(|it| assert!(!is_failure(it), "{it:#}")).find(is_wanted).expect("Chromium did not answer")
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.next(|message| message["id"] == self.requests)["result"].take()
    }

    /// Loads a page anew. `fragment` is empty, or starts with `#`.
    pub fn open(&mut self, html: &str, fragment: &str) {
        let name = format!("{}.html", self.requests);
        self.home.write(&name, html);
        self.send("Page.navigate", json!({"url": format!("file://{}{fragment}", self.home.path(&name).display())}));
        self.next(|message| message["method"] == "Page.frameNavigated");
        self.next(|message| message["method"] == "Page.loadEventFired");
    }

    /// The value of a JavaScript expression, once it has settled.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut outcome = self.ask("Runtime.evaluate", params);
        assert!(outcome.get("exceptionDetails").is_none(), "{outcome:#}");
        outcome["result"]["value"].take()
    }

    pub fn resize(&mut self, width: u32) {
        let metrics = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.ask("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Lays the page out as for A4 paper with the usual margins.
    pub fn prepare_to_print(&mut self) {
        self.resize(718);
        self.ask("Emulation.setEmulatedMedia", json!({"media": "print"}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Asked to close, it ends its helper processes too.
        if self.input.write_all(b"{\"id\": 0, \"method\": \"Browser.close\"}\0").is_ok() {
            while self.inbox.recv_timeout(Duration::from_secs(10)).is_ok() {}
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
