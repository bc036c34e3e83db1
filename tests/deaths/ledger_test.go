package ledger

import "testing"

//go:noinline
func waitForever() { select {} }

//go:noinline
func pick(list []int) int { return list[3] }

func TestFails(t *testing.T) { t.Fatal("the ledger is out of balance") }

func TestHangs(t *testing.T) { t.Run("inner", func(t *testing.T) { waitForever() }) }

func TestPanics(t *testing.T) { pick(nil) }
