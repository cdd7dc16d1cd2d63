package isa

import (
	"slices"
	"strings"
	"sync"
)

// A Place is a set of the places where a directive may stand.
type Place uint16

// The places.
const (
	InModule        Place = 1 << iota // starts a statement outside functions
	InBody                            // starts a statement in a function
	AfterLabel                        // starts a statement in a function, and needs a label
	OnKernel                          // between a kernel's parameters and its body
	OnFunction                        // likewise for a .func or .callprototype
	InDeclaration                     // between the start of a declaration and its name
	InTarget                          // an option of .target
	InsideDirective                   // a part of another directive
)

// A Directive is a keyword of PTX other than a type or an instruction's modifier.
// State spaces and the options of .target are among them.
type Directive struct {
	Name    string // with its dot, if it has one
	Usage   string // how it is written
	Doc     string
	Manual  string // URL of its section in NVIDIA's manual
	Places  Place
	IsSpace bool
	Gate    Gate
	Removed Version // the first version that refuses it, or zero
}

// LookupDirective returns the directive with this name, or nil.
func LookupDirective(name string) *Directive { return directives()[name] }

// Directives returns the directives that may stand in one of some places, sorted by name.
func Directives(places Place) []*Directive {
	var found []*Directive
	for _, directive := range directives() {
		if directive.Places&places != 0 {
			found = append(found, directive)
		}
	}
	slices.SortFunc(found, func(a, b *Directive) int { return strings.Compare(a.Name, b.Name) })
	return found
}

var directives = sync.OnceValue(func() map[string]*Directive {
	byName := make(map[string]*Directive, len(directiveRows))
	for _, row := range directiveRows {
		name, _, _ := strings.Cut(strings.ReplaceAll(row.usage, "(", " "), " ")
		directive := &Directive{
			Name: name, Usage: row.usage, Doc: row.doc, Manual: manualURL + row.section,
			Places: row.places, IsSpace: strings.Contains(row.section, "state-space"), Removed: removedDirectives[name],
		}
		if row.gate != "" {
			directive.Gate = MustGate(row.gate)
		}
		byName[name] = directive
	}
	return byName
})
