//! The `simulate` command. Its models are checked against closed forms beside their code.

use crate::support::{Output, Project};

fn simulate(arguments: &str) -> Output {
    Project::new().run(&Vec::from_iter(["simulate"].into_iter().chain(arguments.split(' '))))
}

fn figures(arguments: &str, field: &str) -> Vec<(String, f64)> {
    let report = simulate(&format!("{arguments} --format json")).json();
    let strategies = report["strategies"].as_array().unwrap().iter();
    strategies.map(|item| (item["name"].as_str().unwrap().to_owned(), item[field].as_f64().unwrap())).collect()
}

#[test]
fn sixty_clients_peak_as_the_manual_says() {
    let peaks = figures("interval --clients 60 --period 30s", "peak");
    let expected = [("fixed", 60.0), ("jittered", 10.55), ("random-start", 5.36)];
    assert_eq!(peaks.len(), expected.len());
    for ((name, peak), (expected_name, expected_peak)) in peaks.iter().zip(expected) {
        assert!(name == expected_name && (peak - expected_peak).abs() < 0.1, "{peaks:?}");
    }
}

#[test]
fn a_spread_is_a_percentage_or_a_fraction() {
    let peaks = |spread| figures(&format!("interval --trials 50 --spread {spread}"), "peak");
    assert_eq!(peaks("50%"), peaks("0.5"));
    assert!(peaks("50%")[1].1 < peaks("5%")[1].1);
}

#[test]
fn retry_compares_five_strategies() {
    let totals = figures("retry --clients 100 --capacity 25 --base 2s --cap 1m --trials 3", "total_calls");
    let names: Vec<_> = totals.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["fixed", "backoff", "full", "equal", "decorrelated"]);
    assert_eq!(totals[0].1, 100.0 + 75.0 + 50.0 + 25.0);
}

#[test]
fn the_seed_decides_the_chart() {
    for model in ["interval", "retry"] {
        let chart = |seed: u32| simulate(&format!("{model} --trials 2 --seed {seed}")).stdout;
        let without_the_footer = |seed| chart(seed).rsplit_once("Seed").unwrap().0.to_owned();
        assert!(chart(7).contains("per second\n") && chart(7).contains('█'), "{}", chart(7));
        assert_eq!(chart(7), chart(7));
        assert_ne!(without_the_footer(7), without_the_footer(8));
    }
}

#[test]
fn the_edges_of_the_limits_run() {
    for arguments in [
        "interval --clients 1 --period 1ms --spread 100%",
        "interval --period 30d --spread 0",
        "retry --clients 1 --capacity 1",
        "retry --clients 3 --capacity 1 --base 1ms --cap 1ms",
        "retry --clients 80 --capacity 1 --base 30d --cap 30d",
    ] {
        let output = simulate(&format!("{arguments} --trials 1"));
        assert_eq!((output.code, output.stderr.as_str()), (0, ""), "{arguments}");
    }
}

#[test]
fn a_refusal_says_what_to_change() {
    for (arguments, advice) in [
        ("interval --clients 0", "--clients must be between 1 and 1000000"),
        ("interval --clients 1000001", "--clients must be between 1 and 1000000"),
        ("interval --period 0s", "--period must be between 1ms and 30d"),
        ("interval --period 31d", "--period must be between 1ms and 30d"),
        ("interval --period 30", "time unit needed"),
        ("interval --spread 15", "give 0% to 100%"),
        ("interval --spread NaN", "give 0% to 100%"),
        ("interval --trials 0", "--trials must be at least 1"),
        ("interval --clients 1000000 --trials 21", "use --trials 20 or fewer"),
        ("retry --capacity 0", "--capacity must be at least 1"),
        ("retry --base 1m --cap 1s", "--cap must be at least as long as --base"),
        ("retry --clients 1000000 --capacity 1", "lower --clients, or raise --capacity"),
    ] {
        let output = simulate(arguments);
        assert_eq!((output.code, output.stdout.as_str()), (2, ""), "{arguments}");
        assert!(output.stderr.contains(advice), "{arguments}: {}", output.stderr);
    }
}
