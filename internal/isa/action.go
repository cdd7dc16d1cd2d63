package isa

import (
	"fmt"
	"slices"
)

//go:generate go test -run TestActionsAreThoseOfTheTable -update

// An Action is what an op does. With the modifiers and types of a match, it says all that
// an evaluator needs. Aliases such as bar and barrier share one.
//
// The table names the actions in its "does" lines, and action_list.go is generated from them.
type Action uint16

// String returns the name that the table uses: "MulWide" for DoMulWide.
func (a Action) String() string { return actionNames[a] }

func parseAction(name string) Action {
	i := slices.Index(actionNames[:], name)
	if i <= 0 {
		panic(fmt.Sprintf("unknown action %q; if it is new, run go generate ./internal/isa", name))
	}
	return Action(i)
}

// An ActionSet is a set of actions. The zero value is empty.
type ActionSet [(NumActions + 63) / 64]uint64

// SetOf returns the set of the given actions.
func SetOf(actions ...Action) ActionSet {
	var s ActionSet
	for _, a := range actions {
		s.Add(a)
	}
	return s
}

// Add puts a into s.
func (s *ActionSet) Add(a Action) { s[a/64] |= 1 << (a % 64) }

// Has reports whether a is in s.
func (s ActionSet) Has(a Action) bool { return s[a/64]&(1<<(a%64)) != 0 }

// Intersects reports whether some action is in both s and t.
func (s ActionSet) Intersects(t ActionSet) bool {
	for i := range s {
		if s[i]&t[i] != 0 {
			return true
		}
	}
	return false
}
