package ir

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// reaches is the slow twin of the dominator trees.
func reaches(f *Func, from, to, avoided BlockID) bool {
	seen := map[BlockID]bool{avoided: true}
	for pending := []BlockID{from}; len(pending) > 0; pending = pending[1:] {
		if id := pending[0]; !seen[id] {
			if id == to {
				return true
			}
			seen[id], pending = true, append(pending, f.Blocks[id].Succs...)
		}
	}
	return false
}

func TestDominatorsAndLoopsFollowTheirDefinitions(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		f := linked(t, testenv.RandomKernel(r))
		for _, a := range f.Order {
			var latches []BlockID
			for _, pred := range f.Blocks[a].Preds {
				if !reaches(f, Entry, pred, a) {
					latches = append(latches, pred)
				}
			}
			for _, b := range f.Order {
				if want := !reaches(f, Entry, b, a); f.Dominates(a, b) != want {
					r.Fatalf("%d dominates %d: want %v", a, b, want)
				}
				if want := reaches(f, b, f.Exit, None) && !reaches(f, b, f.Exit, a); f.PostDominates(a, b) != want {
					r.Fatalf("%d post-dominates %d: want %v", a, b, want)
				}
				want := slices.ContainsFunc(latches, func(latch BlockID) bool { return a == b || reaches(f, b, latch, a) })
				if f.InLoop(b, a) != want {
					r.Fatalf("%d is in the loop of %d: want %v", b, a, want)
				}
			}
		}
	})
}
