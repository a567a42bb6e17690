//! The `vibria` program.

fn main() -> std::process::ExitCode {
    vibria::main()
}
