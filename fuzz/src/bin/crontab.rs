#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| jitterlint::fuzzing::crontab(text));
