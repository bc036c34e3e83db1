// SPDX-License-Identifier: GPL-2.0-only
// Go calls C, which calls Go again. The argument says what happens in there.
package main

/*
#include <stdint.h>
#include <pthread.h>
extern void onRow(int depth);
#define KEEP static __attribute__((noipa, unused))
KEEP int read_cell(int *cell) { return *cell + 1; }
KEEP int visit_row(int depth) { onRow(depth); return 1; }
KEEP int walk_table(int depth) { return visit_row(depth) + 1; }
KEEP void *work(void *arg) { return (void *)(intptr_t)(walk_table(0) + 1); }
KEEP void walk_in_thread(void) { pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }
*/
import "C"
import (
	"os"
	"unsafe"
)

type row struct {
	id    int64
	cells *int64
}

//go:noinline
func count(r *row) { *r.cells++ }

//export onRow
func onRow(depth C.int) {
	switch {
	case depth > 0:
		query(depth - 1)
	case os.Args[1] == "nil":
		count(&row{})
	case os.Args[1] == "wild":
		count(&row{cells: (*int64)(unsafe.Pointer(uintptr(1) << 40))})
	default:
		C.read_cell(nil)
	}
}

//go:noinline
func query(depth C.int) { C.walk_table(depth) }

func main() {
	switch os.Args[1] {
	case "thread":
		C.walk_in_thread()
	case "twice":
		query(1)
	default:
		query(0)
	}
}
