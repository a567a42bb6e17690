//! The build script of every package that links libtorch: link arguments do not reach dependants.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=LIBTORCH");
    let Ok(folder) = env::var("DEP_TCH_LIBTORCH_LIB") else { return };
    // The first is where scripts/package puts it.
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../libtorch/lib:{folder}");
    if env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // RPATH, unlike RUNPATH, outranks an LD_LIBRARY_PATH that was left for another project's libtorch.
        println!("cargo::rustc-link-arg=-Wl,--disable-new-dtags");
        // Nothing calls libtorch.so, so the linker would drop it, and CUDA with it.
        println!("cargo::rustc-link-arg=-Wl,--push-state,--no-as-needed,-ltorch,--pop-state");
    }
}
