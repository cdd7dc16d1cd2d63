package watch

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// Causes keeps one fault for each mistake. Races between the same two stretches
// of code lack the same barrier or wait, and a race explains an unwritten value.
// A wait that passes too early also explains the arrival that then comes too early.
func Causes(faults []*machine.Fault) (causes []*machine.Fault) {
	races := slices.ContainsFunc(faults, func(f *machine.Fault) bool { return IsRace(f.Code) })
	for _, f := range faults {
		if races && (f.Code == machine.UnwrittenValue || f.Code == machine.MbarrierMisuse && f.Fatal && !f.Hang && faults[0].Span != faults[0].At.Span()) {
			continue
		}
		if i := slices.IndexFunc(causes, func(first *machine.Fault) bool { return isAlike(first, f) }); i >= 0 {
			causes[i].Alike = append(causes[i].Alike, f.At, f.Other)
		} else {
			causes = append(causes, f)
		}
	}
	return causes
}

func isAlike(first, f *machine.Fault) bool {
	if !IsRace(first.Code) || !IsRace(f.Code) || f.Other == nil || first.Other == nil {
		return first.Code == f.Code && (first.At == f.At || first.Other == f.Other && f.Other != nil || first.At.Stretch == f.At.Stretch)
	}
	parties := append([]*machine.Instruction{first.At, first.Other}, first.Alike...)
	return slices.ContainsFunc(parties, func(in *machine.Instruction) bool {
		return in != nil && (in.Stretch == f.At.Stretch || in.Stretch == f.Other.Stretch)
	}) && (first.Code == f.Code || first.Code != GlobalRace && f.Code != GlobalRace)
}
