//! `scripts/setup`, with stand-ins for the programs that it calls.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::process::Command;

use crate::sandbox::Sandbox;

/// Writes part of a wheel, and fails there unless a file named `online` exists.
const FAKE_PIP: &str = r#"python3() {
    [ "$3" = install ] || return 0
    echo "PIP_USER=$PIP_USER $*" >pip-arguments
    while [ "$1" != --target ]; do shift; done
    mkdir -p "$2"/torch/{include,lib} "$2"/nvidia/cu13/lib
    [ -e online ] || return 1
    touch "$2"/torch/lib/{libtorch_cpu.so,libc10.so,libgomp.so.1} "$2"/nvidia/cu13/lib/lib{cudart,cupti}.so.13
}"#;

/// Whether a copy of the script succeeds after `preamble`, and what it says.
fn setup(sandbox: &Sandbox, preamble: &str) -> (bool, String) {
    fs::create_dir_all(sandbox.path("scripts")).unwrap();
    fs::write(sandbox.path("scripts/setup"), include_str!("../scripts/setup")).unwrap();
    let script = format!("unset LIBTORCH\nVIBRIA_LIBTORCH=cpu\n{FAKE_PIP}\n{preamble}\nsource scripts/setup");
    let output = Command::new("bash").args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_broken_download_is_done_again_and_a_whole_one_is_kept() {
    let sandbox = Sandbox::new();
    let (succeeded, message) = setup(&sandbox, "");
    assert!(!succeeded && message.contains("run the command again"), "{message}");
    assert!(!sandbox.path(".libtorch").exists());

    assert!(setup(&sandbox, "touch online").0);
    assert!(
        sandbox.path(".libtorch/lib/libtorch.so").exists() && !sandbox.path(".libtorch.partial").exists()
    );
    assert_eq!(setup(&sandbox, "rm online"), (true, String::new()));
}

#[test]
fn the_cuda_build_suits_the_driver_and_the_oldest_card() {
    for (driver, capabilities, expected) in [
        ("580.65.06", "9.0", "torch==2.11.0\n"),
        ("570.86.15", "12.0", "torch==2.11.0+cu128 "),
        ("550.54", "8.0", "torch==2.11.0+cu126 "),
        ("580.65.06", "10.0 7.0", "torch==2.11.0+cu126 "),
        ("470.1", "7.5", "driver 470 is too old"),
    ] {
        let sandbox = Sandbox::new();
        let nvidia_smi = format!(
            "nvidia-smi() {{ case $1 in -L) echo GPU 0;; *driver*) echo {driver};; *) printf '%s\\n' {capabilities};; esac; }}"
        );
        let (_, message) =
            setup(&sandbox, &format!("touch online; PIP_USER=1; unset VIBRIA_LIBTORCH\n{nvidia_smi}"));
        match fs::read_to_string(sandbox.path("pip-arguments")) {
            Ok(call) => assert!(call.starts_with("PIP_USER=0 ") && call.contains(expected), "{call}"),
            Err(_) => assert!(message.contains(expected), "{message}"),
        }
    }
}

#[test]
fn a_missing_prerequisite_is_named() {
    for (preamble, expected) in [
        ("CXX=no-such-compiler", "no-such-compiler is missing: install a C++ compiler"),
        ("cargo() { echo cargo 1.70.0; }", "cargo 1.70.0 is too old"),
        ("python3() { return 1; }", "pip is missing"),
        ("LIBTORCH=nowhere", "LIBTORCH is nowhere, which has no lib folder"),
    ] {
        let (succeeded, message) = setup(&Sandbox::new(), preamble);
        assert!(!succeeded && message.contains(expected), "{message}");
    }
}
