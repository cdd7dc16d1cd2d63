package isa

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A SpecialRegister is a predefined, read-only register such as %tid.
type SpecialRegister struct {
	Name   string
	Type   Type // of each component, if it is a vector
	Narrow Type // the narrowest type that mov may read it as, a legacy of PTX 1.x; or NoType
	Vector bool // it has the components .x, .y, .z and .w
	Gate   Gate
	Doc    string
	Manual string // URL of its section in NVIDIA's manual

	// Effects are those of reading it: Divergent if it differs between the threads
	// of a block, Volatile if it can change between two reads.
	Effects Effects
}

// LookupSpecial returns the special register with this name, given without a component, or nil.
func LookupSpecial(name string) *SpecialRegister {
	if !strings.HasPrefix(name, "%") {
		return nil
	}
	return specialRegisters()[name]
}

// SpecialRegisters returns every special register, sorted by name.
func SpecialRegisters() []*SpecialRegister {
	return slices.SortedFunc(maps.Values(specialRegisters()), func(a, b *SpecialRegister) int {
		return strings.Compare(a.Name, b.Name)
	})
}

var specialRegisters = sync.OnceValue(func() map[string]*SpecialRegister {
	byName := make(map[string]*SpecialRegister, 128)
	for _, row := range specialRows {
		register := row.register()
		if row.count == 0 {
			byName[row.name] = &register
		}
		for n := row.first; n < row.first+row.count; n++ {
			numbered := register
			numbered.Name = strings.Replace(row.name, "#", fmt.Sprint(n), 1)
			byName[numbered.Name] = &numbered
		}
	}
	return byName
})

// A specialRow describes one special register, or a numbered run of them.
type specialRow struct {
	name         string // a # stands for the number
	first, count int
	typ, narrow  Type
	vector       bool
	gate         string
	effects      Effects
	section      string // of the manual, if it is not named after the register
	doc          string
}

func (row specialRow) register() SpecialRegister {
	section := row.section
	if section == "" {
		section = "special-registers-" + strings.ReplaceAll(row.name[1:], "_", "-")
	}
	register := SpecialRegister{
		Name: row.name, Type: row.typ, Narrow: row.narrow, Vector: row.vector,
		Doc: row.doc, Manual: manualURL + section, Effects: row.effects,
	}
	if row.gate != "" {
		register.Gate = MustGate(row.gate)
	}
	return register
}
