package dryrun

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// maxChunkForFixes bounds the cost of trying a fix, for which its chunk is read again.
const maxChunkForFixes = 32 << 10

// offerFix gives a kernel's only fault the first likely edit with which it runs clean. That
// does not show that the author meant it, so the fix is never certain.
func (s *search) offerFix(ctx context.Context, t *trial, faults []*machine.Fault) {
	if len(faults) != 1 || s.budget < Deep {
		return
	}
	ix := s.program.Module.Index
	for _, fix := range s.likelyFixes(t, faults[0]) {
		file, edit := ix.File(), fix.Edits[0]
		if len(file.Chunk(file.ChunkAt(edit.Span.Start)).Text()) > maxChunkForFixes {
			continue
		}
		module := sem.NewModule(ix.Update(file.Edit(edit.Span.Start, edit.Span.End, edit.Text)), sem.Options{})
		kernel, _ := module.Function(s.program.Kernel.Name())
		edited, err := newSearch(ctx, module, kernel, &s.stated, s.budget)
		if err != nil {
			continue
		}
		edited.isStated, edited.guessesShape = s.isStated, s.guessesShape
		if again := edited.execute(ctx, t.setup); len(again.Faults) == 0 && again.Incomplete == nil {
			faults[0].Fix(fix.Title, fix.Edits...)
			return
		}
	}
}

// likelyFixes returns fixes of one edit each.
func (s *search) likelyFixes(t *trial, f *machine.Fault) (fixes []diag.Fix) {
	code := s.program.Code
	insert := func(statement, where string, before *machine.Instruction) {
		if before != nil && before.IsWritten() {
			edit := diag.InsertLine(s.program.Module.Index.File(), before.View.Statement.Span().Start, statement+";")
			fixes = append(fixes, diag.Fix{Title: "Insert " + statement + " " + where, Edits: []syntax.Edit{edit}})
		}
	}
	change := func(in *machine.Instruction, operand string, title string, to func(int64) int64) {
		for _, o := range in.View.Operands() {
			if n, ok := o.Integer(); ok && o.Want != nil && (operand == "" || o.Want.Name == operand) && to(n) >= 0 {
				fixes = append(fixes, diag.Fix{Title: fmt.Sprintf(title, to(n)), Edits: []syntax.Edit{diag.Replace(o.Span(), strconv.FormatInt(to(n), 10))}})
			}
		}
	}
	if c := f.Miscount; c.At != nil {
		change(c.At, c.Operand, "Change the count to %d", func(n int64) int64 { return n + c.By })
	}
	if f.Other == nil {
		return fixes
	}
	switch f.Code {
	case diag.MissingProxyFence:
		insert("fence.proxy.async", "after the stores", nextAfter(code, f.Other, func(in *machine.Instruction) bool { return in == f.At || in.Protocol != isa.NoProtocol }))
	case diag.MissingWait:
		if wait := lastBefore(code, f.At, isa.DoAsyncWait, isa.DoBulkWait, isa.DoWgmmaWait); wait != nil {
			change(wait, "", "Change the groups left pending to %d", func(n int64) int64 { return n - 1 })
		}
	case diag.SharedRace, diag.UnsynchronizedMbarrier:
		for _, party := range []*machine.Instruction{code[max(f.At.PC, f.Other.PC)], code[min(f.At.PC, f.Other.PC)]} {
			if f.Warp == f.OtherWarp {
				insert("bar.warp.sync -1", "before the accesses", t.meetingPoint(code, f, party))
			}
			insert("bar.sync 0", "before the accesses", t.meetingPoint(code, f, party))
		}
	}
	return fixes
}

// meetingPoint returns the last place before the first of some accesses that every warp passes equally often.
func (t *trial) meetingPoint(code []*machine.Instruction, f *machine.Fault, party *machine.Instruction) *machine.Instruction {
	first := party.PC
	for pc := first - 1; pc >= 0 && code[pc].Stretch == party.Stretch; pc-- {
		if code[pc].Action == party.Action && slices.Contains(f.Alike, code[pc]) {
			first = pc
		}
	}
	warps := (t.block.Size() + machine.WarpSize - 1) / machine.WarpSize * max(1, t.cluster.Size())
	for pc := first; pc >= 0 && code[pc].Stretch == party.Stretch; pc-- {
		if n := t.Executed[pc]; n > 0 && n%warps == 0 {
			return code[pc]
		}
	}
	return nil
}

func nextAfter(code []*machine.Instruction, from *machine.Instruction, is func(*machine.Instruction) bool) *machine.Instruction {
	for _, in := range code[from.PC+1:] {
		if !in.IsWritten() || is(in) {
			return in
		}
	}
	return nil
}

func lastBefore(code []*machine.Instruction, from *machine.Instruction, actions ...isa.Action) *machine.Instruction {
	for pc := from.PC - 1; pc >= 0 && code[pc].IsWritten(); pc-- {
		if slices.Contains(actions, code[pc].Action) {
			return code[pc]
		}
	}
	return nil
}
