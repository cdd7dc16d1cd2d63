package python

import (
	"regexp"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

const operandCount diag.Code = "asm-operand-count"

// checkCounts compares the constraints with the results and the arguments, where the call shows those.
func (r *reading) checkCounts() {
	outputs := r.outputCount()
	inputs, pack := len(r.Operands)-outputs, 1
	if r.family == triton {
		pack, _ = strconv.Atoi(r.word(packRole))
	}
	refuse := func(have int, what string, other role, format string, args ...any) {
		r.mistakes.Add(diag.Error, operandCount, r.spanOf(r.arguments[other]), "the constraints have %s, but ", phrase.Counted(have, what)).
			Append(format, args...).Note(r.spanOf(r.arguments[constraintsRole]), "the constraints")
	}
	if needed, ok := r.resultRegisters(pack); ok && needed != outputs && r.family == triton {
		refuse(outputs, "output", resultsRole, "with pack=%d this type fills %s", pack, phrase.Counted(needed, "register"))
	} else if ok && needed != outputs {
		refuse(outputs, "output", resultsRole, "the call has %s", phrase.Counted(needed, "result"))
	}
	// An argument of Triton, whose type is seldom in sight, takes from one register to pack of them.
	if arguments, ok := elements(r.arguments[inputsRole]); ok && (inputs < len(arguments) || pack > 0 && inputs > len(arguments)*pack) {
		refuse(inputs, "input", inputsRole, "the call has %s", phrase.Counted(len(arguments), "argument"))
	}
}

var (
	tritonType = regexp.MustCompile(`^(?:tl|gl|ttgl|core|triton\.language)\.(?:u?int|b?float)(8|16|32|64)(?:e\w+)?$`)
	mlirScalar = regexp.MustCompile(`^T\.(?:[su]?i|b?f)\d+\(\)$`)
)

func (r *reading) resultRegisters(pack int) (count int, known bool) {
	results := r.arguments[resultsRole]
	switch {
	case r.family == mlir && r.word(resultsRole) == "None":
		return 0, true
	case r.family == mlir:
		return 1, mlirScalar.MatchString(results.OneLine(r.source))
	case r.family != triton || pack <= 0:
		return 0, false
	}
	types, isTuple := elements(results)
	if !isTuple {
		types = []host.Tokens{results}
	}
	for _, t := range types {
		match := tritonType.FindStringSubmatch(t.OneLine(r.source))
		if match == nil {
			return 0, false
		}
		bits, _ := strconv.Atoi(match[1])
		count += pack / min(pack, max(1, 32/bits))
	}
	return count, true
}
