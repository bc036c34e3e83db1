// One way to end for each argument. Only "recovered" and "exit" are no crash.
package main

import (
	"errors"
	"os"
	"strings"
	"sync"
	"time"
)

//go:noinline
func settle() { panic(errors.New("the ledger is out of balance")) }

//go:noinline
func pad(width int) string { return strings.Repeat(" ", width) }

//go:noinline
func pick(list []int) int { return list[len(os.Args)] }

//go:noinline
func await(started *sync.WaitGroup) { started.Done(); <-make(chan int) }

//go:noinline
func lockTwice() {
	var lock sync.Mutex
	lock.Lock()
	lock.Lock()
}

//go:noinline
func count(hits map[int]int) {
	for i := 0; ; i++ {
		hits[i%1000]++
	}
}

func crowd(size int) {
	var started sync.WaitGroup
	started.Add(size)
	for i := 0; i < size; i++ {
		go await(&started)
	}
	started.Wait()
}

func main() {
	switch os.Args[1] {
	case "settle":
		settle()
	case "crowd":
		crowd(100)
		settle()
	case "again":
		defer func() { panic(recover()) }()
		settle()
	case "library":
		pad(-len(os.Args))
	case "index":
		pick(nil)
	case "asleep":
		crowd(3)
		lockTwice()
	case "map":
		hits := map[int]int{}
		go count(hits)
		count(hits)
	case "sleep":
		os.WriteFile("asleep", nil, 0o600)
		time.Sleep(time.Minute)
	case "recovered":
		defer func() { recover(); os.Exit(2) }()
		settle()
	}
	os.Exit(2)
}
