//! Hands one file's records to the rules, and gives each finding its fix.

use crate::analysis::{Analysed, Analyser};
use crate::finding::{Finding, Fix, Severity};
use crate::language::Language;
use crate::schedule::{self, Scheduled};
use crate::settings::Depth;
use crate::wait::{Found, Wait};
use crate::workspace::{ReadError, SkipReason};
use crate::{budget, fix, rules};

/// A wait, with what the rules made of it.
#[derive(Clone, Debug)]
pub struct Judged {
    pub wait: Wait,
    pub findings: Vec<Finding>,
}

pub fn source_file<'p>(analyser: &Analyser<'p>, path: &str, language: Language) -> Result<Found<Judged>, ReadError> {
    let index = analyser.index();
    let settings = index.files.settings;
    let judge = |mut analysed: Analysed<'p>| {
        if settings.depth == Depth::Audit || rules::any_applies(&analysed.wait) {
            analysed.wait.population = analyser.census(&analysed.wait);
        }
        let Analysed { wait, subject, .. } = &analysed;
        let plan = |severity| match severity == Severity::Note && settings.hides_notes && settings.depth != Depth::Audit
        {
            true => Fix::default(),
            false => fix::plan(analyser, &analysed, &analyser.openers(subject)),
        };
        let mut findings = budget::apart(|| rules::judge(wait, plan));
        for finding in findings.iter_mut().filter(|finding| !finding.rule.is_about_jitter()) {
            finding.fix.code = fix::advise(finding.rule.cure, &analysed);
        }
        Judged { wait: analysed.wait, findings }
    };
    let mut found = analyser.read(path)?.map(judge);
    found.waits.retain(|judged| settings.depth == Depth::Audit || !judged.findings.is_empty());
    if !found.waits.is_empty() && !settings.no_exclude && index.is_test_module(path, language) {
        return Err(ReadError::Skipped(SkipReason::Test));
    }
    Ok(found)
}

pub fn schedule_file(analyser: &Analyser, path: &str) -> Result<Found<Judged>, ReadError> {
    let judge = |Scheduled { mut wait, fix }| {
        wait.population = analyser.census(&wait);
        Judged { findings: rules::judge(&wait, |_| fix::qualify_schedule(&wait, fix)), wait }
    };
    Ok(schedule::read(analyser.index().files, path)?.map(judge))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::settings::Settings;
    use crate::workspace::{Files, Overlay};

    fn check(path: &str, text: &str) -> Found<Judged> {
        let (settings, overlay) = (Settings::default(), Overlay::from([(path.to_owned(), text.to_owned())]));
        let files = Files::new(Path::new("/nonexistent"), "", &settings, &overlay);
        schedule_file(&Analyser::new(&files, &[]), path).unwrap()
    }

    #[test]
    fn any_crontab_entry_on_the_hour_is_found_and_its_fix_settles() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let (path, user) =
                rng.choice([("crontab", ""), ("etc/cron.d/a", "mon"), ("debian/a.cron.d", "root")]).unwrap();
            let minute = rng.choice(["0", "00", "*/30", "0,45", "0-59/30"]).unwrap();
            let command = rng.choice(["7z a b", "cd /é && ./run", "sleep $((RANDOM % 9)); run", "date +%F"]).unwrap();
            let words =
                ["", minute, &rng.u8(..24).to_string(), "*", "Jan-mar", "SUN", user, command].map(str::to_owned);
            let mut text =
                words.join(rng.choice([" ", "\t", " \t "]).unwrap()) + rng.choice(["", "\n", "\r\n"]).unwrap();
            let edit = check(path, &text).waits[0].findings[0].fix.edits[0].clone();
            text.replace_range(edit.place.span.range(), &edit.text);
            let fixed = check(path, &text);
            assert!(fixed.problems.is_empty() && fixed.waits[0].findings.is_empty(), "{path}: {text}");
        }
    }

    #[test]
    fn noise_yields_only_places_inside_the_file() {
        let pieces = [
            "0 0 * * * ",
            "@daily ",
            "*",
            " ",
            "\n",
            "\r",
            "%",
            "\\",
            "$(",
            "$((",
            "${",
            ")",
            "}",
            "'",
            "\"",
            "`",
            "<<",
            "é",
            "\u{a0}",
            "sleep ",
            "RANDOM",
            "=",
            "#",
            "{{",
            "}}",
            "-",
            "|",
            "&",
            "sh -c ",
            "echo ",
            ">",
            "(",
            "{ ",
            "root ",
        ];
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..5_000 {
            let text: String = (0..rng.usize(..14)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let text = format!("{}{text}", rng.choice(["", "0 0 * * * "]).unwrap());
            for judged in check("etc/cron.d/a", &text).waits {
                let edits = judged.findings.iter().flat_map(|finding| &finding.fix.edits).map(|edit| &edit.place);
                assert!(
                    edits.chain([&judged.wait.place]).all(|place| text.get(place.span.range()).is_some()),
                    "{text:?}"
                );
            }
        }
    }
}
