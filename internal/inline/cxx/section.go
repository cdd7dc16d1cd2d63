// Package cxx is the scanner for C, C++, CUDA and OpenCL C: asm statements in GCC's syntax as
// nvcc reads it, and modules in strings.
//
// It reads tokens only. It parses no declarations, expands no macros and opens no includes,
// so whatever would need that is a hole.
package cxx

import (
	"math"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// Scan is a [host.Scanner].
func Scan(text string, state host.State, size int) host.Section {
	s := scanner{lexer: newLexer(text), size: size}
	if before, ok := state.(boundary); ok {
		s.lexer, s.group = lexer{text: text, midLine: before.midLine}, before.group
	} else if !strings.Contains(text, "asm") && !host.MayHoldModule(text) {
		return host.Section{Text: text}
	}
	s.scanUntil(endOfText)
	section := strings.Clone(text[:s.at])
	return host.Section{Text: section, Sites: sitesOf(s.sites, section), Next: boundary{s.group, s.midLine}}
}

// SitesIn returns the asm statements of the C++ that another host has in a string.
func SitesIn(frame *host.Text) []host.Site {
	sites := sitesOf(scanAll(frame.String()), frame.String())
	for i := range sites {
		sites[i].Frame, sites[i].Reach = frame, sites[i].Reach.And(host.MaybeCompiled)
	}
	return sites
}

func scanAll(text string) []site {
	s := scanner{lexer: newLexer(text), size: math.MaxInt}
	s.scanUntil(endOfText)
	return s.sites
}

// A boundary is the state between two sections.
type boundary struct {
	group   *openGroup
	midLine bool
}

func (b boundary) Equal(state host.State) bool {
	other, ok := state.(boundary)
	for g, h := b.group, other.group; ok && g != h; g, h = g.outer, h.outer {
		if g == nil || h == nil || !g.taken.equal(h.taken) || !g.untaken.equal(h.untaken) {
			return false
		}
	}
	return ok && b.midLine == other.midLine
}

func sitesOf(found []site, text string) []host.Site {
	sites := make([]host.Site, len(found))
	reaches := map[*Condition]host.Reach{}
	for i, s := range found {
		if s.module != nil {
			sites[i] = *s.module
			continue
		}
		reach, ok := reaches[s.Condition]
		if !ok {
			reach = reachOf(s.Condition)
			reaches[s.Condition] = reach
		}
		source := s.In(text)
		sites[i] = host.Site{
			Span: host.Span(s.Span), Read: func() []host.Statement { return read(source, reach) }, Key: source, Reach: reach,
			Function: s.run, Pointers: s.Function, InMacro: s.InMacro, MayBeName: s.MayBeName,
		}
		if s.Function != nil {
			sites[i].Function, s.Function.text = s.Function, text
		}
		sites[i].InKernel, sites[i].OnDevice = s.Function.marks()
		sites[i].OnDevice = sites[i].OnDevice || s.Condition.Holds(hostMacros) == False
	}
	return sites
}
