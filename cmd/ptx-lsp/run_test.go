package main_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

// scaleModule multiplies one element for each thread. It loads on line 13, and multiplies on line 14.
const scaleModule = moduleHeader + `.visible .entry scale(.param .u64 x, .param .f32 factor)
{
	.reg .b32 %i;
	.reg .b64 %at;
	.reg .f32 %v, %f;
	mov.u32 %i, %tid.x;
	ld.param.u64 %at, [x];
	ld.param.f32 %f, [factor];
	mad.wide.u32 %at, %i, 4, %at;
	ld.global.f32 %v, [%at];
	mul.f32 %v, %v, %f;
	st.global.f32 [%at], %v;
}
`

const oddKernels = moduleHeader + `.extern .shared .b8 dynamic[];
.extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 values);
.global .b8 text[] = {58, 58, 101, 114, 114, 111, 114, 58, 58, 27, 10, 0};
.entry count(.param .u64 x) {
	.reg .b64 %i, %format;
	.reg .b32 %n;
	cvta.global.u64 %format, text;
	call (%n), vprintf, (%format, 0);
	mov.u64 %i, 0;
AGAIN: add.u64 %i, %i, 1; bra AGAIN;
}
.entry spin() { AGAIN: bra AGAIN; }
.func deeper() { call deeper; }
.entry recurse() { call deeper; }
.entry fetch(.param .u64 t) {
	.reg .b64 %t;
	.reg .f32 %v<4>;
	ld.param.u64 %t, [t];
	tex.1d.v4.f32.s32 {%v0, %v1, %v2, %v3}, [%t, {0}];
}
.entry fill() { st.shared.u8 [dynamic+15], 1; }
`

// expectCommand runs words that hold no blanks, and looks for parts in what they write.
func expectCommand(t *testing.T, words string, exitCode int, parts ...string) lsptest.Outcome {
	t.Helper()
	outcome := lsptest.Run(t, "", strings.Fields(words)...)
	if outcome.ExitCode != exitCode {
		t.Errorf("%s: want exit code %d, got %+v", words, exitCode, outcome)
	}
	for _, part := range parts {
		expectText(t, outcome.Stdout+outcome.Stderr, part)
	}
	return outcome
}

func TestRunSavesReadsAndCompares(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": scaleModule})
	const run = "run k.ptx --block 4 "
	expectCommand(t, run+"--arg f32[2x2]=ramp --arg 2.5 --save x=a.npy --print 0", 0,
		"0: f32[2x2]\n  [0, 0]    0  2.5\n  [1, 0]    5  7.5\n", "scale, 1 block of 4 threads: no faults")
	expectCommand(t, run+"--arg a.npy --arg 2 --print x:3", 0, "[1, 1]  15\n")
	expectCommand(t, run+"--arg a.npy --arg 1.25 --compare 0=a.npy --atol 0.7", 1, "in 2 of 4 elements:\n  [1, 0] is 6.25, not 5\n", "the results differ")
	expectCommand(t, run+"--arg a.npy --arg 1.25 --compare 0=a.npy --rtol 0.25", 0, "0 agrees with a.npy")
}

func TestRunDoubtsDoublesThatTheKernelCannotRead(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": scaleModule, "wide.ptx": strings.ReplaceAll(strings.ReplaceAll(scaleModule, "f32", "f64"), "%i, 4", "%i, 8")})
	expectCommand(t, "run k.ptx --block 4 --arg f64[4] --arg 2", 0, "note: the buffer x holds f64")
	if stderr := expectCommand(t, "run wide.ptx --block 4 --arg f64[4] --arg 2", 0).Stderr; strings.Contains(stderr, "note") {
		t.Error(stderr)
	}
}

func TestRunSavesNothingAfterAFault(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": scaleModule, "a.npy": "earlier"})
	const run = "run k.ptx --block 5 --arg f32[4] --arg 2 --save 0=a.npy"
	expectCommand(t, run, 1, "k.ptx:13:2: ", "thread 4 reads", "[out-of-bounds]", "nothing was saved")
	expectFile(t, "a.npy", "earlier")
	expectCommand(t, run+" --save-always", 1)
	expectCommand(t, "run k.ptx --block 4 --arg a.npy --arg 2", 0)
}

func TestRunRefusesBeforeItStarts(t *testing.T) {
	inTree(t, map[string]string{
		"k.ptx": scaleModule, "odd.ptx": oddKernels, "wrong.ptx": wrongModule, "empty.ptx": moduleHeader, "cut.npy": "\x93NUMPY\x01",
		"sm86.ptx": strings.Replace(rightModule, "sm_90a", "sm_86", 1),
	})
	const launch = "k.ptx --block 4 --arg f32[4] --arg 1 "
	for args, want := range map[string]string{
		"k.ptx":                                  "--arg for factor (.f32)\nFill in the capitals of this command:\n  ptx-lsp run k.ptx --grid 1 --block THREADS --arg 'f32[LENGTH]' --arg NUMBER\n",
		"k.ptx --block 4 --arg _ --arg 2":        "--block 4 --arg 'f32[LENGTH]' --arg 2\n",
		"odd.ptx fill":                           "--block THREADS --shared BYTES\n",
		"k.ptx scael":                            "did you mean scale?",
		"k.ptx scale 7":                          "each value needs its own --arg",
		"odd.ptx":                                "name one of the 5 kernels",
		"odd.ptx deeper":                         "only an .entry can be launched",
		"empty.ptx":                              "there is no kernel",
		"wrong.ptx --block 1":                    "does not assemble, so nothing was run",
		"sm86.ptx --block 1 --shared 101377":     "at most 101376 bytes on sm_86",
		"k.ptx --block 4 --arg cut.npy --arg 1":  "for parameter 0, x (.u64): the file is cut off",
		launch + "--grid 2000000000,60000":       "at most 2147483647 blocks",
		launch + "--print 0:2..5":                "give a range within 0..4",
		launch + "--print factor":                "there is no buffer at 1",
		launch + "--save 0":                      "give a buffer and a file",
		launch + "--save 0=k.ptx":                "is no .npy file, so it is not overwritten",
		launch + "--save 0=none/a.npy":           "cannot write in its directory",
		launch + "--save 0=a.npy --save x=a.npy": "another --save writes that file",
		launch + "--compare 0=cut.npy":           "cut off",
		launch + "--trace %vv":                   "did you mean %v?",
		launch + "--trace %v --trace-threads 4":  "there is no thread 4",
		launch + "--trace-blocks 0":              "say which registers",
	} {
		if outcome := expectCommand(t, "run "+args, 2, want); strings.Contains(outcome.Stderr, "faults") {
			t.Errorf("%s was run", args)
		}
	}
}

func TestRunTracesChosenThreads(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": scaleModule})
	const want = `k.ptx:13: thread 1: ld.global.f32: %v = 1
k.ptx:14: thread 1: mul.f32: %v = 2.5
k.ptx:13: thread 33: ld.global.f32: %v = 33
k.ptx:14: thread 33: mul.f32: %v = 82.5
`
	if got := expectCommand(t, "run k.ptx --block 64 --arg f32[64]=ramp --arg 2.5 --trace %v --trace-threads 1,33..34", 0).Stdout; got != want {
		t.Errorf("the trace is\n%s", got)
	}
}

func TestRunWritesOnlyFindingsInOtherFormats(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": scaleModule})
	const run = "run k.ptx --arg f32[4] --arg 2 --print 0 --trace all --format "
	var findings []jsonFinding
	if err := json.Unmarshal([]byte(expectCommand(t, run+"json --block 5", 1).Stdout), &findings); err != nil || len(findings) != 1 || findings[0].Line != 13 {
		t.Errorf("got %v, %v", findings, err)
	}
	if got := expectCommand(t, run+"json --block 4", 0, "f32[4]").Stdout; got != "[]\n" {
		t.Errorf("a clean run wrote %q", got)
	}
	expectCommand(t, run+"sarif --block 5", 1, `"out-of-bounds"`)
	expectCommand(t, run+"github --block 5", 1, " file=k.ptx,line=13,")
}

func TestRunTakesDefaultsFromTheComment(t *testing.T) {
	inTree(t, map[string]string{"d/k.ptx": strings.Replace(scaleModule, ".visible", "// ptx-lsp: launch --block 2 --arg a.npy --arg 3\n.visible", 1)})
	expectCommand(t, "run d/k.ptx --arg f32[4]=1 --arg 2 --save 0=d/a.npy", 0, "of 2 threads")
	expectCommand(t, "run d/k.ptx --block 3 --print 0", 0, "[0]  6  6  3  1\n")
}

func TestRunEndsKernelsThatDoNot(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": oddKernels})
	const run = "run k.ptx --block 1 "
	expectCommand(t, run+"spin", 1, "[endless-loop]")
	expectCommand(t, run+"recurse", 1, "[stack-overflow]")
	expectCommand(t, run+"fetch --arg 0", 2, "k.ptx:22: tex.1d.v4.f32.s32 is not modelled")
	expectCommand(t, run+"count --arg u8[1] --timeout 50ms --save 0=a.npy", 2, "stopped by --timeout 50ms, after 0 of 1 block")
	expectFile(t, "a.npy", "")
}

func TestCtrlCStopsARun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signal for Ctrl-C")
	}
	inTree(t, map[string]string{"k.ptx": oddKernels})
	command := exec.Command(lsptest.Binary(t), strings.Fields("run k.ptx count --block 1 --arg u8[1] --save 0=a.npy --save-always")...)
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// What a kernel prints can command neither a terminal nor a CI runner.
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); !strings.HasPrefix(line, `\::error::`) || strings.Contains(line, "\x1b") {
		t.Errorf("the kernel printed %q", line)
	}
	_ = command.Process.Signal(os.Interrupt)
	_ = command.Wait()
	if left, _ := os.ReadDir("."); command.ProcessState.ExitCode() != 130 || len(left) != 1 {
		t.Errorf("%v left %v", command.ProcessState, left)
	}
}
