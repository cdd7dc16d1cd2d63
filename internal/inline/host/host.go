// Package host is the boundary between the scanner of a host language and the core that checks PTX.
// A scanner finds sites, and reads each as statements in the terms of this package.
//
// It knows no single host language, and never judges PTX.
package host

import (
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Span is a half-open range of byte offsets.
type Span = syntax.Span

// A Scanner reads the first section of a text, in the state that the one before has left.
// The state at the start of a file is nil. The section ends at the first place from size on that
// is outside all functions, or else with the text. It may depend on one character past its end.
type Scanner func(text string, state State, size int) Section

// A Section is a part of a file that can be scanned again alone. It may be the whole file.
type Section struct {
	Text  string // a copy, if it is only a part, so that it keeps no old version alive
	Sites []Site
	Next  State
}

// State is what a scanner carries from one section into the next.
type State interface {
	Equal(other State) bool
}

// SameState compares two states, which may be nil.
func SameState(a, b State) bool { return a == nil && b == nil || a != nil && a.Equal(b) }

// A Site is a place that holds assembly. Its spans, and those of its statements, count from Start.
type Site struct {
	Span
	// Frame, if not nil, is the string whose value holds the site, as Python holds CUDA C++.
	// Span is then in that value.
	Frame *Text
	// Elsewhere are the strings outside Span that the site is made of.
	Elsewhere []Span

	// Read returns the alternatives of the site that some target may compile.
	// They are the same for any two sites with equal Key and Reach.
	Read  func() []Statement
	Key   string
	Reach Reach

	Function  any      // equal for the sites that run one after another, as those of a function do
	Pointers  Pointers // needed for [Statement.NoClobber] and [Dialect.ToShared]
	OnDevice  bool     // it is compiled for a GPU alone
	InKernel  bool     // its function is never inlined
	InMacro   bool     // it is expanded among statements that are out of sight
	MayBeName bool     // it may give a symbol its name, as in: int f() asm("name");
}

// Pointers tells what the function around a site does with the addresses that it hands in.
// Offsets are those of [Site.Span].
type Pointers interface {
	AddressOf(expression string, offset int) Address
	IsPointer(name string, offset int) bool
	// Conflict finds an access of the host's own that must keep its order with one of the site.
	Conflict(site Span, pointer string, isWritten, isVolatile bool) (Span, bool)
}

// Address says what kind of address an expression yields.
type Address uint8

// The kinds of address.
const (
	UnknownAddress   Address = iota
	GenericPointer           // an ordinary pointer
	PointerParameter         // ordinary too, unless the caller has cast something else to a pointer
	SharedOffset             // a pointer converted to an offset in shared memory
)

// Shift moves a span.
func Shift(span Span, by int) Span { return Span{Start: span.Start + by, End: span.End + by} }

// Clip shortens a word of the source for a message.
func Clip(word string) string { return phrase.Clip(word, 40, "…") }
