// SPDX-License-Identifier: GPL-2.0-only
// A nil pointer, in a function that is inlined.
package main

type quota struct{ limit, used int }

var current *quota

func left(q *quota) int { return q.limit - q.used }

//go:noinline
func admit(size int) bool { return left(current) > size }

func main() { println(admit(1)) }
