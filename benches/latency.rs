//! `cargo bench --features workbench [-- PART…]`; `docs/performance.md` has the figures.

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    attnlab::workbench::latency::run(&parts);
}
