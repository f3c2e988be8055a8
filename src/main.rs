fn main() -> std::process::ExitCode {
    attnlab::main()
}
