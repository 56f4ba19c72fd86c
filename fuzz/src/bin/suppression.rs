#![no_main]

libfuzzer_sys::fuzz_target!(|comment: &str| jitterlint::fuzzing::suppression(comment));
