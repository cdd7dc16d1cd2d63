package isa

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite action_list.go from the table")

// The table is read as text here, since an op with a new action does not parse yet.
func TestActionsAreThoseOfTheTable(t *testing.T) {
	var actions []string
	ops := map[string][]string{}
	for _, name := range theTable().names {
		action := actionIn(theTable().blocks[name])
		if ops[action] == nil {
			actions = append(actions, action)
		}
		ops[action] = append(ops[action], name)
	}
	if missing := ops[""]; missing != nil {
		t.Fatalf("these ops have no does line: %v", missing)
	}

	var constants, names strings.Builder
	for _, action := range actions {
		fmt.Fprintf(&constants, "Do%s // %s\n", action, strings.Join(ops[action], ", "))
		fmt.Fprintf(&names, "%q,\n", action)
	}
	want, err := format.Source(fmt.Appendf(nil, actionList, &constants, len(actions)+1, &names))
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile("action_list.go", want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile("action_list.go"); err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
		t.Errorf("action_list.go is out of date (%v): run go generate ./internal/isa", err)
	}
}

const actionList = "// Code generated from the table by go generate. DO NOT EDIT.\n" + `
package isa

// The actions, each with the ops that do it.
const (
NoAction Action = iota
%s)

// NumActions is the length of an array that an Action indexes.
const NumActions = %d

var actionNames = [NumActions]string{
"",
%s}
`

var doesOrUse = regexp.MustCompile(`(?m)^  (does|use) (\w+)`)

func actionIn(b block) string {
	for _, line := range doesOrUse.FindAllStringSubmatch(b.body, -1) {
		if line[1] == "does" {
			return line[2]
		}
		if action := actionIn(b.file.macros[line[2]]); action != "" {
			return action
		}
	}
	return ""
}

func TestActionSetHoldsEveryAction(t *testing.T) {
	for a := range Action(NumActions) {
		s, next := SetOf(a), SetOf((a+1)%NumActions)
		if !s.Has(a) || next.Has(a) || s.Intersects(next) || !s.Intersects(s) {
			t.Errorf("a set confuses %s with its neighbour", a)
		}
	}
}
