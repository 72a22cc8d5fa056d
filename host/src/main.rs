fn main() -> std::process::ExitCode {
    apsis::main()
}
