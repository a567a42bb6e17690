//! End-to-end tests: each runs the `vibria` binary in a folder of its own.

mod analysis;
mod bad_input;
mod books;
mod codingame;
mod commands;
mod durability;
mod encodings;
mod formats;
mod games;
mod gates;
mod keeping_work;
mod learning;
mod outside_engines;
mod parsing;
mod records;
mod resnet;
mod runs;
mod sandbox;
mod setup_script;
mod stored_knowledge;
mod tablebases;
mod teaching;
mod tournaments;
mod uci;
mod workers;
mod writing;
