//! End-to-end tests: each runs the `vibria` binary in a folder of its own.

mod bad_input;
mod commands;
mod learning;
mod resnet;
mod runs;
mod sandbox;
mod setup_script;
mod teaching;
mod uci;
