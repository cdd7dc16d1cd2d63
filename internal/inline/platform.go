package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	// oldestTarget is the number of the oldest target that nvcc 13 compiles for.
	oldestTarget = 75
	// firstUntypedTarget is where nvcc starts to give "f" and "d" operands .b32 and .b64 registers.
	firstUntypedTarget = 100
)

func isCurrent(t isa.Target) bool { return t.Number() >= oldestTarget }

// platformOf returns the part of the configured platform that a statement can be blamed for.
func platformOf(reach host.Reach, options Options) isa.Platform {
	if reach.Certain == 0 || options.Target != 0 && !reach.Certain.Has(options.Target) {
		return isa.Platform{}
	}
	return isa.Platform{Version: options.Version, Target: options.Target}
}

// hasUntypedFloats reports whether no target that may be meant has typed float operands.
func (f *fragment) hasUntypedFloats() bool {
	if f.UntypedFloats || f.options.Target != 0 && f.options.Target.Number() >= firstUntypedTarget {
		return true
	}
	statements := slices.Collect(f.bare.Statements())
	return f.Reach.Possible.First(func(t isa.Target) bool {
		barred := func(s syntax.Node) bool { return isBarred(s, isa.Platform{Target: t}) }
		return t.Number() < firstUntypedTarget && !slices.ContainsFunc(statements, barred)
	}) == 0
}

// isBarred reports whether s is an instruction that has forms, but none for the platform.
func isBarred(s syntax.Node, platform isa.Platform) bool {
	matches := isa.Lookup(s.Child(syntax.Opcode).Text()).Matches
	return len(matches) > 0 && !slices.ContainsFunc(matches, func(m *isa.Match) bool { return m.LegalOn(platform) })
}
