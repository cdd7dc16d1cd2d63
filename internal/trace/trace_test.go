package trace

import (
	"context"
	"encoding/binary"
	"encoding/xml"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A subject is a kernel whose parameters are pointers to unknown data, with its faults.
type subject struct {
	Run
	t      *testing.T
	text   string
	faults []*machine.Fault
}

func launch(t *testing.T, text string, block sem.Extent, blocks int64) *subject {
	t.Helper()
	module := sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{})
	kernel := slices.Collect(module.Functions())[0]
	program, err := machine.Load(t.Context(), module, kernel)
	if err != nil {
		t.Fatal(err)
	}
	s := &subject{t: t, text: text}
	s.Run = Run{program, block, int(blocks), func(ctx context.Context, hooks machine.Hooks) {
		memory, l := machine.NewMemory(program), machine.Launch{Grid: sem.Extent{blocks, 1, 1}, Block: block, Cluster: sem.Extent{blocks, 1, 1}}
		for parameter := range kernel.Parameters() {
			address := memory.Allocate(machine.Buffer{Name: parameter.Symbol.Name(), Open: true})
			l.Arguments = append(l.Arguments, binary.LittleEndian.AppendUint64(nil, address))
		}
		options := machine.Options{Guess: &machine.Guess{}, Observers: []func() machine.Hooks{func() machine.Hooks { return hooks }}}
		s.faults = watch.Run(ctx, program, memory, l, options).Faults
	}}
	s.Replay(t.Context(), machine.Hooks{})
	return s
}

// ring launches the pipeline of the editors' tests, after replacing each text with the next.
func ring(t *testing.T, edits ...string) *subject {
	t.Helper()
	text, err := os.ReadFile("../../testdata/editors/ring.ptx")
	if err != nil {
		t.Fatal(err)
	}
	return launch(t, strings.NewReplacer(edits...).Replace(string(text)), sem.Extent{160, 1, 1}, 1)
}

// at returns the offset of the ‸ in a piece of the text.
func (s *subject) at(place string) int {
	s.t.Helper()
	before, after, _ := strings.Cut(place, "‸")
	if strings.Count(s.text, before+after) != 1 {
		s.t.Fatalf("%q is not in the text once", place)
	}
	return strings.Index(s.text, before+after) + len(before)
}

func expect(t *testing.T, place string, got *Account, want ...string) {
	t.Helper()
	if got == nil || !slices.Equal(got.Facts, want) {
		t.Errorf("at %q:\ngot  %q\nwant %q", place, got, want)
	}
}

func TestValuesFoldToPatterns(t *testing.T) {
	line, square := sem.Extent{128, 1, 1}, sem.Extent{16, 8, 1}
	for _, c := range []struct {
		block      sem.Extent
		blocks     int64
		code, want string
	}{
		{line, 1, "mov.u32 ‸v, 7;", "`7` for threads 0 to 127"},
		{line, 1, "shl.b32 ‸v, x, 2;", "`4 × tid.x`: 0, 4, 8 … 508 for threads 0 to 127"},
		{line, 1, "sub.s32 ‸v, 5, x;", "`-tid.x + 5`: 5, 4, 3 … -122 for threads 0 to 127"},
		{line, 1, "and.b32 ‸v, x, 31;", "`tid.x % 32`: 0, 1, 2 … 31 for threads 0 to 127"},
		{line, 1, "shr.u32 v, x, 5; and.b32 x, x, 3; mad.lo.u32 ‸v, v, 100, x;", "`tid.x % 4 + 100 × (tid.x / 32)`: 0, 1, 2 … 303 for threads 0 to 127"},
		{line, 1, "setp.lt.u32 p, x, 32; @p ret; sub.u32 ‸v, x, 32;", "`tid.x - 32`: 0, 1, 2 … 95 for threads 32 to 127"},
		{line, 1, "rem.u32 ‸v, x, 5;", "0, 1, 2, 3, 4, 0, 1, 2, 3, 4 … 2 for threads 0 to 127"},
		{line, 1, "setp.eq.u32 p, x, 127; selp.u32 ‸v, 0, x, p;", "0, 1, 2, 3, 4, 5, 6, 7, 8, 9 … 0 for threads 0 to 127"},
		{line, 1, "and.b32 x, x, 31; setp.eq.u32 p, x, 0; @‸p ret;", "`true` for threads 0, 32, 64 and 96; `false` for threads 1 to 31, 33 to 63, 65 to 95 and 97 to 127"},
		{line, 1, "and.b32 ‸v, x, 1;", "`0` for threads 0, 2, 4 … 126; `1` for threads 1, 3, 5 … 127"},
		{line, 1, "mov.u32 v, tile; mad.lo.u32 ‸v, x, 4, v;", "`tile + 4 × tid.x` for threads 0 to 127"},
		{line, 1, "shr.u32 v, x, 2; xor.b32 x, x, v; mov.u32 v, tile+4; add.u32 ‸v, v, x;", "`tile + d + 4` for threads 0 to 127, whose `d` is 0, 1, 2, 3, 5, 4, 7, 6, 10, 11 … 96"},
		{line, 1, "mov.u32 v, tile; mov.u32 ‸v, 1028;", "`1028` for threads 0 to 127"},
		{line, 1, "cvta.shared.u64 a, tile; add.u64 ‸a, a, 8;", "`tile + 8` for threads 0 to 127"},
		{line, 1, "ld.param.u64 a, [in]; mad.wide.u32 a, x, 8, a; ld.global.u32 v, [‸a+4];", "`in + 8 × tid.x` for threads 0 to 127"},
		{line, 1, "ld.param.u64 a, [in]; ld.global.u32 ‸v, [a];", "not known for threads 0 to 127"},
		{line, 1, "setp.lt.u32 p, x, 3; @p mov.u32 v, 1; add.u32 x, ‸v, 1;", "`1` for threads 0 to 2; not set for threads 3 to 127"},
		{line, 1, "add.u32 x, ‸x, 1;", "`tid.x`: 0, 1, 2 … 127 for threads 0 to 127"},
		{line, 1, "mov.f32 ‸v, 0f3FC00000;", "`1.5` for threads 0 to 127"},
		{line, 1, "ret; mov.u32 ‸v, 1;", "No thread executes this."},
		{square, 1, "mov.u32 v, %tid.y; mad.lo.u32 ‸v, v, 17, x;", "`tid.x + 17 × tid.y`: 0, 1, 2 … 134 for threads (0,0) to (15,7)"},
		{line, 2, "mov.u32 v, %cluster_ctarank; mad.lo.u32 ‸v, v, 128, x;", "`tid.x + 128 × cluster_ctarank`: 0, 1, 2 … 255 for threads 0 to 127 of blocks 0 and 1"},
		{line, 1, "mov.u32 v, 0; L: add.u32 ‸v, v, 1; setp.lt.u32 p, v, 50; @p bra L;", "Passes 1 to 12 of 50: `1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12` in turn, for threads 0 to 127"},
	} {
		text := ".version 8.0\n.target sm_90\n.address_size 64\n.entry k(.param .u64 in) {\n.reg .b32 x, v; .reg .b64 a; .reg .pred p; .shared .b32 tile[128];\n" +
			"mov.u32 x, %tid.x;\n" + strings.Replace(c.code, "‸", "", 1) + "\n}"
		s := launch(t, text, c.block, c.blocks)
		expect(t, c.code, &s.ValuesAt(t.Context(), s.at(c.code)).Account, c.want)
	}
}

func TestValuesOverTheLapsOfARing(t *testing.T) {
	s := ring(t)
	for place, want := range map[string]string{
		"shared.b64 p, [bar], ‸lap":      "Passes 1 to 6 of 6: `1, 1, 0, 0, 1, 1` in turn, for thread 128",
		"shared::cta.b64 p, [‸bar], lap": "Passes 1 to 6 of 6: `full + c` for threads 0 to 127, with `c` = `0, 8` over and over",
		"word, [‸at]":                    "Passes 1 to 6 of 6: `stages + 4 × tid.x + c` for threads 0 to 127, with `c` = `0, 512` over and over",
	} {
		expect(t, place, &s.ValuesAt(t.Context(), s.at(place)).Account, want)
	}
	if got := s.ValuesAt(t.Context(), s.at("bra ‸WAIT_FULL")); got != nil {
		t.Errorf("got %+v for a label", got)
	}
}

func TestWhoComesToLabelsAndBranches(t *testing.T) {
	s := ring(t)
	for place, want := range map[string][]string{
		"‸CONSUME:":               {"Warps 0 to 3 come 6 times."},
		"‸WAIT_EMPTY:":            {"Thread 128 comes 6 times."},
		"128;\n\t@p ‸bra CONSUME": {"Warps 0 to 4 come once.", "Warps 0 to 3 take it once."},
		"‸bra PRODUCE":            {"Thread 128 comes 6 times.", "Thread 128 takes it 5 times."},
		"@p ‸ret":                 {"Warp 4 comes once.", "Threads 129 to 159 take it once."},
	} {
		expect(t, place, s.FlowAt(t.Context(), s.at(place)), want...)
	}
	s = ring(t, "[full], 1", "[full], 2")
	expect(t, "after a hang", s.FlowAt(t.Context(), s.at("‸bra PRODUCE")), "Thread 128 comes 2 times.", "Thread 128 takes it 2 times.")
	expect(t, "behind a hang", s.FlowAt(t.Context(), s.at("6;\n\t@p ‸bra CONSUME")), "No thread comes.")
}

func TestWhoUsesABarrier(t *testing.T) {
	s := ring(t)
	expect(t, "bar.sync", s.BarrierAt(t.Context(), s.at("‸bar.sync")), "Warps 0 to 4 wait at line 22 (160 threads).")
	s = ring(t, "[empty], 128", "[empty], 129")
	want := []string{"Thread 128 waits for ever at line 37, for phase 0 of `empty[0]`.", "Thread 0 initialises it at lines 19 and 20.",
		"Warps 0 to 3 arrive at line 67 (128 threads).", "Thread 128 waits at line 37."}
	expect(t, "an arrival", s.BarrierAt(t.Context(), s.at("‸mbarrier.arrive.shared")), want...)
	expect(t, "the variable", s.BarriersIn(t.Context(), "empty"), want...)
	if got := s.BarriersIn(t.Context(), "emp"); got != nil {
		t.Errorf("got %+v for another variable", got)
	}
}

type drawnBox struct {
	Mark   int    `xml:"data-mark,attr"`
	Detail string `xml:"title"`
	Label  string `xml:"text"`
	Rect   struct {
		Y      int    `xml:"y,attr"`
		Stroke string `xml:"stroke,attr"`
	} `xml:"rect"`
}

// timeline returns the boxes by their labels, and the labels of those in red.
func (s *subject) timeline() (boxes map[string]drawnBox, alarming []string) {
	s.t.Helper()
	var fault *machine.Fault
	if len(s.faults) > 0 {
		fault = s.faults[0]
	}
	timeline := s.Timeline(s.t.Context(), fault, "<a & b>")
	var svg struct {
		Boxes []drawnBox `xml:"g"`
	}
	if err := xml.Unmarshal([]byte(timeline.SVG), &svg); err != nil {
		s.t.Fatal(err)
	}
	boxes = map[string]drawnBox{}
	for _, b := range svg.Boxes {
		if line, _, _ := strings.Cut(strings.TrimPrefix(b.Label, "Line "), " "); b.Detail != "" && line != strconv.Itoa(s.lineOf(timeline.Marks[b.Mark])) {
			s.t.Errorf("a click on %q leads to line %d", b.Label, s.lineOf(timeline.Marks[b.Mark]))
		}
		if boxes[b.Label] = b; b.Rect.Stroke == alarm {
			alarming = append(alarming, b.Label)
		}
	}
	return boxes, alarming
}

func TestTimelinePutsAWaitAfterItsArrivals(t *testing.T) {
	boxes, alarming := ring(t).timeline()
	chain := []string{"17 init mbarrier ×4", "22 barrier 0 #0", "44 async full[0] #0", "58 wait full[0] #0", "67 arrive empty[0] #0", "37 wait empty[0] #0", "58 wait full[0] #1", "74 exit"}
	for i, label := range chain[1:] {
		if earlier, ok := boxes[chain[i]]; !ok || boxes[label].Rect.Y <= earlier.Rect.Y {
			t.Errorf("%q is not below %q", label, chain[i])
		}
	}
	if got := boxes["67 arrive empty[1] #2"].Detail; got != "Line 67: warps 0 to 3 arrive at phase 2 of empty[1], with 128 threads" || alarming != nil {
		t.Errorf("got %q, and in red %q", got, alarming)
	}
}

func TestTimelineOfAHang(t *testing.T) {
	// A thousand laps before it are left out.
	boxes, alarming := ring(t, "setp.lt.u32 p, row, 6", "setp.lt.u32 p, row, 2000", "setp.ne.u32 p, row, 6", "setp.ne.u32 p, row, 2001").timeline()
	if want := "58 STUCK full[0] #1000"; !slices.Contains(alarming, want) || len(boxes) > 3*maxRows {
		t.Errorf("%d boxes, in red %q, want %q", len(boxes), alarming, want)
	}
}

func TestTimelineOfARaceShowsTheTwoAccesses(t *testing.T) {
	s := ring(t, "\tld.shared.u32 word, [at];\n\tadd.u32 sum, sum, word;", "\n", "shared.b64 _, [bar];", "shared.b64 _, [bar]; ld.shared.u32 word, [at];")
	boxes, alarming := s.timeline()
	if !slices.Equal(alarming, []string{"67 ld", "44 cp.async.bulk"}) {
		t.Fatalf("in red: %q", alarming)
	}
	// The read of the first lap races, and not the latest one.
	if y := boxes["67 ld"].Rect.Y; y > boxes["58 wait full[1] #0"].Rect.Y && boxes["58 wait full[1] #0"].Rect.Y > 0 {
		t.Errorf("the read is drawn in a later lap")
	}
}

func TestCostOfAnAccess(t *testing.T) {
	s := ring(t)
	if got := s.AccessAt(t.Context(), s.at("‸ld.shared")); got.Drawing != "" {
		t.Errorf("an ideal access is drawn: %+v", got)
	}
	s = ring(t, "mad.lo.u32 at, t, 4, at;", "and.b32 word, t, 31; mad.lo.u32 at, word, 8, at;")
	got := s.AccessAt(t.Context(), s.at("‸ld.shared"))
	if expect(t, "a load", got, "48 wavefronts in 24 requests to shared memory, where 24 would do."); !strings.Contains(got.Drawing, "15  of 32\nlane   0  .  1  .  2  .  3  .  4  .  5  .  6  .  7  .\nlane  16  . 17") {
		t.Errorf("got\n%s", got.Drawing)
	}
}

func TestTimelineBlamesTheInitOfTheBarrierAtFault(t *testing.T) {
	const text = `.version 8.0
.target sm_90
.address_size 64
.entry k() { .reg .b32 at, end; .reg .pred p; .shared .b64 gates[3];
	mov.u32 at, gates; add.u32 end, at, 24;
L:	mbarrier.init.shared.b64 [at], 1; add.u32 at, at, 8; setp.lt.u32 p, at, end; @p bra L;
	mbarrier.arrive.shared.b64 _, [gates+8], 2;
}`
	if _, alarming := launch(t, text, sem.Extent{1, 1, 1}, 1).timeline(); !slices.Equal(alarming, []string{"6 init gates[1]", "7 arrive gates[1] #0"}) {
		t.Errorf("in red: %q", alarming)
	}
}

func TestTimelineShowsTheWaitsThatMissedACopy(t *testing.T) {
	const text = `.version 8.0
.target sm_90
.address_size 64
.entry k(.param .u64 in) { .reg .b64 from; .reg .b32 v; .shared .align 4 .b32 word;
	ld.param.u64 from, [in]; cp.async.ca.shared.global [word], [from], 4;
	cp.async.commit_group;
	cp.async.wait_group 1;
	ld.shared.u32 v, [word];
}`
	boxes, alarming := launch(t, text, sem.Extent{1, 1, 1}, 1).timeline()
	if !slices.Equal(alarming, []string{"5 cp.async", "8 ld"}) || boxes["7 cp.async.wait_group 1"].Rect.Y <= boxes["6 cp.async.commit_group"].Rect.Y {
		t.Errorf("got %+v", boxes)
	}
}
