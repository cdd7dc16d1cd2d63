package watch

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// Causes keeps one fault for each mistake.
func Causes(faults []*machine.Fault) (causes []*machine.Fault) {
	races := slices.ContainsFunc(faults, func(f *machine.Fault) bool { return IsRace(f.Code) })
	// A race lies on a wait if that passes too early. The phases are then out of step, which explains a hang.
	earlyWait := slices.ContainsFunc(faults, func(f *machine.Fault) bool { return IsRace(f.Code) && f.Span != f.At.Span() })
	for _, f := range faults {
		if races && followsFromRace(f) || earlyWait && f.Hang {
			continue
		}
		if i := slices.IndexFunc(causes, func(first *machine.Fault) bool { return isAlike(first, f) }); i >= 0 {
			causes[i].Alike = slices.Concat(causes[i].Alike, parties(f))
		} else {
			causes = append(causes, f)
		}
	}
	return causes
}

// followsFromRace reports whether a fault is what a warp meets when it runs ahead of the others.
func followsFromRace(f *machine.Fault) bool {
	return f.Code == machine.UnwrittenValue || f.Code == machine.MbarrierOvertaken || f.Code == machine.MbarrierMisuse && f.Fatal && !f.Hang
}

// isAlike takes two accesses that come too early in the same stretch of code to lack the same barrier or wait.
func isAlike(first, f *machine.Fault) bool {
	if first.Severity != f.Severity || first.Code != f.Code && (!lacksOrder(first) || !lacksOrder(f)) {
		return false
	}
	return slices.ContainsFunc(parties(first), func(a *machine.Instruction) bool {
		return slices.ContainsFunc(parties(f), func(b *machine.Instruction) bool { return a.Stretch == b.Stretch })
	})
}

func lacksOrder(f *machine.Fault) bool {
	return IsRace(f.Code) && f.Code != GlobalRace && f.Code != diag.MissingProxyFence || f.Code == diag.UnsynchronizedMbarrier || f.Code == machine.BlockNotRunning
}

func parties(f *machine.Fault) []*machine.Instruction {
	return slices.DeleteFunc(append([]*machine.Instruction{f.At, f.Other}, f.Alike...), func(in *machine.Instruction) bool { return in == nil })
}
