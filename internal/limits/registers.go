package limits

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

const (
	tooFewRegisters   diag.Code = "too-few-registers"
	ignoredSetmaxnreg diag.Code = "ignored-setmaxnreg"
)

// registers holds the instructions of a kernel and its callees against what its header allows.
func (c *checker) registers(kernel sem.Function, limit registerCap) {
	if c.Platform.Target.Suffix() == "" { // The instructions in question all need a chip or family.
		return
	}
	var all uses
	for _, f := range c.reach(kernel) {
		u := c.usesOf(f)
		if all.resizes = append(all.resizes, u.resizes...); u.registers > all.registers {
			all.widest, all.registers = u.widest, u.registers
		}
	}
	if all.registers > limit.count {
		f := c.warnf(tooFewRegisters, all.widest, "this needs %d registers at once, but the header of %s leaves a thread %d", all.registers, kernel.Name(), limit.count)
		if all.resizes != nil {
			f.Append(", whatever setmaxnreg asks for")
		}
		limit.explain(f)
	} else if all.resizes != nil {
		c.resizes(kernel, limit, &all)
	}
}

func (limit registerCap) explain(f *diag.Finding) {
	if limit.cause.Exists() {
		f.Note(limit.cause.Span(), "this limits the registers")
	}
}

func (c *checker) resizes(kernel sem.Function, limit registerCap, all *uses) {
	var raised, highest int64
	for _, r := range all.resizes {
		if highest = max(highest, r.count); r.raises {
			raised = max(raised, r.count)
		}
	}
	most, first := max(limit.count, raised), all.resizes[0].at
	switch i := slices.IndexFunc(all.resizes, func(r resize) bool { return r.count > most }); {
	case i >= 0:
		limit.explain(c.warnf(tooFewRegisters, all.resizes[i].at, "this cannot lower the registers to %d: a thread of %s never has more than %d",
			all.resizes[i].count, kernel.Name(), most))
	case !limit.fixed:
		c.warnf(ignoredSetmaxnreg, first, "ptxas ignores setmaxnreg unless it knows how many registers %s starts with; "+
			"give it .maxnreg, or .minnctapersm with .maxntid or .reqntid", kernel.Name()).Note(kernel.Span(), "the kernel is here")
	case raised > 0 && highest < all.registers:
		c.warnf(ignoredSetmaxnreg, first, "ptxas ignores every setmaxnreg of %s: the highest asks for %d registers, but an instruction needs %d",
			kernel.Name(), highest, all.registers).Note(all.widest, "this needs %d", all.registers)
	}
}
