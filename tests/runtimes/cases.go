// Faults and panics in Go, one for each argument.
package main

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

type node struct{ key, value int }

var nowhere *node

//go:noinline
func valueOf(n *node) int { return inlined(n) + 1 }

func inlined(n *node) int { return n.value }

//go:noinline
func keyOf(n *node) int { return n.key }

//go:noinline
func survive() {
	defer func() { recover() }()
	keyOf(nowhere)
}

//go:noinline
func grow(levels int) int {
	var pad [256]int
	if levels > 0 {
		pad[levels%256] = grow(levels - 1)
	}
	return pad[7]
}

//go:noinline
func callBack(f func()) int { f(); return 1 }

//go:noinline
func awaitJob(jobs chan int) int { return <-jobs }

func main() {
	switch os.Args[1] {
	case "field":
		valueOf(nowhere)
	case "other_field":
		keyOf(nowhere)
	case "nil_func":
		callBack(nil)
	case "wild":
		valueOf((*node)(unsafe.Pointer(uintptr(0x7a5500001000))))
	case "goroutine":
		go valueOf(nowhere)
		select {}
	case "stack_moves":
		defer func() { grow(2000); runtime.Gosched() }()
		valueOf(nowhere)
	case "after_recovered":
		var all sync.WaitGroup
		for i := 0; i < 100; i++ {
			all.Add(1)
			go func() { survive(); all.Done() }()
		}
		all.Wait()
		valueOf(nowhere)
	case "recovered_then_panic":
		survive()
		panic(fmt.Sprint("no fault did this"))
	case "beside_parked", "parked":
		never := make(chan int)
		go awaitJob(never)
		time.Sleep(20 * time.Millisecond)
		if os.Args[1] == "parked" {
			fmt.Println("ready")
			time.Sleep(time.Hour)
		}
		valueOf(nowhere)
	case "recovered_in_deferred":
		defer survive()
		valueOf(nowhere)
	case "exit_in_deferred":
		defer func() { recover(); os.Exit(2) }()
		valueOf(nowhere)
	}
}
