// SPDX-License-Identifier: GPL-2.0-only
// Crashes with Go's own types in its frames. A comment gives a variable's right value.
package main

import "os"

type node struct {
	id   int
	next *node
}

type table struct {
	name string
	rows []*node
	head *node
}

//go:noinline
func field(t *table) int { return t.head.next.id }

//go:noinline
func element(t *table, i int) int { return t.rows[i].id }

//go:noinline
func escaped() int {
	var last node
	kept = &last
	keep()
	return last.next.id
}

var kept *node

//go:noinline
func keep(values ...interface{}) {}

//go:noinline
func wrappers(mode string) int {
	label := "boiler"              // label = "boiler"
	samples := []int{311, 422}     // samples = []int{311, 422}
	var nothing []string           // nothing = nil
	grid := [2]int8{1, -2}         // grid = {1, -2}
	last := node{id: 7}            // last = {id: 7, next: nil}
	t := table{"t", []*node{nil, nil}, &last}

	keep(&label, &samples, &nothing, &grid)
	if mode == "field" {
		return field(&t)
	}
	if mode == "escaped" {
		return escaped()
	}
	return element(&t, len(os.Args)-1)
}

func main() { os.Exit(wrappers(os.Args[1])) }
