// Package sem gives typed views of PTX: an instruction with its form in the table and its resolved
// operands, a variable with its layout and initial bytes, a function, a directive.
//
// It is the only package that takes a statement apart by position. A view is a value that allocates
// nothing on correct code. On broken code a missing part is the zero view, whose methods are safe.
// The package never words or reports a mistake, and never follows values or control flow.
package sem

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Options describe the surroundings of a text.
type Options struct {
	// Version and Target stand in where the text has no such directive.
	// Zero is unknown, and passes every gate.
	Version isa.Version
	Target  isa.Target

	// UnknownConstants are integers that stand in for values which the caller does not know.
	UnknownConstants []syntax.Span
}

// Module is one version of a file. It is immutable, and safe for concurrent use.
type Module struct {
	Index *index.Index
	Header

	unknownConstants []syntax.Span
	aliases          func() map[string]Directive
}

// Header is what .version, .target and .address_size say.
type Header struct {
	Platform            isa.Platform
	AddressSize         int  // in bits, or 0 if the module does not say
	IndependentTextures bool // .target has texmode_independent
	MapF64ToF32         bool
	FromTheFuture       bool // .version is newer than the table
}

// NewModule reads the header of the file of ix.
func NewModule(ix *index.Index, options Options) *Module {
	m := &Module{Index: ix, unknownConstants: options.UnknownConstants}
	m.aliases = sync.OnceValue(m.firstAliases)
	m.Platform = isa.Platform{Version: options.Version, Target: options.Target}
	if number := m.Directive(".version").Argument(0); number.Exists() {
		m.Platform.Version, m.FromTheFuture = readVersion(number.Text())
	}
	for directive := range ix.Directives(".target") {
		m.readTarget(Directive{directive})
	}
	m.AddressSize = int(m.Directive(".address_size").Integer(0))
	return m
}

// readVersion computes as ptxas does, for which 7.10 is 8.0.
func readVersion(text string) (version isa.Version, tooNew bool) {
	majorText, minorText, _ := strings.Cut(text, ".")
	major, _ := strconv.ParseInt(majorText, 10, 16) // Too many digits give the largest value.
	minor, _ := strconv.ParseInt(minorText, 10, 16)
	number := major*10 + minor
	version, _ = isa.ParseVersion(fmt.Sprintf("%d.%d", number/10, number%10))
	return version, number > int64(isa.NewestVersion)
}

// readTarget lets the last architecture win, as ptxas does.
func (m *Module) readTarget(directive Directive) {
	for word := range directive.Arguments() {
		switch word.Text() {
		case "texmode_independent":
			m.IndependentTextures = true
		case "map_f64_to_f32":
			m.MapF64ToF32 = true
		default:
			if known, ok := isa.ParseTarget(word.Text()); ok {
				m.Platform.Target = known
			}
		}
	}
	if m.Index.ScopeAt(directive.Span().Start) != m.Index.Module() {
		m.Platform.Target = 0 // It changes within the file, so no one target holds.
	}
}

// Directive returns the first .version, .target, .address_size, .file, .section or .alias.
func (m *Module) Directive(keyword string) Directive { return Directive{m.Index.Directive(keyword)} }

// Variables yields the variables at module scope, each declaration once.
func (m *Module) Variables() iter.Seq[Variable] { return variablesIn(m.Index.Module(), index.Variable) }

// Functions yields the kernels and functions that have a body.
func (m *Module) Functions() iter.Seq[Function] {
	return func(yield func(Function) bool) {
		for scope := range m.Index.Functions() {
			if symbol, ok := scope.Function(); ok && m.FunctionOf(symbol).HasBody() && !yield(m.FunctionOf(symbol)) {
				return
			}
		}
	}
}

// Function returns the kernel or function of that name: its definition, or that of the
// function that it is an .alias of, or else its prototype.
func (m *Module) Function(name string) (Function, bool) {
	if alias := m.Alias(name); alias.Exists() {
		name = alias.Argument(1).Text()
	}
	symbol, ok := m.Index.Module().Declared(name)
	if !ok || !IsFunction(symbol) {
		return Function{}, false
	}
	symbol, _ = symbol.Definition()
	return m.FunctionOf(symbol), true
}

// Alias returns the first .alias that makes name an alias.
func (m *Module) Alias(name string) Directive { return m.aliases()[name] }

func (m *Module) firstAliases() map[string]Directive {
	first := map[string]Directive{}
	for n := range m.Index.Directives(".alias") {
		if name := (Directive{n}).Argument(0).Text(); !first[name].Exists() {
			first[name] = Directive{n}
		}
	}
	return first
}

// IsDebugBuild reports whether .target says that the code is unoptimised.
func (m *Module) IsDebugBuild() bool {
	for word := range m.Directive(".target").Arguments() {
		if word.Text() == "debug" {
			return true
		}
	}
	return false
}
