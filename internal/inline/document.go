// Package inline checks the PTX that another language holds in strings, and assists inside it.
//
// A scanner finds the sites (see package host). Each template is set in a small PTX function that
// declares its operands, so that the packages for PTX files serve unchanged. That function never
// shows in a result. The package knows no host language, and never guesses what a hole holds.
package inline

import (
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Options say what the host is compiled for. Zero is unknown, and raises no error.
type Options struct {
	Version isa.Version
	Target  isa.Target
}

// Document is one checked version of a host's text. All offsets are in that text.
// It is immutable, and safe for concurrent use.
type Document struct {
	scan        host.Scanner
	options     Options
	sectionSize int

	sections []*section
	// hidden are sections from the end of an earlier version that an open comment or string has
	// swallowed. They come back when it is closed.
	hidden []*section

	pending *pending // nil if it is finished
}

// Check finds and checks the sites of text.
func Check(text *syntax.File, scan host.Scanner, options Options) *Document {
	const sectionSize = 8 << 10 // how much a keystroke scans again, unless a function is longer
	return (&Document{scan: scan, options: options, sectionSize: sectionSize}).Update(text)
}

// placed yields each section with its offset.
func (d *Document) placed(yield func(int, *section) bool) {
	start := 0
	for _, s := range d.sections {
		if !yield(start, s) {
			return
		}
		start += len(s.Text)
	}
}

// Coverage counts the sites of a text by how much of each was checked.
type Coverage struct {
	Full   int // every instruction, in every alternative
	Partly int // some text or declaration is out of sight
	Not    int // empty, not PTX, never compiled, or with too many alternatives
}

// Coverage says how much of the text's assembly the findings speak for.
func (d *Document) Coverage() (c Coverage) {
	for _, section := range d.sections {
		c.Not += len(section.Sites)
		for _, s := range section.sites {
			switch {
			case !s.hasCode || s.isSilent:
				continue
			case s.isPartial:
				c.Partly++
			default:
				c.Full++
			}
			c.Not--
		}
	}
	return c
}
