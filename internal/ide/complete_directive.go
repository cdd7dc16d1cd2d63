package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The types that each place takes, the common ones first.
var (
	dataTypes   = []isa.Type{isa.B8, isa.B16, isa.B32, isa.B64}
	memoryTypes = []isa.Type{
		isa.B32, isa.B64, isa.U32, isa.U64, isa.S32, isa.S64, isa.F32, isa.F64,
		isa.B8, isa.B16, isa.B128, isa.U8, isa.U16, isa.S8, isa.S16, isa.F16, isa.F16x2,
	}
	opaqueTypes = []isa.Type{isa.TexRef, isa.SamplerRef, isa.SurfRef}
)

var stateSpaces = []string{".reg", ".param", ".local", ".shared", ".global", ".const", ".tex"}

func (c *completer) types(types []isa.Type) {
	for _, t := range types {
		c.add(Item{Label: "." + t.String(), Kind: TypeItem, Detail: t.Description()})
	}
}

func (c *completer) directives(places isa.Place) {
	for _, directive := range isa.Directives(places) {
		c.directive(directive)
	}
}

func (c *completer) namedDirectives(names ...string) {
	for _, name := range names {
		if !c.follows(name) {
			c.directive(isa.LookupDirective(name))
		}
	}
}

func (c *completer) directive(directive *isa.Directive) {
	removed := directive.Removed != 0 && (c.Platform.Version == 0 || c.Platform.Version >= directive.Removed)
	if !removed && directive.Gate.Allows(c.Platform) {
		c.add(Item{Label: directive.Name, Kind: DirectiveItem, Detail: firstSentence(directive.Doc), Doc: func() Text { return c.describeDirective(directive) }})
	}
}

func (c *completer) bodyDirectives(afterLabel bool) {
	if afterLabel {
		c.directives(isa.AfterLabel)
	}
	c.namedDirectives(".reg", ".shared", ".local", ".param", ".const", ".global", ".pragma", ".loc")
}

func (c *completer) moduleDirectives() {
	if !c.isDotted() {
		if !c.Index.Directive(".version").Exists() {
			c.snippets(headerSnippet)
		}
		c.snippets(kernelSnippet, funcSnippet)
	}
	c.directives(isa.InModule)
}

// versions completes a number, which spans a dot.
func (c *completer) versions() {
	line, column := c.file().Position(c.offset)
	text, isNumber := c.file().Line(line), func(r rune) bool { return r == '.' || '0' <= r && r <= '9' }
	column = min(column, len(text))
	c.typed = text[len(strings.TrimRightFunc(text[:column], isNumber)):column]
	c.word = syntax.Span{Start: c.offset - len(c.typed), End: c.offset + len(text[column:]) - len(strings.TrimLeftFunc(text[column:], isNumber))}
	if c.word.Start <= c.before[0].Span.End || len(c.before) > 1 && c.before[1].Span.Start < c.word.Start {
		return
	}
	for _, version := range slices.Backward(slices.Collect(isa.Versions())) {
		detail := "CUDA " + version.CUDA()
		if target := c.Platform.Target; target != 0 && version < target.Since() {
			detail += ", too old for " + target.String()
		}
		c.add(Item{Label: version.String(), Kind: ValueItem, Detail: detail})
	}
}

// targets puts those that the module's version allows first, the newest on top.
func (c *completer) targets() {
	prefix := "sm_"
	if strings.HasPrefix(c.typed, "c") {
		prefix = "compute_"
	}
	var tooNew []Item
	for _, target := range slices.Backward(slices.Collect(isa.Targets())) {
		item := Item{Label: prefix + strings.TrimPrefix(target.String(), "sm_"), Kind: ValueItem, Detail: target.Architecture()}
		name := item.Label
		item.Doc = func() Text { return c.describeTarget(name, target) }
		if gpus := target.GPUs(); gpus != "" {
			item.Detail += ": " + gpus
		}
		if c.Platform.Version != 0 && c.Platform.Version < target.Since() {
			item.Detail = fmt.Sprintf("needs .version %s; %s", target.Since(), item.Detail)
			tooNew = append(tooNew, item)
		} else {
			c.add(item)
		}
	}
	c.add(tooNew...)
}

func (c *completer) inDirective() {
	keyword, last := c.before[0].Text, c.last().Text
	startsItem := last == "," || last == keyword && c.last().Span.End < c.word.Start
	switch {
	case keyword == ".callprototype":
		c.inDeclaration()
	case !startsItem:
	case keyword == ".target":
		if last == "," {
			c.directives(isa.InTarget)
		}
		c.targets()
	case keyword == ".address_size":
		c.add(Item{Label: "64", Kind: ValueItem}, Item{Label: "32", Kind: ValueItem})
	case keyword == ".branchtargets":
		c.labels()
	case keyword == ".calltargets", keyword == ".alias":
		c.symbols(func(s index.Symbol) bool { return s.Kind() == index.Function })
	}
}

// inDeclaration completes a variable, a function's header or a .callprototype.
func (c *completer) inDeclaration() {
	levels, last := nesting(c.before), c.last()
	inner := levels[len(levels)-1]
	isHeader := c.follows(".entry", ".func", ".callprototype")
	switch {
	case c.follows("=") && !isHeader:
		if last.Kind == syntax.Punctuation && !c.isDotted() {
			c.symbols(func(s index.Symbol) bool { return sem.IsFunction(s) || s.Space() == ".global" || s.Space() == ".const" })
		}
	case c.typed != "" && !c.isDotted(), last.Text == ".align":
		// The user is making up a name or a number.
	case inner.bracket == "(" && len(c.before) > 1 && c.before[len(c.before)-2].Text == ".attribute":
		c.namedDirectives(".managed", ".unified")
	case inner.bracket == "(" && isHeader:
		c.inParameter()
	case inner.bracket != "":
	case isHeader:
		c.afterParameters()
	case !slices.ContainsFunc(c.before, func(token syntax.Token) bool { return token.Kind == syntax.Name }):
		c.attributes()
	}
}

func (c *completer) afterParameters() {
	named := slices.ContainsFunc(c.before, func(token syntax.Token) bool {
		return token.Span == c.statement.Child(syntax.Name).Span() || token.Kind == syntax.Sink
	})
	if named && c.follows(".entry") {
		c.directives(isa.OnKernel)
	} else if named {
		c.directives(isa.OnFunction)
	}
}

func (c *completer) inParameter() {
	inKernel, start := c.follows(".entry"), len(c.before)
	for c.before[start-1].Text != "," && c.before[start-1].Text != "(" {
		start--
	}
	c.before = c.before[start:]
	switch {
	case len(c.before) == 0 && inKernel:
		c.namedDirectives(".param")
	case len(c.before) == 0:
		c.namedDirectives(".param", ".reg")
	case c.last().Kind == syntax.Name:
	case !c.hasType():
		c.attributes()
	case c.last().Text == ".ptr":
		c.namedDirectives(".global", ".shared", ".const", ".local", ".align")
	case c.follows(".ptr"):
		c.namedDirectives(".align")
	case inKernel:
		c.namedDirectives(".ptr")
	}
}

func (c *completer) hasType() bool {
	return slices.ContainsFunc(c.before, func(token syntax.Token) bool {
		_, isType := isa.ParseType(token.Text)
		return isType && token.Kind == syntax.Keyword
	})
}

// attributes completes what stands before the name of a variable.
func (c *completer) attributes() {
	switch {
	case c.hasType():
	case !c.follows(stateSpaces...):
		c.namedDirectives(".entry", ".func", ".global", ".shared", ".const")
	case c.follows(".v2", ".v4"):
		c.types(memoryTypes)
	case c.follows(".reg"):
		c.types([]isa.Type{isa.Pred})
		c.types(memoryTypes)
		c.namedDirectives(".v2", ".v4")
	default:
		c.types(memoryTypes)
		c.namedDirectives(".align", ".v2", ".v4")
		if c.follows(".global", ".param") {
			c.types(opaqueTypes)
		}
		if c.follows(".global") {
			c.namedDirectives(".attribute")
		}
	}
}
