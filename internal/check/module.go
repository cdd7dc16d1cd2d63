package check

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// module is what every statement of a file is checked against.
type module struct {
	ix      *index.Index
	options Options
	aliases func() map[string]syntax.Node
	settings
}

// settings are what the module's directives say.
type settings struct {
	platform            isa.Platform
	addressSize         int  // in bits, or 0 if the module does not say
	independentTextures bool // .target has texmode_independent
	mapF64ToF32         bool
	headerless          bool // there is neither .version nor .target
	endsInComment       bool // which may hide any number of braces
	versionLeads        bool // .version is the first statement
	fromTheFuture       bool // .version is newer than we know
}

// certainInAnyVersion are the errors that a later PTX will not make legal.
var certainInAnyVersion = map[diag.Code]bool{
	"missing-semicolon": true, "bad-character": true, "unclosed-comment": true, "unbalanced-brace": true, "too-deep": true,
	undeclaredName: true, registerOutOfRange: true, duplicateName: true,
}

func readModule(ix *index.Index, options Options) *module {
	m := &module{ix: ix, options: options}
	m.aliases = sync.OnceValue(func() map[string]syntax.Node { return firstAliases(ix) })
	m.platform = isa.Platform{Version: options.Version, Target: options.Target}
	version, target := ix.Directive(".version"), ix.Directive(".target")
	m.headerless = !version.Exists() && !target.Exists()
	if err := ix.File().StatementBefore(ix.File().Len()).Err(); err != nil {
		m.endsInComment = err.Code == "unclosed-comment"
	}
	m.versionLeads = version.Exists() && version == m.firstStatement()
	if number := argument(version); number.Exists() {
		m.platform.Version, m.fromTheFuture = readVersion(number.Text())
	}
	for directive := range ix.Directives(".target") {
		m.readTarget(directive)
	}
	if size, err := argument(ix.Directive(".address_size")).Constant(); err == nil {
		m.addressSize = int(size.Int)
	}
	return m
}

// argument returns what follows the keyword of a directive.
func argument(directive syntax.Node) syntax.Node { return directive.First().Next() }

// readTarget lets the last architecture win, as ptxas does.
func (m *module) readTarget(directive syntax.Node) {
	for word := argument(directive); word.Exists(); word = word.Next() {
		switch word.Text() {
		case "texmode_independent":
			m.independentTextures = true
		case "map_f64_to_f32":
			m.mapF64ToF32 = true
		default:
			if known, ok := isa.ParseTarget(word.Text()); ok {
				m.platform.Target = known
			}
		}
	}
	if m.ix.ScopeAt(directive.Span().Start) != m.ix.Module() {
		m.platform.Target = 0 // It changes within the file, so no one target holds.
	}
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
