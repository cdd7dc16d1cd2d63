package python

import (
	"regexp"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// cuteDialect is that of CuTe DSL's inline_ptx, which picks the constraints by types that are out of sight.
var cuteDialect = &host.Dialect{Language: "Python", Fence: "python", Register: "%operand", Spell: func(host.Binding) string { return "" }}

// cuteLists are the lists of operands, each of which counts from 0.
var cuteLists = []struct {
	prefix  string
	role    role
	binding host.Binding
}{
	{"w", resultsRole, host.Binding{Class: host.AnyValue, WriteOnly: true}},
	{"rw", updatedRole, host.Binding{Class: host.AnyValue, ReadWrite: true}},
	{"r", inputsRole, host.Binding{Class: host.AnyValue}},
}

var (
	cuteReference = regexp.MustCompile(`^\{\$(w|rw|r)(\d+)\}`)
	// cuteUnknown is a reference with a hole, or a spelling of LLVM or C++ that versions of MLIR treat differently.
	cuteUnknown = regexp.MustCompile(`^(\{\$\w*\x1a[\w\x1a]*\}|\$+(\{[\w:]*\}|\w*)|%%\w*|%\d+)`)
)

func (c *call) readCute() host.Statement {
	s := host.Statement{Dialect: cuteDialect, Reach: host.MaybeCompiled, Unfinished: c.list.IsOpen, Volatile: true}
	numbers, isListed := map[string]int{}, map[string]bool{}
	for _, list := range cuteLists {
		arguments, ok := elements(c.arguments[list.role])
		if isListed[list.prefix] = ok || c.arguments[list.role] == nil && !c.isPartial; !ok {
			continue
		}
		for i, argument := range arguments {
			name, at, code := "{$"+list.prefix+strconv.Itoa(i)+"}", c.spanOf(argument), argument.OneLine(c.source)
			numbers[name] = len(s.Operands)
			s.Operands = append(s.Operands, host.Operand{Span: at, Binding: list.binding, Name: name, Shown: code, Expression: at, Code: code, Output: list.role != inputsRole})
		}
	}
	w := host.NewRewriter(c.template, 0)
	for rest := w.Next("{$%"); rest != ""; rest = w.Next("{$%") {
		switch reference, unknown := cuteReference.FindStringSubmatch(rest), cuteUnknown.FindString(rest); {
		case reference != nil:
			number, ok := numbers[reference[0]]
			if !ok && !isListed[reference[1]] {
				number, numbers[reference[0]] = len(s.Operands), len(s.Operands)
				s.Operands = append(s.Operands, host.UnseenOperand(reference[0], c.spanOf(host.Tokens{c.list})))
			} else if !ok {
				number = host.NoOperand
			}
			s.References = append(s.References, w.Refer(len(reference[0]), number))
		case unknown != "":
			w.Replace(len(unknown), string(host.Hole))
		default:
			w.Keep(1)
		}
	}
	s.Template = w.Done()
	return s
}
