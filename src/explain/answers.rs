//! A wait's answers in plain words, with what is known of this wait in particular.

use crate::source::Evidence;
use crate::terms::{self, Term};
use crate::wait::{Delay, Reach, Wait, Weakness, duration};

pub struct Answered<'w> {
    pub term: Term,
    pub words: String,
    pub evidence: &'w [Evidence],
}

pub fn of(wait: &Wait) -> Vec<Answered<'_>> {
    let particulars = [
        (role(wait), &wait.role.evidence),
        (delay(wait), &wait.delay.evidence),
        (reach(wait), &wait.reach.evidence),
        (Some(wait.population.basis.reason().into()), &wait.population.evidence),
    ];
    let answers = terms::of(wait).into_iter().zip(particulars);
    answers
        .map(|(term, (words, evidence))| Answered { words: words.unwrap_or(term.meaning.into()), term, evidence })
        .collect()
}

fn role(wait: &Wait) -> Option<String> {
    let schedule = wait.schedule.as_ref()?;
    Some(format!("it is a schedule that {} runs {}", schedule.host, schedule.when))
}

fn delay(wait: &Wait) -> Option<String> {
    Some(match wait.delay.value {
        Delay::Fixed => format!("no, every instance waits {}", duration(wait.seconds?)),
        Delay::Growing if !wait.first_rounds.is_empty() => {
            let lengths = Vec::from_iter(wait.first_rounds.iter().copied().map(duration));
            format!("no, it grows, but alike on every instance: {}", lengths.join(", "))
        }
        Delay::Weak(Weakness::ConstantSeed) => "no, a constant seed gives every instance the same draws".into(),
        Delay::Weak(Weakness::Truncated) => "no, the random part is cut off".into(),
        Delay::Weak(Weakness::Narrow) => "hardly, the random part is too small".into(),
        Delay::Weak(Weakness::Unused) => "no, the random number never reaches the wait".into(),
        Delay::Weak(Weakness::Capped) => "only until the backoff reaches its cap".into(),
        _ => return None,
    })
}

fn reach(wait: &Wait) -> Option<String> {
    match wait.reach.value {
        Reach::Remote => Some(format!("another machine, through {}", wait.target.as_ref()?)),
        Reach::Unknown if !wait.role.value.repeats() => {
            Some("not looked into, since no work was seen to repeat".into())
        }
        _ => None,
    }
}
