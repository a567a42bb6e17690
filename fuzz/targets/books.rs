#![no_main]

vibria_fuzz::target!(BOOKS);
