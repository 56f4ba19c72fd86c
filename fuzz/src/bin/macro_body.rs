#![no_main]

libfuzzer_sys::fuzz_target!(|body: &str| jitterlint::fuzzing::macro_body(body));
