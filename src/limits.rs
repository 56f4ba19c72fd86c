//! Bounds on input and work. All count bytes or steps, never seconds, so that runs repeat.

pub const FILE_BYTES: u64 = 4 << 20;
/// Levels of syntax, counting each link of a chain such as `a + a + …`.
pub const NESTING: usize = 4096;
pub const MACRO_NESTING: usize = 32;
/// Nodes that are copied when several names share one declared type.
pub const COPIED_NODES: usize = 1024;
/// Segments of a Rust `use` path, and bounds of a type parameter. Each is copied for every name that it applies to.
pub const COPIED_NAMES: usize = 16;
/// Levels of a YAML, JSON, TOML or HCL file.
pub const CONFIG_NESTING: usize = 128;
/// Text that YAML aliases or shell variables may expand to, in one file.
pub const EXPANDED_BYTES: usize = 8 << 20;
/// References followed to find one value in a Terraform module.
pub const REFERENCE_STEPS: usize = 500;
pub const CRON_FIELD_BYTES: usize = 256;

/// Bytes that a lexer may read, counting those it reads again.
pub const fn lexer_bytes(file_bytes: usize) -> usize {
    8 * file_bytes + (32 << 20)
}

/// Visits to nodes of the view, by all the analyses of one wait together. The limits below stop each of them sooner.
pub const ANALYSIS_STEPS: u64 = 50_000_000;
/// Expressions followed in a row, and in all, to trace one delay.
pub const DELAY_DEPTH: usize = 256;
pub const DELAY_STEPS: usize = 4_000;
/// Steps into a field's namesakes or an unknown call's operands, and from there to callers, that may search for files.
pub const DETOURS: usize = 2;
/// Calls followed in a row, calls examined, and other files entered, to find what one wait's work reaches.
pub const REACH_DEPTH: usize = 7;
pub const REACH_CALLS: usize = 1_500;
pub const REACH_FILES: usize = 24;
/// Nodes of the code around a wait that are examined, and statements before or after it.
pub const NEIGHBOUR_NODES: usize = 4_000;
pub const NEIGHBOUR_STATEMENTS: usize = 12;
/// Calls between a wait and the loop or timer that repeats it, or between wrappers.
pub const CALL_HOPS: usize = 3;
/// Steps in the flow graph of one function.
pub const GRAPH_STEPS: usize = 6_000;
/// Visits that the walks for one wait may make in all, and states that are kept apart at one step.
pub const WALK_VISITS: usize = 20_000;
pub const STATES_PER_STEP: usize = 8;
/// Calls that a walk is inside at once.
pub const WALK_DEPTH: usize = 10;
/// Expressions that one value is followed into, and uses of one name that are examined.
pub const FLOW_STEPS: usize = 80;
/// Nodes of a function or an expression that is small enough to be judged as a whole.
pub const SMALL_CODE_NODES: usize = 80;
/// Imports that show what kind of code a file is, workloads in a deployment file, and default schedules in a file.
pub const ITEMS_PER_FILE: usize = 80;
/// `tsconfig.json` files that extend one another.
pub const EXTENDED_CONFIGURATIONS: usize = 16;
/// The expressions that a proof follows a delay through, and the other numbers that it compares it with.
pub const PROOF_PARTS: usize = 400;
/// The functions that a proof reads below a wait's work, and how many calls deep.
pub const PROOF_CALLEES: usize = 16;
pub const PROOF_HOPS: usize = 2;
/// Steps to find what one name refers to.
pub const RESOLVE_STEPS: usize = 200;
/// Files parsed to answer one search for callers or writers.
pub const SEARCH_FILES: usize = 16;
/// Files parsed for the implementations of one abstract or unresolved method.
pub const IMPLEMENTATION_FILES: usize = 4;
/// Files parsed to tell whether a team's model matches anything.
pub const MODEL_FILES: usize = 64;
/// Mentions of one function that are examined in one file.
pub const REFERENCES_PER_FILE: usize = 64;

/// Room for `NESTING` levels in any parser. Only the pages that are touched cost memory.
pub const STACK_BYTES: usize = 96 << 20;
