//! The `doctor` command.

mod checkup;

use std::io::{self, Write};
use std::process;

use anyhow::{Result, ensure};
use clap::Args;
use vibria_engine::arguments::core_count;
use vibria_engine::failure::is_bad_usage;
use vibria_engine::terminal;
use vibria_engine::units::compact;
use vibria_net::{Device, Libtorch, Precision};
use vibria_players::built_in_game;

use self::checkup::{Checkup, check_device};
use crate::arguments::DeviceArgument;

#[derive(Args)]
pub(crate) struct Doctor {
    #[command(flatten)]
    device: DeviceArgument,
}

impl Doctor {
    pub fn run(self) -> Result<()> {
        // A missing GPU is reported after the findings that explain it, but a misspelt one at once.
        let devices = match self.device.devices() {
            Err(error) if is_bad_usage(&error) => return Err(error),
            devices => devices,
        };
        let mut output = terminal::stdout();
        let gpus = match Libtorch::gpu_count() {
            Ok(count) => count.to_string(),
            Err(none) => format!("none: {}", none.cause),
        };
        for (topic, finding) in [
            (
                "libtorch",
                format!(
                    "built for {}, loaded from {}",
                    Libtorch::VERSION,
                    Libtorch::folder().unwrap_or("an unknown folder".into()).display()
                ),
            ),
            ("processor", format!("{} cores, with {}", core_count(), vector_instructions().join(", "))),
            ("NVIDIA driver", driver()),
            ("usable GPUs", gpus),
        ] {
            writeln!(output, "{topic:<15}{finding}")?;
        }
        let mut failures = Vec::new();
        for &device in devices?.all() {
            writeln!(output, "\n{device}, against f32 on the CPU:")?;
            let checkup = check_device(built_in_game("cescacs")?, device)?;
            for comparison in &checkup.comparisons {
                let name = &comparison.name;
                let verdict = if comparison.passes() { "ok" } else { "WRONG" };
                writeln!(
                    output,
                    "  {name:<25}{verdict:<6} differs by {:.1e}, may by {}",
                    comparison.difference, comparison.tolerance
                )?;
                if !comparison.passes() {
                    failures.push(format!("{name} on {device}"));
                }
            }
            advise(&mut output, device, &checkup)?;
        }
        ensure!(failures.is_empty(), "these disagree with the CPU: {}", failures.join(", "));
        Ok(())
    }
}

fn advise(output: &mut impl Write, device: Device, checkup: &Checkup) -> io::Result<()> {
    let Checkup { timed, batch_size, rates, .. } = checkup;
    writeln!(output, "A C'escacs {timed}, in batches of {batch_size} on one thread:")?;
    for (precision, rate) in rates {
        writeln!(output, "  {} evaluations/s in {precision}", compact(*rate))?;
    }
    let fastest = rates.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let precision = fastest.map_or(Precision::Auto, |&(precision, _)| precision);
    if device.is_gpu() {
        writeln!(output, "Suggested: vibria train --device {device} --set net.precision={precision}")
    } else {
        writeln!(
            output,
            "Suggested: vibria train --device cpu, whose sparse net learns far faster on cores."
        )?;
        let settings = format!("--set batching.batch_size={batch_size} --set net.precision={precision}");
        writeln!(output, "  For a resnet, add --set net.architecture=resnet {settings}")
    }
}

fn driver() -> String {
    let query = ["--query-gpu=driver_version,name,memory.total", "--format=csv,noheader"];
    match process::Command::new("nvidia-smi").args(query).output() {
        Ok(answer) => String::from_utf8_lossy(&answer.stdout).trim().replace('\n', "; "),
        Err(_) => "none found (nvidia-smi is missing)".into(),
    }
}

#[cfg(target_arch = "x86_64")]
fn vector_instructions() -> Vec<&'static str> {
    let sets = [
        ("SSE2", true),
        ("AVX2", is_x86_feature_detected!("avx2")),
        ("AVX-512", is_x86_feature_detected!("avx512f")),
        ("AVX-512 BF16", is_x86_feature_detected!("avx512bf16")),
    ];
    sets.into_iter().filter(|set| set.1).map(|set| set.0).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn vector_instructions() -> Vec<&'static str> {
    vec!["its baseline vector instructions"]
}
