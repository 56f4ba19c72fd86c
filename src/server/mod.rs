//! The language server. One thread reads messages, and checks a file whenever none is waiting.

mod actions;
mod diagnostics;
mod location;
mod open_project;

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit,
    LogMessage, Notification as _, PublishDiagnostics,
};
use lsp_types::request::{CodeActionRequest, RegisterCapability, Request as _, Shutdown};
use lsp_types::{
    CodeActionOrCommand, CodeActionParams, Diagnostic, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, InitializeParams, LogMessageParams, MessageType, PublishDiagnosticsParams,
    TextDocumentSyncKind, Uri,
};
use serde_json::{from_value, json};

use self::open_project::OpenProject;
use crate::error::Error;
use crate::finding::Finding;
use crate::workspace::locate_unsaved;

struct Server {
    connection: Connection,
    /// The folders that the editor has open. They stand in for the working directory.
    folders: Vec<PathBuf>,
    /// By root. Each is dropped with its last open file.
    projects: BTreeMap<PathBuf, OpenProject>,
    documents: BTreeMap<Uri, Document>,
    /// The open files whose diagnostics may be out of date, the one being edited first.
    stale: VecDeque<Uri>,
    is_shut_down: bool,
}

struct Document {
    root: PathBuf,
    path: String,
    version: i32,
    findings: Vec<Finding>,
    /// What the editor was last sent for this version.
    published: Option<Vec<Diagnostic>>,
}

pub fn run() -> Result<ExitCode, Error> {
    let (connection, threads) = Connection::stdio();
    let folders = initialize(&connection).map_err(|error| {
        Error::new(format!("the editor did not start a session: {error}"))
            .advise("`jitterlint server` speaks the Language Server Protocol, and is for an editor to run")
    })?;
    let (projects, documents, stale) = Default::default();
    let was_shut_down = Server { connection, folders, projects, documents, stale, is_shut_down: false }.serve();
    threads.join().map_err(|error| Error::new(format!("cannot talk to the editor: {error}")))?;
    Ok(ExitCode::from(u8::from(!was_shut_down)))
}

/// Returns the folders that the editor has open.
fn initialize(connection: &Connection) -> Result<Vec<PathBuf>, Box<dyn std::error::Error>> {
    let (id, params) = connection.initialize_start()?;
    let InitializeParams { capabilities, workspace_folders, .. } = from_value(params)?;
    let offered = json!({
        "textDocumentSync": {"openClose": true, "change": TextDocumentSyncKind::FULL, "save": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    });
    let about = json!({"name": "jitterlint", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": offered, "serverInfo": about}))?;
    let watching = capabilities.workspace.and_then(|workspace| workspace.did_change_watched_files);
    if watching.is_some_and(|watching| watching.dynamic_registration == Some(true)) {
        let options = json!({"watchers": [{"globPattern": "**/*"}]});
        let watch = json!({"id": "files", "method": DidChangeWatchedFiles::METHOD, "registerOptions": options});
        let request = Request::new(0.into(), RegisterCapability::METHOD.into(), json!({"registrations": [watch]}));
        connection.sender.send(request.into())?;
    }
    let folders = workspace_folders.into_iter().flatten().filter_map(|folder| location::path_of(&folder.uri));
    Ok(folders.filter_map(|folder| folder.canonicalize().ok()).collect())
}

impl Server {
    /// Returns whether the editor asked for the end.
    fn serve(mut self) -> bool {
        loop {
            let (inbox, next_look) = (&self.connection.receiver, self.projects.values().map(OpenProject::due).min());
            let received = match next_look {
                _ if !self.stale.is_empty() => inbox.try_recv().map_err(|error| error.is_disconnected()),
                Some(due) => inbox.recv_deadline(due).map_err(|error| error.is_disconnected()),
                None => inbox.recv().map_err(|_| true),
            };
            match received {
                Ok(Message::Notification(notification)) if notification.method == Exit::METHOD => break,
                Ok(Message::Notification(notification)) => self.notice(notification),
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Response(_)) => {}
                Err(true) => break,
                Err(false) => match self.stale.pop_front() {
                    Some(uri) => self.check(&uri),
                    None => self.look_at_the_disk(),
                },
            }
        }
        self.is_shut_down
    }

    fn notice(&mut self, Notification { method, params }: Notification) {
        let outcome = match method.as_str() {
            DidOpenTextDocument::METHOD => from_value(params).map(|params| self.open(params)),
            DidChangeTextDocument::METHOD => from_value(params).map(|params| self.change(params)),
            DidCloseTextDocument::METHOD => from_value(params).map(|params| self.close(params)),
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {
                self.projects.values_mut().for_each(OpenProject::look_soon);
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            let message = format!("cannot read {method}: {error}");
            self.notify::<LogMessage>(LogMessageParams { typ: MessageType::ERROR, message });
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let refusal = |code: ErrorCode, message: String| Response::new_err(id.clone(), code as i32, message);
        let response = match method.as_str() {
            _ if self.is_shut_down => refusal(ErrorCode::InvalidRequest, "the server is shut down".into()),
            Shutdown::METHOD => {
                self.is_shut_down = true;
                self.stale.clear();
                self.projects.clear();
                Response::new_ok(id, ())
            }
            CodeActionRequest::METHOD => match from_value(params) {
                Ok(params) => Response::new_ok(id, self.actions(&params)),
                Err(error) => refusal(ErrorCode::InvalidParams, error.to_string()),
            },
            _ => refusal(ErrorCode::MethodNotFound, format!("{method} is not supported")),
        };
        self.send(response);
    }

    fn open(&mut self, DidOpenTextDocumentParams { text_document: opened }: DidOpenTextDocumentParams) {
        let Some(file) = location::path_of(&opened.uri) else { return };
        let folder = self.folders.iter().filter(|folder| file.starts_with(folder)).max();
        let (root, path) = locate_unsaved(&file, folder.map(PathBuf::as_path).or(file.parent()).unwrap_or(&file));
        self.projects.entry(root.clone()).or_insert_with(|| OpenProject::open(root.clone()));
        let document = Document { root, path, version: opened.version, findings: Vec::new(), published: None };
        self.documents.insert(opened.uri.clone(), document);
        self.edit(opened.uri, opened.version, opened.text);
    }

    fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, mut content_changes }: DidChangeTextDocumentParams,
    ) {
        if let Some(whole) = content_changes.pop() {
            self.edit(text_document.uri, text_document.version, whole.text);
        }
    }

    fn edit(&mut self, uri: Uri, version: i32, text: String) {
        let Some(document) = self.documents.get_mut(&uri) else { return };
        let Some(open) = self.projects.get_mut(&document.root) else { return };
        (document.version, document.published) = (version, None);
        open.set_text(&document.path, Some(text));
        let root = document.root.clone();
        self.mark_stale(&root);
        self.stale.retain(|other| *other != uri);
        self.stale.push_front(uri);
    }

    fn close(&mut self, DidCloseTextDocumentParams { text_document: closed }: DidCloseTextDocumentParams) {
        let Some(Document { root, path, .. }) = self.documents.remove(&closed.uri) else { return };
        self.projects.retain(|root, _| self.documents.values().any(|document| document.root == *root));
        if let Some(open) = self.projects.get_mut(&root) {
            open.set_text(&path, None);
        }
        self.mark_stale(&root);
        self.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(closed.uri, Vec::new(), None));
    }

    /// A wait's answers may come from any file of its project.
    fn mark_stale(&mut self, root: &Path) {
        for (uri, document) in &self.documents {
            if document.root == root && !self.stale.contains(uri) {
                self.stale.push_back(uri.clone());
            }
        }
    }

    fn look_at_the_disk(&mut self) {
        let looks = self.projects.iter_mut().map(|(root, open)| open.look_if_due().then(|| root.clone()));
        for root in Vec::from_iter(looks.flatten()) {
            self.mark_stale(&root);
        }
    }

    fn check(&mut self, uri: &Uri) {
        let Some(document) = self.documents.get_mut(uri) else { return };
        let Some(open) = self.projects.get(&document.root) else { return };
        let diagnostics;
        (document.findings, diagnostics) = match open.check(&document.path) {
            Ok(project) => (project.reported().cloned().collect(), diagnostics::of_project(&project, uri)),
            Err(error) => (Vec::new(), vec![diagnostics::of_error(&error, &document.root.join(&document.path))]),
        };
        if document.published.replace(diagnostics.clone()).as_ref() != Some(&diagnostics) {
            let version = Some(document.version);
            self.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri.clone(), diagnostics, version));
        }
    }

    fn actions(&mut self, params: &CodeActionParams) -> Vec<CodeActionOrCommand> {
        let uri = &params.text_document.uri;
        let edits_elsewhere = |document: &Document| {
            let mut edits = document.findings.iter().flat_map(|finding| &finding.fix.edits);
            edits.any(|edit| edit.place.source.path != document.path)
        };
        // Edits must fit the text as it is now, and another file may have been saved since the last look.
        if self.stale.contains(uri) || self.documents.get(uri).is_some_and(edits_elsewhere) {
            self.stale.retain(|other| other != uri);
            self.check(uri);
        }
        let findings = self.documents.get(uri).into_iter().flat_map(|document| &document.findings);
        actions::on_lines(findings, params).into_iter().map(Into::into).collect()
    }

    fn notify<N: lsp_types::notification::Notification>(&self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor is gone, the inbox closes too, and that ends the loop.
        let _ = self.connection.sender.send(message.into());
    }
}
