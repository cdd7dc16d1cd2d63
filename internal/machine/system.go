package machine

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A systemCall is a function that the driver supplies. It is called for one lane at a time.
type systemCall struct {
	arguments int
	do        func(w *Warp, lane int, arguments []uint64) uint64
}

const (
	assertFail  = "__assertfail"
	mathLibrary = "__nv_"
)

var systemCalls = map[string]systemCall{
	"vprintf":  {2, (*Warp).printf},
	"malloc":   {1, (*Warp).malloc},
	"free":     {1, (*Warp).free},
	assertFail: {4, (*Warp).failAssert},
}

func (w *Warp) callExternal(c *call, callee *function, lanes Lanes) {
	system, ok := systemCalls[callee.Name()]
	if w.run.Guess != nil && strings.HasPrefix(callee.Name(), mathLibrary) && len(c.arguments) == 1 {
		ok = true // it has no pointer to write through
	}
	if !ok || len(c.arguments) < system.arguments {
		w.callUnknown(callee.Name() + ", which has no body in this module")
	}
	result := &register{Taint: w.unknownIfGuessing()}
	arguments := make([]*register, system.arguments)
	for i := range arguments {
		arguments[i] = w.element(w.frame, c.arguments[i], 0, lanes)
	}
	for lane := range lanes.All() {
		values := make([]uint64, len(arguments))
		for i, argument := range arguments {
			values[i] = argument.row[lane] & w.run.addressMask
		}
		if w.run.Guess == nil || callee.Name() == assertFail {
			result.row[lane] = system.do(w, lane, values)
		}
	}
	for _, o := range c.results {
		w.setElement(w.frame, o, 0, result, lanes)
	}
}

// callUnknown ends the run: the function may do anything, and even be a barrier.
func (w *Warp) callUnknown(what string) { panic(limitAt(w.in.Span(), "it calls %s", what)) }

// peek returns the bytes from a generic address to the end of its region, which must hold some.
func (w *Warp) peek(lane int, address uint64, size int) []byte {
	a := &w.worker.access
	a.Warp, a.In, a.Bytes, a.Write, a.Taint, a.Address[lane] = w, w.in, size, false, Taint{}, address
	a.forgetPattern()
	if w.resolve(a, isa.Generic, 1<<lane, size); a.regionOf(lane).Open {
		return make([]byte, size)
	}
	return a.regionOf(lane).Data[a.Offset(lane):]
}

func (w *Warp) text(lane int, address uint64) string {
	if address == 0 {
		return "(null)"
	}
	text, _, _ := bytes.Cut(w.peek(lane, address, 1), []byte{0})
	return string(text)
}

func (w *Warp) printf(lane int, arguments []uint64) uint64 {
	next, count := arguments[1], uint64(0)
	output := formatC(w.text(lane, arguments[0]), w.run.program.Module.AddressSize/8, func(size int) uint64 {
		next, count = alignUp(next, uint64(size))+uint64(size), count+1
		return (&Region{Data: w.peek(lane, next-uint64(size), size)}).load(0, size)
	}, func(address uint64) string { return w.text(lane, address) })
	if w.run.Output != nil {
		_, _ = io.WriteString(w.run.Output, output) // a kernel cannot learn that its output is lost
	}
	return count
}

// heapSize is the driver's default.
const heapSize = 8 << 20

func (w *Warp) malloc(_ int, arguments []uint64) uint64 {
	r, size := w.run, arguments[0]
	if size > heapSize || r.heapBytes+int(size)+16 > heapSize || !r.program.isWide() && len(r.memory.regions) > 1024 {
		return 0
	}
	r.heapBytes += int(size) + 16
	region := &Region{Name: fmt.Sprintf("an allocation of %s", w), Span: w.in.Span(), Space: isa.Global, Data: make([]byte, size), onHeap: true}
	region.fillStates(unwritten)
	return r.memory.add(region).Base
}

func (w *Warp) free(lane int, arguments []uint64) uint64 {
	address := arguments[0]
	if address == 0 {
		return 0
	}
	region := nearest(w.run.memory.regions, address)
	if region == nil || region.Base != address || !region.onHeap {
		w.fail(w.fault(diag.OutOfBounds, "%s frees address %#x, which malloc did not return or which is free already", w.Describe(1<<lane), address))
	}
	w.run.heapBytes -= len(region.Data) + 16
	region.Name, region.Data, region.states, region.onHeap = "memory that was freed", nil, nil, false
	return 0
}

func (w *Warp) failAssert(lane int, arguments []uint64) uint64 {
	w.fail(w.fault(FailedAssert, "%s fails the assertion `%s`, at %s:%d",
		w.Describe(1<<lane), w.text(lane, arguments[0]), w.text(lane, arguments[1]), uint32(arguments[2])))
	return 0
}
