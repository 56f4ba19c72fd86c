//! A simulation as JSON.

use serde_json::{Value, json};

use super::{Comparison, Load, interval, retry};

const VERSION: u32 = 1;
const MOST_COLUMNS: usize = 600;

pub fn interval(model: &interval::Model, run: &Comparison<interval::Outcome>) -> Value {
    let parameters =
        json!({"clients": model.clients, "period_seconds": model.period.as_secs_f64(), "spread": model.spread});
    document(
        "interval",
        parameters,
        run,
        |outcome| json!({"name": outcome.strategy.name(), "peak": outcome.peak, "sample": sample(&outcome.sample)}),
    )
}

pub fn retry(model: &retry::Model, run: &Comparison<retry::Outcome>) -> Value {
    let parameters = json!({
        "clients": model.clients,
        "capacity": model.capacity,
        "base_seconds": model.base.as_secs_f64(),
        "cap_seconds": model.cap.as_secs_f64(),
        "peak_window_seconds": model.window().as_secs_f64(),
    });
    document("retry", parameters, run, |outcome| {
        json!({
            "name": outcome.strategy.name(),
            "peak": outcome.peak,
            "peak_per_second": outcome.peak_per_second,
            "total_calls": outcome.total_calls,
            "seconds_to_serve_all": outcome.seconds_to_serve_all,
            "sample": sample(&outcome.sample),
        })
    })
}

fn document<T>(model: &str, parameters: Value, run: &Comparison<T>, strategy: impl Fn(&T) -> Value) -> Value {
    json!({
        "version": VERSION,
        "model": model,
        "parameters": parameters,
        "trials": run.trials,
        "seed": run.seed,
        "strategies": run.outcomes.iter().map(strategy).collect::<Vec<_>>(),
    })
}

fn sample(load: &Load) -> Value {
    let columns = Load::side_by_side(&[load], MOST_COLUMNS);
    json!({"step_seconds": columns.seconds_each, "calls_per_second": columns.rows[0]})
}
