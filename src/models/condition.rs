//! Conditions on a policy's options, such as `multiplier & !random`.

use std::ops::RangeInclusive;

/// Alternatives, each of which is terms joined by `&`.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub struct Conditions(#[schemars(with = "Vec<String>")] Vec<Vec<Term>>);

#[derive(Clone, Debug)]
pub struct Term {
    negated: bool,
    option: String,
    pub expects: Expectation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// `name`: given, and not zero, false or null.
    On,
    /// `name=off`: given as zero, false or null.
    Off,
    /// `name=list`: given as a list or tuple.
    List,
    /// `name='text'`: given as exactly this string.
    Text(String),
    /// `name=word`: its value, or the definition of that value, holds the word in any case.
    Mentions(String),
    /// `name>1`: known to be above the number.
    AboveNumber(f64),
    /// `name>other`: not known to be at or below the other option.
    AboveOption(String),
    /// `name()=off`: a function that only ever returns false, null or an error.
    Declines,
    /// `name>=1`, `name<=1` and `name==1`: known to lie in this range.
    Within(RangeInclusive<f64>),
    /// `name>=other` and `name>=2*other`: known to be at least this multiple of the other option.
    AtLeast(f64, String),
}

/// The option and the expectation of a term that holds `>=`, `<=` or `==`.
fn comparison(term: &str) -> Option<(&str, Expectation)> {
    let (option, rest) = term.split_at(term.find(['>', '<', '='])?);
    let (sign, bound) = rest.split_at_checked(2)?;
    let expects = match (sign, bound.parse::<f64>()) {
        (">=", Ok(number)) => Expectation::Within(number..=f64::INFINITY),
        ("<=", Ok(number)) => Expectation::Within(f64::NEG_INFINITY..=number),
        ("==", Ok(number)) => Expectation::Within(number..=number),
        (">=", Err(_)) => {
            let (factor, other) = bound.split_once('*').unwrap_or(("1", bound));
            Expectation::AtLeast(factor.parse().ok()?, other.to_owned())
        }
        _ => return None,
    };
    Some((option, expects))
}

impl Term {
    /// A trailing `*` matches every option that starts alike.
    pub fn is_about(&self, option: &str) -> bool {
        self.option.strip_suffix('*').map_or(self.option == option, |prefix| option.starts_with(prefix))
    }

    fn parse(written: &str) -> Result<Self, String> {
        let term = written.strip_prefix('!').unwrap_or(written);
        let (option, expects) = match (term.split_once('='), term.split_once('>')) {
            _ if let Some(compared) = comparison(term) => compared,
            _ if let Some(option) = term.strip_suffix("()=off") => (option, Expectation::Declines),
            (Some((option, "off")), _) => (option, Expectation::Off),
            (Some((option, "list")), _) => (option, Expectation::List),
            (Some((option, text)), _) if text.starts_with('\'') => {
                (option, Expectation::Text(text.trim_matches('\'').to_owned()))
            }
            (Some((option, word)), _) => (option, Expectation::Mentions(word.to_owned())),
            (_, Some((option, bound))) if let Ok(number) = bound.parse() => (option, Expectation::AboveNumber(number)),
            (_, Some((option, other))) => (option, Expectation::AboveOption(other.to_owned())),
            _ => (term, Expectation::On),
        };
        if option.is_empty() || !option.trim_end_matches('*').chars().all(|c| c.is_alphanumeric() || c == '_') {
            return Err(format!("`{written}` is not a condition: write `name`, `!name`, `name=word` or `name>number`"));
        }
        Ok(Self { negated: term != written, option: option.to_owned(), expects })
    }
}

impl TryFrom<Vec<String>> for Conditions {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let terms =
            |all: &String| all.split('&').map(str::trim).filter(|term| *term != "always").map(Term::parse).collect();
        written.iter().map(terms).collect::<Result<_, _>>().map(Self)
    }
}

impl Conditions {
    pub fn hold(&self, met: impl Fn(&Term) -> bool) -> bool {
        self.0.iter().any(|terms| terms.iter().all(|term| met(term) != term.negated))
    }

    /// For conditions that only narrow: having none means always.
    pub fn allow(&self, met: impl Fn(&Term) -> bool) -> bool {
        self.0.is_empty() || self.hold(met)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a term needs the option's number.
    pub fn measure(&self, option: &str) -> bool {
        self.0.iter().flatten().any(|term| match &term.expects {
            Expectation::Within(_) => term.is_about(option),
            Expectation::AtLeast(_, other) => term.is_about(option) || other == option,
            _ => false,
        })
    }

    pub fn are_about(&self, option: &str) -> bool {
        self.0.iter().flatten().any(|term| term.is_about(option))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(written: &[&str]) -> Result<Conditions, String> {
        written.iter().map(|&condition| condition.to_owned()).collect::<Vec<_>>().try_into()
    }

    #[test]
    fn any_alternative_with_all_its_terms() {
        let conditions = parse(&["multiplier & !random", "wait_*"]).unwrap();
        let given = |options: &[&str]| conditions.hold(|term| options.iter().any(|option| term.is_about(option)));
        assert!(given(&["multiplier"]) && given(&["wait_fixed"]));
        assert!(!given(&["multiplier", "random"]) && !given(&[]));
        assert!(parse(&["always"]).unwrap().hold(|_| false));
        assert!(parse(&["a | b"]).unwrap_err().contains("not a condition"));
    }

    #[test]
    fn comparisons() {
        let expects = |term| Term::parse(term).map(|term| term.expects);
        assert_eq!(expects("tries==2"), Ok(Expectation::Within(2.0..=2.0)));
        assert_eq!(expects("first>=2*cap"), Ok(Expectation::AtLeast(2.0, "cap".into())));
        assert_eq!(expects("test=a>=b"), Ok(Expectation::Mentions("a>=b".into())));
        assert!(expects("first<=cap").is_err() && expects("first>=x*cap").is_err());
    }
}
