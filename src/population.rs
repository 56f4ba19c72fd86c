//! How many copies of a wait call one target, and how much a finding on it is therefore worth.

use crate::source::Evidence;

/// How many copies of the code call one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Population {
    /// An agent on each host, a client library, or a browser page.
    Many,
    /// A service with replicas.
    Few,
    /// A leader, one job in a scheduler, or a server that runs singly.
    One,
    /// A command-line tool, a migration or a build script.
    Once,
}

/// Whether a finding is worth a change.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    Low,
    Medium,
    High,
}

/// What shows a population.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Stated(Population),
    SingleInstance,
    Script,
    Leader,
    HostedJob,
    Singleton,
    Browser,
    Client,
    Agent,
    /// The client side of a lasting connection, by its names.
    Dialler,
    DaemonSet,
    Installed,
    Each(Unit),
    Assumed,
}

/// What one process runs many copies of a wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Request,
    Connection,
    Job,
    Object,
}

/// The answer for one wait.
#[derive(Clone, Debug)]
pub struct Census {
    pub basis: Basis,
    pub evidence: Vec<Evidence>,
    /// How many instances there are, where the configuration or a deployment file gives a number.
    pub count: Option<Count>,
}

#[derive(Clone, Debug)]
pub struct Count {
    pub size: u32,
    /// Where the number comes from.
    pub basis: &'static str,
    pub evidence: Option<Evidence>,
}

impl Default for Census {
    fn default() -> Self {
        Self::new(Basis::Assumed, None)
    }
}

impl Census {
    pub fn new(basis: Basis, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        Self { basis, evidence: evidence.into_iter().collect(), count: None }
    }

    pub fn value(&self) -> Population {
        self.basis.population()
    }
}

impl Population {
    pub fn name(self) -> &'static str {
        match self {
            Self::Many => "many",
            Self::Few => "few",
            Self::One => "one",
            Self::Once => "once",
        }
    }

    /// What a fleet of this size is, where only the size is stated.
    pub fn of_fleet(size: u32) -> Self {
        match size {
            0..=1 => Self::One,
            2..100 => Self::Few,
            _ => Self::Many,
        }
    }
}

impl Priority {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

impl Basis {
    pub fn population(self) -> Population {
        match self {
            Self::Stated(population) => population,
            Self::Script => Population::Once,
            Self::SingleInstance | Self::Leader | Self::HostedJob | Self::Singleton => Population::One,
            Self::Browser
            | Self::Client
            | Self::Agent
            | Self::Dialler
            | Self::DaemonSet
            | Self::Installed
            | Self::Each(_) => Population::Many,
            Self::Assumed => Population::Few,
        }
    }

    /// Whether the copies are many long-lived processes, which one deploy or outage starts together.
    pub fn is_a_large_fleet(self) -> bool {
        matches!(self, Self::Client | Self::Agent | Self::DaemonSet | Self::Stated(Population::Many))
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Stated(Population::Many) => "the configuration says that many copies run",
            Self::Stated(Population::Few) => "the configuration says that a few copies run",
            Self::Stated(Population::One) => "the configuration says that one copy runs",
            Self::Stated(Population::Once) => "the configuration says that it is run once",
            Self::SingleInstance => "its path is marked single-instance",
            Self::Script => "it is in a script or a command-line tool",
            Self::Leader => "only the leader runs it",
            Self::HostedJob => "it is one job in a scheduler",
            Self::Singleton => "its program runs singly",
            Self::Browser => "it runs in every user's browser or app",
            Self::Client => "it runs in every program that uses this library",
            Self::Agent => "it is part of an agent, which runs on every host or device",
            Self::Dialler => "it is the client side of a lasting connection, and such clients are many",
            Self::DaemonSet => "a DaemonSet runs it on every node",
            Self::Installed => "it is installed on every machine",
            Self::Each(Unit::Request) => "it runs once for each request",
            Self::Each(Unit::Connection) => "it runs once for each connection or tenant",
            Self::Each(Unit::Job) => "it runs once for each job or message",
            Self::Each(Unit::Object) => "it runs once for each reconciled object",
            Self::Assumed => "nothing shows how it is run, so it is taken for a service with a few replicas",
        }
    }
}
