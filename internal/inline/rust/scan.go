// Package rust is the scanner for Rust: asm! and modules in strings.
//
// It reads tokens only. It expands no macro but concat!, so whatever would need that is a hole.
package rust

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// Scan is a [host.Scanner]. A file is one section.
func Scan(text string, _ host.State, _ int) host.Section {
	if !strings.Contains(text, "asm!") && !host.MayHoldModule(text) {
		return host.Section{Text: text}
	}
	s := scanner{source: text}
	s.scan(lex(text), "", false)
	hide := s.placeholders.Hider()
	for _, module := range s.modules {
		s.sites = append(s.sites, host.ModuleSite(hide(module)))
	}
	return host.Section{Text: text, Sites: s.sites}
}

type scanner struct {
	source       string
	sites        []host.Site
	function     int // where the last one starts
	modules      []*host.Text
	placeholders host.Placeholders
}

var formatMacros = []string{"format", "format_args", "formatdoc", "write", "writeln", "writedoc", "print", "println"}

// scan reads the tokens of one group, which are the arguments of a macro if that has a name.
func (s *scanner) scan(tokens host.Tokens, macro string, inDefinition bool) {
	for i := 0; i < len(tokens); i++ {
		switch t, called := tokens[i], macroAt(tokens, i); {
		case called == "asm":
			s.addAsm(tokens[i:i+3], inDefinition)
			i += 2
		case called == "concat":
			s.addModule(tokens[i:i+3], macro)
			i += 2
		case t.Kind == host.String:
			s.addModule(tokens[i:i+1], macro)
		case t.Text == "fn":
			s.function = t.Start
		case t.Text == "replace" && tokens.At(i+1).Inner.At(0).Kind == host.String:
			replaced := new(host.Text)
			addValue(replaced, s.source, tokens[i+1].Inner[:1])
			s.placeholders.Add(replaced)
		case t.Kind == host.Group && tokens.At(i-1).Text != "#": // An attribute may hold documentation.
			s.scan(t.Inner, macroAt(tokens, i-2), inDefinition || tokens.At(i-3).Text == "macro_rules")
		}
	}
}

func (s *scanner) addAsm(call host.Tokens, inDefinition bool) {
	span, source := call.Span(), s.source
	s.sites = append(s.sites, host.Site{
		Span: span, Key: source[span.Start:span.End], Reach: host.MaybeCompiled,
		Read:     func() []host.Statement { return []host.Statement{read(source[span.Start:span.End])} },
		Function: s.function, InMacro: inDefinition,
		OnDevice: slices.ContainsFunc(call[2].Inner, func(t host.Token) bool { return classes[t.Inner.At(0).Text].IsRegister() }),
	})
}

func (s *scanner) addModule(tokens host.Tokens, macro string) {
	if span := tokens.Span(); !strings.Contains(s.source[span.Start:span.End], host.ModuleMark) {
		return
	}
	text := new(host.Text)
	if addValue(text, s.source, tokens); slices.Contains(formatMacros, macro) {
		text = host.BraceFormat(text)
	}
	if text = host.AsEvidentlyFormatted(text); host.IsModule(text) {
		s.modules = append(s.modules, text)
	}
}
