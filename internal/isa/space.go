package isa

import (
	"slices"
	"strings"
)

// A Space is a state space, or a part of one.
type Space uint8

// The spaces.
const (
	Generic Space = iota // none is named
	Global
	Local
	Const
	Param
	ParamEntry
	ParamFunc
	Shared // of this thread block: .shared and .shared::cta
	SharedCluster
	TensorMemory // no modifier names it
)

var spaceNames = [...]string{
	Generic: "generic", Global: "global", Local: "local", Const: "const",
	Param: "param", ParamEntry: "param::entry", ParamFunc: "param::func",
	Shared: "shared", SharedCluster: "shared::cluster", TensorMemory: "tensor memory",
}

// ParseSpace reads the name of a state space, with or without its dot.
func ParseSpace(name string) (Space, bool) {
	name = strings.TrimPrefix(name, ".")
	if name == "shared::cta" {
		return Shared, true
	}
	if i := slices.Index(spaceNames[Global:TensorMemory], name); i >= 0 {
		return Global + Space(i), true
	}
	return Generic, false
}

// String returns the name without its dot.
func (s Space) String() string { return spaceNames[s] }

// Base returns the space as a declaration names it: Shared for SharedCluster.
func (s Space) Base() Space {
	switch s {
	case ParamEntry, ParamFunc:
		return Param
	case SharedCluster:
		return Shared
	default:
		return s
	}
}
