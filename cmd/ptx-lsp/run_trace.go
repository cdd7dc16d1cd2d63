package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/internal/trace"
)

// A tracer prints each value that chosen threads write to chosen registers.
type tracer struct {
	registers       []string
	threads, blocks choice
}

const allRegisters = "all"

func (t *tracer) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&t.registers, "trace", nil, "print each value written to `REGISTERS`, such as %r1,%f2, or to all")
	flags.Func("trace-threads", "trace `THREADS` of a block, such as 0,32..64, counted with x fastest (default 0)", t.threads.add)
	flags.Func("trace-blocks", "trace them in `BLOCKS`, counted likewise (default 0)", t.blocks.add)
}

func (t *tracer) observers(j *job, out io.Writer) ([]func() machine.Hooks, error) {
	if t.registers == nil {
		if t.threads != nil || t.blocks != nil {
			return nil, errors.New("say which registers to trace, as in --trace %r1 or --trace all")
		}
		return nil, nil
	}
	writers, err := t.writers(j.program)
	grid := j.request.Grid
	if err := cmp.Or(err, t.threads.check("thread", j.request.Block.Size()), t.blocks.check("block", grid.Size())); err != nil {
		return nil, err
	}
	step := func(s machine.Step) {
		if id := s.Warp.Block.ID; !writers[s.In.PC] || !t.blocks.has(id[0]+grid[0]*(id[1]+grid[1]*id[2])) {
			return
		}
		for lane := range s.Lanes.All() {
			if t.threads.has(int64(s.Warp.Thread(lane))) {
				line, _ := j.Position(s.In.Span().Start)
				fmt.Fprintf(out, "%s:%d: %s: %s: %s\n", report.Printable(j.name), line+1, s.Warp.Describe(1<<lane), s.In.View.Opcode.Text(), t.values(s, lane))
			}
		}
	}
	return []func() machine.Hooks{func() machine.Hooks { return machine.Hooks{Step: step} }}, nil
}

// writers says for each PC whether it writes a register that is traced.
func (t *tracer) writers(p *machine.Program) ([]bool, error) {
	writers, written := make([]bool, len(p.Code)), map[string]bool{}
	for pc, in := range p.Code {
		if !in.IsWritten() {
			continue
		}
		for use := range in.View.Names() {
			if use.Access&isa.Write != 0 && use.Kind() == sem.RegisterOperand {
				written[registerName(use.Operand)], writers[pc] = true, writers[pc] || t.traces(use.Operand)
			}
		}
	}
	for _, name := range t.registers {
		if name == allRegisters || written[name] {
			continue
		}
		if nearest := spell.Nearest(name, slices.Values(slices.Sorted(maps.Keys(written)))); len(nearest) > 0 {
			return nil, fmt.Errorf("--trace: the kernel writes no register %s; did you mean %s?", name, nearest[0])
		}
		return nil, fmt.Errorf("--trace: the kernel writes no register %s", name)
	}
	return writers, nil
}

func registerName(o sem.Operand) string {
	name, _, _ := strings.Cut(o.Text(), ".")
	return name
}

func (t *tracer) traces(register sem.Operand) bool {
	return slices.Contains(t.registers, allRegisters) || slices.Contains(t.registers, registerName(register))
}

func (t *tracer) values(s machine.Step, lane int) string {
	var words []string
	for v := range s.Values {
		switch text := trace.Format(v, lane); {
		case !v.Written || !t.traces(v.Name):
		case v.Element > 0:
			words[len(words)-1] += " " + text
		default:
			words = append(words, v.Name.Text()+" = "+text)
		}
	}
	return strings.Join(words, ", ")
}

// A choice is ranges of numbers, without their ends. The empty one holds 0.
type choice [][2]int64

func (c *choice) add(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		fromText, toText, isRange := strings.Cut(item, "..")
		from, err := strconv.ParseInt(fromText, 10, 62)
		to := from + 1
		if isRange && err == nil {
			to, err = strconv.ParseInt(toText, 10, 62)
		}
		if err != nil || from < 0 || to <= from {
			return errors.New("give numbers or ranges such as 0,32..64, where the end is left out")
		}
		*c = append(*c, [2]int64{from, to})
	}
	return nil
}

func (c choice) has(n int64) bool {
	return c == nil && n == 0 || slices.ContainsFunc(c, func(r [2]int64) bool { return r[0] <= n && n < r[1] })
}

func (c choice) check(noun string, count int64) error {
	for _, r := range c {
		if r[1] > count {
			return fmt.Errorf("--trace-%ss: there is no %[1]s %d; the last is %d", noun, r[1]-1, count-1)
		}
	}
	return nil
}
