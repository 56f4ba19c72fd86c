#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| jitterlint::fuzzing::source(input));
