// Package inline checks the PTX that another language holds in strings, and assists inside it.
//
// A scanner finds the sites (see package host). Each template is set in a small PTX function that
// declares its operands, so that the packages for PTX files serve unchanged. That function never
// shows in a result. The package knows no host language, and never guesses what a hole holds.
package inline

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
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
}

// Check finds and checks the sites of text.
func Check(text string, scan host.Scanner, options Options) *Document {
	const sectionSize = 16 << 10 // how much a keystroke scans again, unless a function is longer
	return (&Document{scan: scan, options: options, sectionSize: sectionSize}).Update(text)
}

// Update checks another version of d's text. It scans only the sections that differ, and checks
// only the sites that those did not have. The outcome is that of [Check].
func (d *Document) Update(text string) *Document {
	next := &Document{scan: d.scan, options: d.options, sectionSize: d.sectionSize}
	head, rest := d.unchangedHead(text)
	tail, tailSize := unchangedTail(d.sections[len(head):], rest)
	if hidden, size := unchangedTail(d.hidden, rest); size > tailSize {
		tail, tailSize = hidden, size
	}
	var state host.State
	if len(head) > 0 {
		state = head[len(head)-1].Next
	}
	var fresh, passed []*section
	for rest != "" && (tailSize != len(rest) || !host.SameState(state, tail[0].before)) {
		for tailSize >= len(rest) {
			tailSize, passed, tail = tailSize-len(tail[0].Text), append(passed, tail[0]), tail[1:]
		}
		size := len(rest) - tailSize // It ends where an old section starts, if it still can.
		if size > 2*d.sectionSize {
			size = d.sectionSize
		}
		s := &section{Section: d.scan(rest, state, size), before: state}
		fresh, state, rest = append(fresh, s), s.Next, rest[len(s.Text):]
		if len(s.Text) > 4*d.sectionSize {
			next.hidden = slices.Concat(passed, tail)
		}
	}
	if rest == "" {
		tail = nil
	}
	kept := slices.Concat(head, tail)
	checkSections(fresh, without(slices.Concat(d.sections, passed), kept), d.options)
	if next.sections = slices.Concat(head, fresh, tail); next.hidden == nil {
		next.hidden = d.hidden
	}
	return next
}

// unchangedHead returns the sections that start text, and what follows them. Where a section ends
// depends on the character after it.
func (d *Document) unchangedHead(text string) (head []*section, rest string) {
	for i := 0; i+1 < len(d.sections); i++ {
		after, ok := strings.CutPrefix(text, d.sections[i].Text)
		if !ok || !strings.HasPrefix(after, d.sections[i+1].Text[:1]) {
			break
		}
		head, text = d.sections[:i+1], after
	}
	return head, text
}

// unchangedTail returns the sections that end text, and their length.
func unchangedTail(sections []*section, text string) (tail []*section, size int) {
	first := len(sections)
	for first > 0 && strings.HasSuffix(text[:len(text)-size], sections[first-1].Text) {
		first--
		size += len(sections[first].Text)
	}
	return sections[first:], size
}

func without(all, some []*section) []*section {
	unwanted := make(map[*section]bool, len(some))
	for _, s := range some {
		unwanted[s] = true
	}
	return slices.DeleteFunc(all, func(s *section) bool { return unwanted[s] })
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
