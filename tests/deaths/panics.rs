// One way to end for each argument. Only the first three are crashes.
use std::process::{self, ExitCode};
use std::{env, panic, thread};

#[inline(never)]
fn settle(balance: usize) {
    if balance != 0 {
        panic!("the ledger is off by {}", balance);
    }
}

#[inline(never)]
fn find_user(name: Option<String>) -> usize {
    name.unwrap().len()
}

fn main() -> ExitCode {
    let count = env::args().count();
    match env::args().nth(1).unwrap().as_str() {
        "settle" => settle(count),
        "unwrap" => drop(find_user(env::args().nth(9))),
        "joined" => thread::spawn(move || settle(count)).join().expect("the worker failed"),
        "caught" => drop(panic::catch_unwind(|| settle(count))),
        "thread" => drop(thread::spawn(move || settle(count)).join()),
        "exit" => {
            drop(panic::catch_unwind(|| settle(count)));
            process::exit(101)
        }
        _ => (),
    }
    ExitCode::from(101)
}
