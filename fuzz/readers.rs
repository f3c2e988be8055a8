#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| attnlab::workbench::fuzz::read(bytes));
