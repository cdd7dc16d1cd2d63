package trace

import (
	"context"
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/cost"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// AccessAt tells what the instruction at an offset costs in shared or global memory, and draws its
// costliest request if that could be cheaper. It returns nil if there was none at a known address.
func (r Run) AccessAt(ctx context.Context, offset int) *Account {
	in := r.instructionAt(offset)
	if in == nil || !in.Effects.Has(isa.Load|isa.Store) {
		return nil
	}
	counter := cost.NewCounter(r.Program, cost.Options{})
	all := counter.Hooks()
	r.Replay(ctx, machine.Hooks{
		Access: func(a *machine.Access) {
			if a.In == in {
				all.Access(a)
			}
		},
		Step: func(s machine.Step) {
			if s.In == in {
				all.Step(s)
			}
		},
	})
	account := &Account{Subject: "What this costs"}
	for _, a := range counter.Accesses() {
		ideal := "which is ideal"
		if a.Cost > a.Ideal {
			ideal = fmt.Sprintf("where %d would do", a.Ideal)
			account.Drawing += a.Draw(true)
		}
		account.Facts = append(account.Facts, fmt.Sprintf("%s in %s to %s memory, %s.", phrase.Counted(a.Cost, a.Unit()), phrase.Counted(a.Requests, "request"), a.Space, ideal))
	}
	if account.Facts == nil {
		return nil
	}
	return account
}
