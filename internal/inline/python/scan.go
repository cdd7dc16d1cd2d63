// Package python is the scanner for Python: the calls that take a template (Triton, Gluon, CuTe DSL,
// MLIR and llvmlite), and the strings that hold CUDA C++ or a module.
//
// It reads tokens only. It runs nothing and opens no import, so whatever would need that is a hole.
package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// Scan is a [host.Scanner]. A name may be assigned anywhere, so a file is one section.
func Scan(text string, _ host.State, _ int) host.Section {
	if !hasMark(text) && !slices.ContainsFunc(callMarks, func(mark string) bool { return strings.Contains(text, mark) }) {
		return host.Section{Text: text}
	}
	const workPerByte, leastWork = 4, 1 << 18
	f := &file{source: text, budget: leastWork + workPerByte*len(text), taken: map[int]bool{}}
	statements := readStatements(lex(text))
	var placeholders host.Placeholders
	for _, s := range statements {
		visit(s.tokens, func(tokens host.Tokens, i int) { f.survey(tokens, i, &placeholders) })
	}
	f.hidePlaceholders = placeholders.Hider()
	for _, s := range statements {
		visit(s.tokens, evaluator{file: f, place: s.place}.readCall)
		if isDocstring := !slices.ContainsFunc(s.tokens, func(t host.Token) bool { return t.Kind != host.String }); !isDocstring {
			f.readStrings(s.tokens)
		}
	}
	return host.Section{Text: text, Sites: f.sites}
}

type file struct {
	source string
	sites  []host.Site
	budget int // in bytes, since names can make values far larger than the source

	marked           []int        // where the strings start that may hold C++ or a module
	taken            map[int]bool // the literals that are read as a part of some string
	usesTemplate     bool         // string.Template
	usesCutlass      bool
	hidePlaceholders func(*host.Text) *host.Text
}

func (f *file) spend(work int) bool {
	f.budget -= work + 1
	return f.budget > 0
}

func (f *file) spendOn(tokens host.Tokens) bool {
	return f.spend(tokens.Span().End - tokens.Span().Start)
}

var asmStatement = regexp.MustCompile(`asm(__)?\s*(\(|volatile|__volatile)`)

func hasMark(text string) bool { return asmStatement.MatchString(text) || host.MayHoldModule(text) }

// survey notes what bears on sites anywhere in the file.
func (f *file) survey(tokens host.Tokens, i int, placeholders *host.Placeholders) {
	switch t := tokens[i]; {
	case t.Kind == host.String && (asmStatement.MatchString(t.Text) || strings.Contains(t.Text, host.ModuleMark)):
		f.marked = append(f.marked, t.Start)
	case t.Text == "replace" && tokens.At(i+1).Inner.At(0).Kind == host.String:
		replaced, _ := evaluator{file: f}.literals(tokens[i+1].Inner)
		placeholders.Add(replaced)
	case t.Text == "Template":
		f.usesTemplate = true
	case t.Text == "cutlass":
		f.usesCutlass = true
	}
}

// readStrings takes the largest expression round each marked string. Its uses are not followed:
// they are often in another file, and a string shows by itself how it will be formatted.
func (f *file) readStrings(tokens host.Tokens) {
	if !f.isMarked(tokens) {
		return
	}
	for _, expression := range tokens.Split(looserThanSum...) {
		if f.isMarked(expression) {
			f.readString(evaluator{file: f}.value(expression))
		}
		for _, t := range expression {
			f.readStrings(t.Inner)
		}
	}
}

func (f *file) isMarked(tokens host.Tokens) bool {
	first, _ := slices.BinarySearch(f.marked, tokens.Span().Start)
	return first < len(f.marked) && f.marked[first] < tokens.Span().End
}

func (f *file) readString(text *host.Text) {
	literals := text.Literals()
	if len(literals) == 0 || f.taken[literals[0].Start] {
		return
	}
	for _, inside := range literals {
		f.taken[inside.Start] = true
	}
	text = f.hidePlaceholders(host.AsEvidentlyFormatted(text))
	switch {
	case !host.IsModule(text):
		f.sites = append(f.sites, cxx.SitesIn(host.DollarFormat(text))...)
	case f.usesTemplate: // Otherwise a dollar sign is that of a label.
		f.sites = append(f.sites, host.ModuleSite(host.DollarFormat(text)))
	default:
		f.sites = append(f.sites, host.ModuleSite(text))
	}
}
