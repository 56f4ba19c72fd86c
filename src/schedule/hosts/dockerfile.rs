//! Dockerfiles: the schedules that they write, and the crontabs that they copy in.

use super::crontab::{self, Kind};
use super::daemon::Daemon;
use super::{Outcome, installer};
use crate::paths;
use crate::schedule::jobs::Jobs;
use crate::schedule::shell::{Shell, Word};
use crate::schedule::text::Text;
use crate::source::{Place, Span};
use crate::workspace::Files;

struct Instruction {
    /// In upper case.
    keyword: String,
    /// On one line, without the keyword's own flags.
    arguments: Text,
    /// Its here-documents, each with its closing line.
    documents: Text,
}

pub fn read(jobs: &mut Jobs) -> Outcome {
    let (instructions, comments) = parse(&Text::of_file(&jobs.source));
    jobs.comments(comments);
    let daemon = Daemon::of_dockerfile(&jobs.source.text);
    let mut shell = Shell::new(daemon == Daemon::BusyBox);
    for Instruction { keyword, arguments, documents } in instructions {
        shell.is_build = !matches!(keyword.as_str(), "CMD" | "ENTRYPOINT");
        // A here-document reads the same in a shell, once a command stands before it.
        let mut script = match keyword.as_str() {
            "RUN" | "CMD" | "ENTRYPOINT" if arguments.starts_with('[') && arguments.ends_with(']') => {
                shell.read_words(exec_form(&arguments));
                continue;
            }
            "RUN" if regex!(r"^<<\S+$").is_match(&arguments) => {
                shell.read(&documents);
                continue;
            }
            "ENV" | "ARG" => match regex!(r"^(\w+)\s+([^=].*)").captures(&arguments) {
                Some(pair) => {
                    let value = shell.expand(&arguments.part(pair[2].trim_matches('"')));
                    shell.assign(&pair[1], value);
                    continue;
                }
                None => arguments.blank(),
            },
            "RUN" | "CMD" | "ENTRYPOINT" => arguments.blank(),
            "COPY" | "ADD" if !documents.is_empty() => arguments.made_up("tee "),
            _ => continue,
        };
        script.push(&arguments);
        script.push_str("\n");
        script.push(&documents);
        shell.read(&script);
    }
    installer::find(jobs, shell, daemon)
}

/// The kind of crontab that a Dockerfile in the same folder, or one above, makes of a file, and the cron that runs it.
pub fn installed_kind(files: &Files, path: &str) -> Option<(Kind, Daemon)> {
    let is_dockerfile = |path: &&String| regex!("(?i)dockerfile|containerfile").is_match(paths::file_name(path));
    let dockerfiles = paths::ancestors(path).flat_map(|folder| files.in_folder(folder)).filter(is_dockerfile);
    dockerfiles.filter_map(|dockerfile| files.read(dockerfile).ok()).find_map(|source| {
        let (instructions, _) = parse(&Text::of_file(&source));
        let mut copies = instructions.iter().filter(|it| matches!(it.keyword.as_str(), "COPY" | "ADD"));
        let target = copies.find_map(|copy| {
            let words: Vec<_> =
                copy.arguments.split([' ', '\t', '[', ']', '"', ',']).filter(|it| !it.is_empty()).collect();
            let (target, sources) = words.split_last()?;
            // The build context is the Dockerfile's folder, or one above it.
            let names_file =
                |from: &&str| paths::ancestors(&source.path).any(|context| paths::join(context, from) == path);
            let name = if target.ends_with('/') { paths::file_name(path) } else { "" };
            sources.iter().any(names_file).then(|| format!("{target}{name}"))
        })?;
        let daemon = Daemon::of_dockerfile(&source.text);
        Some((installer::on_image(crontab::kind_of(&target).unwrap_or(Kind::Unclear), daemon), daemon))
    })
}

fn exec_form(arguments: &Text) -> Vec<Word> {
    let strings = regex!(r#""(?:\\.|[^"\\])*""#).find_iter(arguments);
    let decoded = strings.filter_map(|string| {
        let value: String = serde_json::from_str(string.as_str()).ok()?;
        let mut text = Text::decoded(&arguments.part(string.as_str()).place(), &value);
        // A backslash added here would have to be escaped for JSON as well.
        text.mark_expanded(0, if string.as_str().contains("\\\"") { 2 } else { 0 });
        Some(Word::from(text))
    });
    decoded.collect()
}

/// The instructions and the comments.
fn parse(file: &Text) -> (Vec<Instruction>, Vec<Place>) {
    let (mut instructions, mut comments, mut joined) = (Vec::new(), Vec::new(), file.blank());
    let mut lines = file.lines();
    while let Some(line) = lines.next() {
        if line.trim_start().starts_with('#') {
            comments.push(file.part(line.trim()).place());
            continue;
        }
        let continued = line.trim_end().strip_suffix('\\');
        joined.push(&file.part(continued.unwrap_or(line)));
        if continued.is_some() || line.trim().is_empty() {
            continue;
        }
        let whole = std::mem::replace(&mut joined, file.blank());
        let Some(parts) = regex!(r"^\s*(?i:ONBUILD\s+)?(\w+)\s+(?:--\S+\s+)*(.*)").captures(&whole) else { continue };
        let mut documents = file.blank();
        for opening in regex!(r#"(?:^|[^<])<<-?["']?([A-Za-z_]\w*)"#).captures_iter(&parts[2]) {
            let body = lines.clone().position(|line| line.trim() == &opening[1]).map_or(usize::MAX, |at| at + 1);
            for line in lines.by_ref().take(body) {
                documents.push_range(file, Span::of(line, file).range());
                documents.push_str("\n");
            }
        }
        let arguments = whole.part(parts[2].trim());
        instructions.push(Instruction { keyword: parts[1].to_ascii_uppercase(), arguments, documents });
    }
    (instructions, comments)
}
