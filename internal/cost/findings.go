package cost

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// The codes of wasteful accesses.
const (
	BankConflict    diag.Code = "bank-conflict"
	ScatteredAccess diag.Code = "scattered-access"
)

// An author would not act on less waste than this.
const (
	leastWavefronts = 16
	leastSectors    = 64
)

// A Waste is the accesses to one array that are costly in the same way, as those of an unrolled loop are.
type Waste struct {
	diag.Finding // on the first
	Accesses     []*Access

	hasRemedy bool
}

// Findings returns the wastes to show unasked: the worst of each array. A 2-way conflict
// is among them only with a remedy, since tuned code often accepts one.
func (c *Counter) Findings() (findings []diag.Finding) {
	named := map[string]bool{}
	for _, w := range c.Wastes() {
		first := w.Accesses[0]
		_, _, conflict := first.worst.wavefronts()
		if !named[first.worst.region] && (first.Space == isa.Global || conflict.ways > 2 || w.hasRemedy) {
			named[first.worst.region], findings = true, append(findings, w.Finding)
		}
	}
	return findings
}

// Wastes returns what is worth acting on, the worst first.
func (c *Counter) Wastes() (wastes []Waste) {
	type kind struct {
		region string
		write  bool
		waste  int
	}
	all, groups := c.Accesses(), map[kind]int{}
	for _, a := range all {
		if !a.isWasteful() {
			continue
		}
		k := kind{a.worst.region, a.worst.write, a.worst.waste}
		if _, known := groups[k]; !known {
			groups[k], wastes = len(wastes), append(wastes, Waste{})
		}
		wastes[groups[k]].Accesses = append(wastes[groups[k]].Accesses, a)
	}
	wastes = slices.DeleteFunc(wastes, func(w Waste) bool { return !w.matters() })
	for i := range wastes {
		w := &wastes[i]
		slices.SortFunc(w.Accesses, func(a, b *Access) int { return a.In.PC - b.In.PC })
		if first := w.Accesses[0]; first.Space == isa.Shared {
			c.wordConflict(w, all)
		} else {
			w.Finding = *wordScatter(first)
		}
		if more := len(w.Accesses) - 1; more > 0 {
			w.Note(w.Accesses[1].In.Span(), "%s like it, from here on", phrase.Counted(more, "more instruction"))
		}
	}
	return wastes
}

// sureWaste counts guessed addresses only where the rows are walked. A guessed
// stride may really be 1, but not if other requests use what lies between them.
func (a *Access) sureWaste() int64 {
	if a.walks {
		return a.avoidable + a.avoidableIfGuessed
	}
	return a.avoidable
}

func (a *Access) isWasteful() bool {
	if a.Space == isa.Shared {
		return 2*a.sureWaste() >= a.Cost
	}
	// Lanes that lie closer than a line read structs or short rows, whose rest the next instructions use.
	return 4*a.sureWaste() >= 3*a.Cost && len(a.worst.pieces(nil, a.worst.lanes, lineBytes)) > a.worst.lanes.Count()/2
}

func (w *Waste) matters() bool {
	var waste int64
	for _, a := range w.Accesses {
		waste += a.sureWaste()
	}
	return waste >= leastSectors || waste >= leastWavefronts && w.Accesses[0].Space == isa.Shared
}

func (c *Counter) wordConflict(w *Waste, all []*Access) {
	group, worst := w.Accesses, &w.Accesses[0].worst
	_, _, conflict := worst.wavefronts()
	w.Finding = *diag.New(diag.Info, BankConflict, group[0].In.Span(), "%d-way bank conflict in %s: lanes %s hit different words of bank %d",
		conflict.ways, worst.region, listLanes(worst.lanesOn(conflict.phase, wordBytes, conflict.holds)), conflict.bank)
	conflicting, others := []request{worst.offsets()}, []request(nil)
	for _, a := range all {
		into := &others
		if slices.Contains(group, a) {
			into = &conflicting
		}
		for _, s := range a.samples {
			if s.region == worst.region {
				*into = append(*into, s.offsets())
			}
		}
	}
	if advice := advise(conflicting, others); advice != "" && !c.fixed[worst.region] {
		w.hasRemedy = true
		w.Append("; to remove it, %s", advice)
	}
}

// offsets returns the request with addresses that count from the start of its array.
func (s *sample) offsets() request {
	r := s.request
	for lane := range r.lanes.All() {
		r.addresses[lane] -= s.base
	}
	return r
}

func wordScatter(a *Access) *diag.Finding {
	apart := fmt.Sprintf("%d bytes", a.worst.stride())
	if a.avoidableIfGuessed > 0 {
		apart = "a row"
	}
	return diag.New(diag.Info, ScatteredAccess, a.In.Span(), "scattered access to %s: neighbouring lanes are %s apart, so one request takes %d sectors where %d would do",
		a.worst.region, apart, a.worst.sectors(), a.worst.ideal(sectorBytes))
}
