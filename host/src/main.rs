fn main() -> std::process::ExitCode {
    apsis::Host::new().main()
}
