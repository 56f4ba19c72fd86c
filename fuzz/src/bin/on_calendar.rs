#![no_main]

libfuzzer_sys::fuzz_target!(|event: &str| jitterlint::fuzzing::on_calendar(event));
