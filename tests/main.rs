//! End-to-end tests: each runs the `vibria` binary in a folder of its own.

mod bad_input;
mod codingame;
mod commands;
mod games;
mod learning;
mod records;
mod resnet;
mod runs;
mod sandbox;
mod setup_script;
mod teaching;
mod uci;
