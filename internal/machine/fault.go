package machine

import (
	"fmt"
	"runtime/debug"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The codes of the faults that only a run finds. Package diag has the others.
const (
	UnwrittenValue     diag.Code = "unwritten-value"
	Deadlock           diag.Code = "deadlock"
	EndlessLoop        diag.Code = "endless-loop"
	Trap               diag.Code = "trap"
	FailedAssert       diag.Code = "failed-assert"
	MbarrierMisuse     diag.Code = "mbarrier-misuse"
	MbarrierOvertaken  diag.Code = "mbarrier-overtaken"
	BarrierMisuse      diag.Code = "barrier-misuse"
	BlockNotRunning    diag.Code = "block-not-running"
	RegisterPool       diag.Code = "register-pool"
	StackOverflow      diag.Code = "stack-overflow"
	TensorMemoryMisuse diag.Code = "tensor-memory-misuse"
	MissingTensorFence diag.Code = "missing-tcgen05-fence"
)

// A Fault is something that a kernel does wrong.
type Fault struct {
	diag.Finding
	At, Other *Instruction // Other is the other party, or nil
	Warp      int          // the ID of the warp that it is about
	OtherWarp int
	// Guessed is what the values at fault depend on.
	Guessed Guesses
	// Doubtful says that a warp involved had branched on a value that only stands in.
	Doubtful bool
	// Hang says that it is about a state in which no warp gets further.
	Hang bool
	// Fatal says that nothing after it is reported.
	Fatal bool
	// Touches is the lowest and highest address of an overrun, to the end of a guessed run.
	Touches [2]uint64
	// Lane is the one that was first to overrun.
	Lane int
	// Miscount is the constant that would have to change for the counts to agree, if there is one.
	Miscount Miscount
	// Alike are the parties to further faults with the same cause.
	Alike []*Instruction
	// Writes says that both parties to a race write.
	Writes  bool
	cluster int64
}

// A Miscount says by how much an operand is off.
type Miscount struct {
	At      *Instruction
	Operand string
	By      int64
}

// maxFaults is how many a run reports. Each pair of instructions counts once for a code.
const maxFaults = 100

type faultKey struct {
	code      diag.Code
	at, other *Instruction
}

// NewFault starts a fault of the warp at an instruction.
func (w *Warp) NewFault(code diag.Code, at *Instruction, format string, args ...any) *Fault {
	f := &Fault{Finding: *diag.New(diag.Warning, code, at.Span(), format, args...),
		At: at, Warp: w.ID(), Doubtful: w.Doubtful, cluster: w.Block.Cluster.Index}
	if at == w.in {
		f.calledFrom(w.frame.firstCall())
	}
	return f
}

func (f *Fault) calledFrom(call *Instruction) {
	if call != nil {
		f.Note(call.Span(), "it comes here through this call")
	}
}

func (w *Warp) fault(code diag.Code, format string, args ...any) *Fault {
	return w.NewFault(code, w.in, format, args...)
}

func (f *Fault) dependsOn(t Taint) *Fault {
	f.Guessed |= t.Guessed
	return f
}

// IsSameAs reports whether a fault of another run of the program is this one. Either party to a race may come first.
func (f *Fault) IsSameAs(other *Fault) bool {
	return f.Code == other.Code && (f.At == other.At && (f.Hang || f.Other == other.Other) || f.At == other.Other && f.Other == other.At)
}

// Against names the other party of a fault.
func (f *Fault) Against(other *Warp, at *Instruction, format string, args ...any) *Fault {
	if f.Other == nil {
		f.Other, f.OtherWarp = at, other.ID()
	}
	f.Doubtful = f.Doubtful || other.Doubtful
	f.Note(at.Span(), format, args...)
	return f
}

// Reported says whether a fault between two instructions is known, so that it need not be worded again.
func (w *Warp) Reported(code diag.Code, at, other *Instruction) bool {
	return w.worker.reported[faultKey{code, at, other}] || len(w.worker.reported) >= maxFaults || w.worker.overrun != nil
}

// Report adds a fault to the result. The run goes on.
func (w *Warp) Report(f *Fault) {
	if worker := w.worker; !w.Reported(f.Code, f.At, f.Other) {
		worker.reported[faultKey{f.Code, f.At, f.Other}] = true
		worker.result.Faults = append(worker.result.Faults, f)
		for _, hook := range worker.faultHooks {
			hook(f)
		}
	}
}

// fail reports a fault that ends the run. It does not return.
func (w *Warp) fail(f *Fault) {
	f.Fatal = true
	w.Report(f)
	w.Block.Cluster.broken = true
	panic(halt{})
}

// doubt ends a guessed run: from here on, it may not be what a GPU does.
func (w *Warp) doubt(format string, args ...any) {
	panic(limitAt(w.in.Span(), format, args...))
}

// uniform returns the value of an operand in the first of some lanes, where a run cannot go on without it.
func (w *Warp) uniform(o *operand, lanes Lanes) (value uint64, taint Taint) {
	r, lane := w.source(o, 0), lanes.First()
	if taint = r.in(1 << lane); taint.Unsure() != 0 {
		if w.run.Guess == nil {
			w.reportUnwritten(&taint, o, "is an operand of "+w.in.View.Name())
		}
		w.doubt("the value of %s is not known", o.written.Text())
	}
	return r.row[lane] & lowBits(o.want.Type.Bits()), taint
}

// reportUnwritten reports the use of a value that nothing wrote. A use that steers the warp ends it.
func (w *Warp) reportUnwritten(t *Taint, o *operand, use string) {
	who, what := w.Describe(t.Unwritten), o.written.Text()
	if o.written.Kind() != sem.VectorOperand {
		what = o.written.Base().Text()
	}
	f := w.fault(diag.UnsetRegister, "in %s, %s %s, but it comes from a register that was never set", who, what, use)
	if t.origin > 0 {
		origin := w.run.program.Code[t.origin-1]
		f = w.fault(UnwrittenValue, "in %s, %s %s, but it comes from memory that nothing wrote", who, what, use)
		note := "the unwritten memory is read here"
		if origin.Action == isa.DoShuffle {
			f = w.fault(diag.MemberMask, "in %s, %s %s, but it comes from a lane that took no part in a shuffle", who, what, use)
			note = "this is the shuffle"
		}
		f.Against(w, origin, "%s", note)
	}
	if w.Report(f); !w.in.Effects.Has(isa.Store) || o.want == nil || o.want.Kind == isa.Address {
		w.fail(f)
	}
}

func internalError(cause any) error {
	return &Limit{syntax.Span{}, fmt.Sprintf("internal error: %v\n%s", cause, debug.Stack())}
}
