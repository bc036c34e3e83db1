// SPDX-License-Identifier: GPL-2.0-only
// Crashes with Rust's own types in its frames. A comment gives a variable's right value.
#![allow(dead_code)]
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Mutex;

struct Point { x: i32, y: i32 }
struct Meters(u32);
#[derive(PartialEq, Eq, Hash)]
struct Wide([u64; 100]);
enum Command { Quit, Move { to: Point }, Say(String, u8) }
enum Level { Low, High }
pub struct Node { id: u64, next: *const Node }
pub struct Table { size: u64, rows: Vec<*const Node>, head: (u64, *const Node) }

#[inline(never)]
fn keep<T>(value: T) {
    unsafe { std::arch::asm!("/* {} */", in(reg) &value) }
}

#[no_mangle]
#[inline(never)]
pub fn field(table: &Table) -> u64 { unsafe { (*table.head.1).id } }
#[no_mangle]
#[inline(never)]
pub fn chain(node: *const Node) -> u64 { unsafe { (*(*node).next).id } }
#[no_mangle]
#[inline(never)]
pub fn element(table: &Table, i: usize) -> u64 { unsafe { (*table.rows[i]).id } }
#[no_mangle]
#[inline(never)]
pub fn slice(rows: &[*const Node], i: usize) -> u64 { unsafe { (*rows[i]).id } }
#[no_mangle]
#[inline(never)]
pub fn counted(node: &Rc<Node>) -> u64 { unsafe { (*node.next).id } }
#[no_mangle]
#[inline(never)]
pub fn owned(node: Rc<Node>) -> u64 { unsafe { (*node.next).id } }
#[no_mangle]
#[inline(never)]
pub fn locked(lock: &Mutex<Node>) -> u64 { let guard = lock.lock().unwrap(); unsafe { (*guard.next).id } }
#[no_mangle]
#[inline(never)]
pub fn raw(rows: *const *const Node, i: usize) -> u64 { unsafe { (**rows.add(i)).id } }
#[no_mangle]
#[inline(never)]
pub fn reference(node: &Node) -> u64 { node.id }

#[no_mangle]
#[inline(never)]
fn wrappers(case: &str, table: &Table) -> u64 {
    let some = Some(4711u32); // some = Some(4711)
    let none: Option<String> = None; // none = None
    let named = Some(String::from("héllo")); // named = Some("héllo")
    let boxed = Some(Box::new(7u8)); // boxed = Some(ADDRESS -> 7)
    let failed: Result<u8, Level> = Err(Level::High); // failed = Err(High)
    let quit = Command::Quit; // quit = Quit
    let walk = Command::Move { to: Point { x: 1, y: -2 } }; // walk = Move { to: Point { x: 1, y: -2 } }
    let say = Command::Say(String::from("hi"), 3); // say = Say("hi", 3)
    let tuple = (Meters(5), 'm', true); // tuple = (Meters(5), 'm', true)
    let shared = Rc::new(Point { x: 3, y: 4 }); // shared = ADDRESS Point { x: 3, y: 4 }
    let samples = vec![311u32, 422]; // samples = [311, 422]
    let words = vec![String::from("a"), String::new()]; // words = ["a", ""]
    let nothing: Vec<u8> = Vec::new(); // nothing = []
    let array = [1u8, 2]; // array = [1, 2]
    let part = &samples[1..]; // part = [422]
    let path = PathBuf::from("/srv/x"); // path = "/srv/x"
    let map = HashMap::from([(7u64, 8u64)]); // map = {7: 8}
    let wide = HashMap::from([(Wide([3; 100]), 7u8)]); // wide = {Wide([3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, ...]): 7}
    let all = (&some, &none, &named, &boxed, &failed, &quit, &walk, &say, &tuple, &shared, &samples, &words, &nothing, &array, &part, &path, &map, &wide);
    let lone = Node { id: 1, next: table.head.1 };

    keep(&all);
    keep(&lone);
    let result = match case {
        "field" => field(table),
        "chain" => chain(&lone),
        "element" => element(table, table.size as usize),
        "slice" => slice(&table.rows, table.size as usize),
        "counted" => counted(&Rc::new(lone)),
        "owned" => owned(Rc::new(lone)),
        "locked" => locked(&Mutex::new(lone)),
        "raw" => raw(table.rows.as_ptr(), table.size as usize),
        _ => reference(unsafe { &*table.head.1 }),
    };
    keep(&all);
    result
}

fn main() {
    let table = Table { size: 1, rows: vec![std::ptr::null(); 2], head: (0, std::ptr::null()) };

    keep(&table);
    keep(wrappers(&std::env::args().nth(1).unwrap(), &table));
}
