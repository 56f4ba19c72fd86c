#![no_main]

libfuzzer_sys::fuzz_target!(|input: (&[u8], Vec<(u8, u8, &str)>)| jitterlint::fuzzing::edits(input.0, &input.1));
