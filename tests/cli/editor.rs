//! The language server in headless Neovim, set up as the manual says, and `--stdin-filename`.

use std::path::Path;

use serde_json::{Value, json};

use crate::samples::{HOURLY, assert_stops, module};
use crate::support::{BINARY, Output, Project, has_recent_tool, repository};

/// Each step edits as a person would, then waits for the editor to show something else.
const SESSION: &str = r#"
local seen = {}
local function shown(buffer)
  local describe = function(it) return (it.lnum + 1) .. " " .. (it.code or it.message) end
  local all = vim.tbl_map(describe, vim.diagnostic.get(buffer))
  table.sort(all)
  return all
end
local function step(name, act, buffer)
  local before = shown(buffer or 0)
  act()
  assert(vim.wait(60000, function() return not vim.deep_equal(shown(buffer or 0), before) end), name)
  seen[name] = shown(buffer or 0)
end
local function quick_fix(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end
local function set_line(line, text) vim.api.nvim_buf_set_lines(0, line - 1, line, true, { text }) end

step("opened", function() vim.cmd.edit("poll.py") end)
local poll, first = vim.api.nvim_get_current_buf(), vim.diagnostic.get(0)[1]
seen.marked = vim.api.nvim_buf_get_text(0, first.lnum, first.col, first.end_lnum, first.end_col, {})[1]
seen.related = vim.tbl_map(function(it) return vim.fs.basename(it.location.uri) end, first.user_data.lsp.relatedInformation)

step("fixed", function() quick_fix(8, "Fix") end)
seen.fixed_text = vim.trim(vim.fn.getline(vim.fn.search("time.sleep")))
step("undone", function() vim.cmd("silent undo") end)
step("no_reason", function() quick_fix(8, "Suppress") end)
step("reason", function() set_line(8, vim.fn.getline(8) .. "one instance") end)
step("comment_deleted", function() vim.cmd("8delete") end)

vim.cmd.edit("settings.py")
step("other_buffer", function() set_line(1, "import random; PERIOD = random.uniform(20, 40)") end, poll)
step("other_buffer_dropped", function() vim.cmd("bwipeout!") end, poll)
step("bad_configuration", function() vim.fn.writefile({ "ignor = []" }, "jitterlint.toml") end, poll)
step("configuration", function() vim.fn.writefile({ "ignore = ['fixed-interval']" }, "jitterlint.toml") end, poll)
io.stdout:write(vim.json.encode(seen))
"#;

#[test]
fn neovim_shows_findings_as_text_changes_and_applies_quick_fixes() {
    if !has_recent_tool("nvim --version", [0, 11], "neovim_shows_findings_as_text_changes_and_applies_quick_fixes") {
        return;
    }
    let code = "import time\nimport requests\nfrom settings import PERIOD\n\ndef poll(url):\n    while True:\n        \
                requests.get(url)\n        print('🦀'); time.sleep(PERIOD)\n";
    let project = Project::new().with("poll.py", code).with("settings.py", "PERIOD = 30\n").with("jitterlint.toml", "");
    let manual = std::fs::read_to_string(repository().join("docs/editor.md")).unwrap();
    let set_up = manual.split("```lua").nth(1).unwrap().split("```").next().unwrap();
    let home = Project::new().with("init.lua", set_up).with("session.lua", SESSION);
    let others = std::env::var_os("PATH").unwrap();
    let path = [Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&others));
    let mut command = project.command("nvim");
    command.env("PATH", std::env::join_paths(path).unwrap());
    command.envs(["CONFIG", "DATA", "STATE", "CACHE"].map(|kind| (format!("XDG_{kind}_HOME"), home.root())));
    command.args(["--headless", "-n", "-u"]).arg(home.path("init.lua")).arg("-l").arg(home.path("session.lua"));
    let mut seen = Output::of(&mut command).json();

    assert!(seen["related"].take().as_array().unwrap().contains(&json!("settings.py")));
    assert!(seen["fixed_text"].take().as_str().unwrap().starts_with("print('🦀'); time.sleep(PERIOD * random."));
    let finding = ["8 fixed-interval"];
    let expected = json!({
        "opened": finding,
        "marked": "time.sleep(PERIOD)",
        "related": null,
        "fixed": [],
        "fixed_text": null,
        "undone": finding,
        "no_reason": ["8 line 8: this suppression has no effect until a reason follows the `]`", "9 fixed-interval"],
        "reason": [],
        "comment_deleted": finding,
        "other_buffer": [],
        "other_buffer_dropped": finding,
        "bad_configuration": ["1 not checked: jitterlint.toml:1: unknown key `ignor`; did you mean `ignore`?"],
        "configuration": [],
    });
    assert_eq!(seen, expected);
    assert_eq!(project.read("poll.py"), code);
}

fn piped(project: &Project, path: &str, text: impl AsRef<[u8]>) -> Value {
    project.run_with_input(&["--format", "json", "--stdin-filename", path, "-"], text).json()
}

#[test]
fn text_on_stdin_is_judged_as_if_it_were_saved() {
    let script = format!("#!/usr/bin/env python3\n{}", module(&["poll"]));
    for (path, text) in [("old.py", &*module(&["poll"])), ("new/crontab", HOURLY), ("daemon", &script)] {
        let project = Project::new().with("old.py", "").with("jitterlint.toml", "severity.fixed-interval = 'error'");
        let unsaved = piped(&project, path, text);
        assert_eq!(unsaved["summary"]["findings"], 1, "{path}");
        assert_eq!(unsaved, project.with(path, text).report(&[path]));
    }
}

#[test]
fn text_on_stdin_is_skipped_and_limited_as_a_file_is() {
    let project = Project::new();
    assert_eq!(piped(&project, "tests/poll.py", module(&["poll"]))["summary"]["files"], 0);
    assert_eq!(
        piped(&project, "a.py", "#\n".repeat(3 << 20))["problems"][0]["message"],
        "is larger than the limit of 4 MiB"
    );
    assert_stops(&project.run(&["--stdin-filename", "a.py", "b.py"]), &["stdin only"]);
    assert_stops(&project.run(&["--stdin-filename", "."]), &["is a folder"]);
    assert_stops(&project.run(&["--stdin-filename", "a.py", "--fix"]), &["cannot be used with"]);
}
