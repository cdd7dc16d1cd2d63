// Package machine executes kernels on the CPU, a warp at a time, and tells
// observers what happens. It reports the faults that stop or break a kernel:
// bad addresses, misused barriers and hangs.
//
// It knows no observer by name, no file format, and no way to guess a launch.
package machine

import (
	"context"
	"fmt"
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Program is a kernel with all that it calls, decoded. It is immutable.
type Program struct {
	Module *sem.Module
	Kernel sem.Function
	// Code holds the kernel first. Each function ends in a return of its own, without a View.
	Code     []*Instruction
	Actions  isa.ActionSet
	Specials map[string]bool // those that it reads, such as "%tid.y"

	StaticShared int64 // bytes, as a GPU packs them
	// Communicates says that blocks may talk to each other or print, so that their order matters.
	Communicates bool
	// Lockstep says that the lanes of a warp need no barrier, as before sm_70.
	Lockstep bool

	functions []*function
	byName    map[string]*function
	variables variables
}

// An Instruction is a statement that is ready to execute.
type Instruction struct {
	*isa.Match
	View sem.Instruction
	PC   int
	// Targets are where a branch may lead.
	Targets []int
	// Stretch is the same for instructions with no barrier or wait for an mbarrier between them in the text.
	Stretch int
	// Unmodelled says why the machine cannot execute it, or is empty.
	Unmodelled string

	step     step
	guard    *operand
	operands []*operand
	sums     []*sum
	aligned  bool
	order    int // lanes at the lowest run first
	function *function
}

// A step executes an instruction in some lanes of the current path of a warp.
type step func(w *Warp, lanes Lanes)

// A decoder makes the step of an instruction. It returns nil for a form that is not modelled.
type decoder func(in *Instruction) step

var decoders [isa.NumActions]decoder

func define(decode decoder, actions ...isa.Action) {
	for _, action := range actions {
		decoders[action] = decode
	}
}

// Span returns where findings about the instruction are shown.
func (in *Instruction) Span() syntax.Span {
	if !in.IsWritten() {
		return in.function.Span()
	}
	return in.View.Opcode.Span()
}

// IsWritten is false for the return that ends a function.
func (in *Instruction) IsWritten() bool { return in.View.Match != nil }

// Function returns the kernel or function that holds the instruction.
func (in *Instruction) Function() sem.Function { return in.function.Function }

// operand returns what the table calls name, or nil if it is left out.
func (in *Instruction) operand(name string) *operand {
	for _, o := range in.operands {
		if o.want != nil && o.want.Name == name {
			return o
		}
		for _, part := range o.parts {
			if part.want != nil && part.want.Name == name {
				return part
			}
		}
	}
	return nil
}

// A function is a kernel or a .func. Without a body, its entry is -1.
type function struct {
	sem.Function
	program *Program
	address uint64
	entry   int

	registers           []*register // a frame starts as a copy: constants, and unset for the rest
	presets             []preset
	stack               []state // a frame's local variables as they start, with the gaps between them
	locals              []*variable
	parameters, results []*operand
}

// Limit is an error for what the machine cannot do, as opposed to what the kernel does wrong.
type Limit struct {
	At      syntax.Span
	Message string
}

func (l *Limit) Error() string { return l.Message }

func limitAt(at syntax.Span, format string, args ...any) *Limit {
	return &Limit{at, fmt.Sprintf(format, args...)}
}

// Load decodes a kernel. What is not modelled is an error only when a run reaches it.
// The error is a [*Limit] if the kernel has a mistake or is too large.
func Load(ctx context.Context, module *sem.Module, kernel sem.Function) (*Program, error) {
	return LoadWithin(ctx, module, kernel, math.MaxInt)
}

// LoadWithin is [Load] for a kernel that, with the functions it calls, has at most so many megabytes of text.
func LoadWithin(ctx context.Context, module *sem.Module, kernel sem.Function, megabytes int) (_ *Program, err error) {
	defer catch(&err)
	target := module.Platform.Target
	p := &Program{Module: module, Kernel: kernel, Specials: map[string]bool{}, byName: map[string]*function{},
		Lockstep: target != 0 && target.Number() < 70}
	l := newLoader(p)
	l.function(kernel)
	for i, text := 0, 0; i < len(p.functions); i++ { // decoding finds more
		if f := p.functions[i]; f.HasBody() {
			text += f.Body().Span().End - f.Body().Span().Start
		}
		if text>>20 >= megabytes {
			return nil, limitAt(kernel.Span(), "with the functions that it calls, it has more than %d MB of text", megabytes)
		}
		if err := l.decode(ctx, p.functions[i]); err != nil {
			return nil, err
		}
	}
	p.variables.placeShared(p)
	l.reader.Close()
	return p, nil
}

// catch turns a panic into an error: a [*Limit] as it is, and anything else as a fault of ours.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Limit:
		*err = cause
	default:
		*err = internalError(cause)
	}
}
