package check

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	misplacedStatement diag.Code = "misplaced-statement"
	badDirective       diag.Code = "bad-directive"
)

// directive checks a statement that is neither an instruction nor a declaration.
func (c *checker) directive(s sem.Directive) {
	keyword := s.Keyword()
	if keyword == ".loc" && c.inBody {
		c.loc(s)
		return
	}
	known := isa.LookupDirective(keyword)
	if known == nil {
		c.sectionData(s)
		return
	}
	if !c.placed(s, known) || !c.available(known, s.Word()) {
		return
	}
	switch keyword {
	case ".version":
		c.versionDirective(s)
	case ".target":
		c.targetDirective(s)
	case ".address_size":
		c.addressSizeDirective(s)
	case ".file":
		c.fileDirective(s)
	case ".section":
		c.section(s)
	case ".pragma":
		c.pragma(s)
	case ".alias":
		c.alias(s)
	case ".branchtargets":
		c.branchTargets(s)
	case ".calltargets":
		c.callTargets(s)
	case ".callprototype":
		c.signature(sem.Signature(s), prototypeParameter)
		c.tuning(sem.Signature(s), isa.OnFunction)
	case ".loc_intermediate":
		if !c.follows(".loc") {
			c.errorf(misplacedStatement, s.Word().Span(), ".loc_intermediate must come right after a .loc")
		}
	}
}

// place says where the current statement stands.
func (c *checker) place() isa.Place {
	switch {
	case c.scope.Kind() == index.ModuleScope:
		return isa.InModule
	case !c.inBody:
		return 0
	case c.inKernel && c.scope.Kind() == index.FunctionScope && c.statement.Span().Start < c.scope.Brace().Span().Start:
		return isa.OnKernel
	case c.previous().Kind() == syntax.Label:
		return isa.InBody | isa.AfterLabel
	default:
		return isa.InBody
	}
}

func (c *checker) placed(s sem.Directive, directive *isa.Directive) bool {
	place := c.place()
	switch {
	case directive.Places&place != 0, directive.Name == ".section" && !c.inBody:
		return true
	case place == isa.InModule && c.headerless && directive.Places&(isa.InBody|isa.AfterLabel) != 0:
		return false
	}
	var rule string
	switch places := directive.Places; {
	case places&isa.AfterLabel != 0:
		rule = "needs a label before it, inside a function"
	case places&isa.InBody != 0 && places&isa.InModule != 0:
		rule = "cannot stand here"
	case places&isa.InBody != 0:
		rule = "belongs in the body of a function"
	case places&isa.InModule != 0:
		rule = "belongs outside all functions and sections"
	default:
		rule = `belongs between the parameters of a function and its "{"`
	}
	c.errorf(misplacedStatement, s.Word().Span(), "%s %s", directive.Name, rule)
	return false
}

// available checks a directive against the module's version and target.
func (c *checker) available(directive *isa.Directive, word syntax.Node) bool {
	if directive.Removed != 0 && c.Platform.Version >= directive.Removed {
		c.errorf(badDirective, word.Span(), "%s is gone since PTX %s; this module is PTX %s", directive.Name, directive.Removed, c.Platform.Version).
			once(directive.Name)
		return false
	}
	return c.require(directive.Gate, word.Span(), directive.Name)
}

// outsideBody reports an instruction or label that is in no function, and says
// whether it is still worth checking.
func (c *checker) outsideBody(s syntax.Node) bool {
	if !c.headerless && !c.options.Fragment {
		c.errorf(misplacedStatement, firstWord(s), "instructions and labels belong in the body of a function").once("")
		return false
	}
	return true
}

// count evaluates an integer of a directive, which ptxas keeps in 32 bits.
func (c *checker) count(n syntax.Node) (int64, bool) {
	value, ok := c.constant(n)
	if ok && uint64(value.Int) > math.MaxUint32 {
		c.errorf("bad-constant", n.Span(), "this number does not fit in 32 bits")
		return 0, false
	}
	return value.Int, ok
}

var fileTimestampGate = isa.MustGate("3.2")

func (c *checker) fileDirective(s sem.Directive) {
	number := s.Argument(0)
	if value, ok := c.count(number); ok {
		if first := c.Index.SourceFile(value); first != s.Node {
			c.errorf(diag.DuplicateName, number.Span(), "there is already a .file %d", value).Note(first.Span(), "the first is here")
		}
	}
	c.asciiOnly(s.Argument(1))
	if timestamp := s.Argument(2); timestamp.Exists() {
		c.require(fileTimestampGate, timestamp.Span(), "a timestamp in .file")
	}
}

func (c *checker) asciiOnly(quoted syntax.Node) {
	text := quoted.Text()
	if i := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
		_, size := utf8.DecodeRuneInString(text[i:])
		start := quoted.Span().Start + i
		c.errorf("bad-character", syntax.Span{Start: start, End: start + size}, "a string in PTX can hold only ASCII characters")
	}
}

// bodyPragmas are the pragmas that ptxas checks; it ignores those it does not know.
var bodyPragmas = map[string]isa.Gate{
	"used_bytes_mask":      isa.MustGate("8.3"),
	"enable_smem_spilling": isa.MustGate("8.7 sm_75"),
	"frequency":            isa.MustGate("9.0"),
}

func (c *checker) pragma(s sem.Directive) {
	for quoted := range s.Arguments() {
		c.asciiOnly(quoted)
		name, value, _ := strings.Cut(strings.Trim(quoted.Text(), `"`), " ")
		gate, known := bodyPragmas[name]
		switch {
		case !known || !c.require(gate, quoted.Span(), name):
		case c.place()&isa.InBody == 0:
			c.errorf(misplacedStatement, quoted.Span(), "%s belongs in the body of a function", name)
		case name == "enable_smem_spilling" && c.inFunction && !c.inKernel && !c.options.Fragment:
			c.errorf(misplacedStatement, quoted.Span(), "%s is only for kernels", name)
		case name == "frequency":
			if _, err := strconv.ParseUint(strings.TrimSpace(value), 0, 64); err != nil {
				c.errorf(badDirective, quoted.Span(), `frequency takes a count, as in "frequency 4"`)
			}
		}
	}
}
