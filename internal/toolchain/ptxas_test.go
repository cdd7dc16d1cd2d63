package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

const kernel = `.version 8.0
.target sm_80
.address_size 64
.visible .entry gather(.param .u64 data)
{
	.local .align 4 .b8 table[64];
	.reg .b64 p, i, slot;
	.reg .b32 v;
	ld.param.u64 p, [data];
	ld.volatile.global.u64 i, [p];
	mov.u64 slot, table;
	st.local.u32 [slot], 7;
	add.u64 slot, slot, i;
	ld.local.u32 v, [slot];
	st.global.u32 [p], v;
	ret;
}
`

// assembleEdited runs the real ptxas on kernel, after replacing each old text with the new one.
func assembleEdited(t *testing.T, target string, oldAndNew ...string) (*Result, error) {
	t.Helper()
	text := strings.NewReplacer(append(oldAndNew, "sm_80", target)...).Replace(kernel)
	return Assemble(t.Context(), text, target, Options{Ptxas: testenv.Program(t, "ptxas")})
}

func TestCorrectModulesGiveUsage(t *testing.T) {
	const callsExtern = ".extern .func elsewhere();\n.visible .entry"
	for name, test := range map[string]struct {
		target    string
		oldAndNew []string
	}{
		"plain":             {"sm_80", nil},
		"specific target":   {"sm_90a", nil},
		"dropped target":    {"sm_30", nil},
		"meant for linking": {"sm_80", []string{".visible .entry", callsExtern, "ret;", "call elsewhere; ret;"}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := assembleEdited(t, test.target, test.oldAndNew...)
			if err != nil {
				t.Fatal(err)
			}
			if usage := result.Functions["gather"]; len(result.Findings) > 0 || usage.Registers == 0 || usage.StackBytes != 64 {
				t.Errorf("got %+v, want no findings, some registers and 64 bytes of stack", result)
			}
		})
	}
}

func TestFindings(t *testing.T) {
	for _, test := range []struct {
		old, new string
		want     Finding
	}{
		{"add.u64", "add.u65", Finding{13, true, "Unknown modifier '.u65'"}},
		{"ret;", "ret", Finding{17, true, "Parsing error near '}': syntax error"}},
		{"data)", "data) .minnctapersm 2", Finding{17, false, ".minnctapersm is ignored when neither .maxntid nor .reqntid is specified."}},
	} {
		result, err := assembleEdited(t, "sm_80", test.old, test.new)
		if err != nil || !slices.Contains(result.Findings, test.want) {
			t.Errorf("%s: got %+v, %v; want %+v", test.new, result, err, test.want)
		}
	}
}

func TestLimitsOfPtxasAreNotFindings(t *testing.T) {
	_, err := assembleEdited(t, "sm_80", ".version 8.0", ".version 99.0")
	wantError(t, err, "is older than this file")
	_, err = assembleEdited(t, "sm_990")
	wantError(t, err, "cannot compile for sm_990")
	_, err = assembleEdited(t, "sm_80", "ret;", "call (v), _optix_get_launch_index_x, (); ret;")
	wantError(t, err, "cannot assemble OptiX programs")
}

func TestParseOutput(t *testing.T) {
	result := parseOutput("ptxas info    : Function properties for k\r\n" +
		"    80 bytes stack frame, 12 bytes spill stores, 8 bytes spill loads\r\n" +
		"ptxas info    : Used 24 registers, used 0 barriers, 336 bytes cumulative stack size, 360 bytes cmem[0]\r\n" +
		"ptxas info    : (C7510) Potential Performance Loss: serialized\r\n" +
		"ptxas error   : Entry function 'k' uses too much shared data\r\n" +
		"ptxas fatal   : Ptx assembly aborted due to errors\r\n")
	if got, want := result.Functions["k"], (Usage{24, 336, 12, 8}); got != want {
		t.Errorf("usage is %+v, want %+v", got, want)
	}
	want := []Finding{
		{0, false, "(C7510) Potential Performance Loss: serialized"},
		{0, true, "Entry function 'k' uses too much shared data"},
	}
	if !slices.Equal(result.Findings, want) {
		t.Errorf("findings are %+v, want %+v", result.Findings, want)
	}
}

func TestChooseArchitecture(t *testing.T) {
	supported := []string{"sm_100", "sm_100f", "sm_110a", "sm_75", "sm_80", "sm_90", "sm_90a"}
	for target, want := range map[string]string{
		"sm_52": "sm_75", "compute_80": "sm_80", "sm_86": "sm_90", "sm_90a": "sm_90a", "sm_101a": "sm_110a",
		"sm_100a": "", "sm_120": "", "": "sm_75", "--help": "sm_75",
	} {
		if got, _ := chooseArchitecture(target, supported); got != want {
			t.Errorf("for %q got %q, want %q", target, got, want)
		}
	}
}

func TestMissingProgram(t *testing.T) {
	folder := filepath.Dir(mockPtxas(t, "exit 0"))
	t.Chdir(folder)
	t.Setenv("PATH", ".")
	for path, want := range map[string]string{
		"":                            "ptxas is not on PATH",
		"./ptxas":                     "must be an absolute path",
		filepath.Join(folder, "gone"): "names no program",
	} {
		_, err := Assemble(t.Context(), kernel, "sm_80", Options{Ptxas: path})
		wantError(t, err, want)
	}
}

func TestMisbehavingProgram(t *testing.T) {
	for script, want := range map[string]string{
		"kill -SEGV $$":                    "crashed (signal: segmentation fault",
		"echo one; echo no memory; exit 3": "failed without naming an error: no memory",
	} {
		_, err := Assemble(t.Context(), kernel, "sm_80", Options{Ptxas: mockPtxas(t, script)})
		wantError(t, err, want)
	}
	_, err := Assemble(t.Context(), kernel, "sm_80", Options{Ptxas: testenv.Program(t, "true")})
	wantError(t, err, "does not seem to be ptxas")
}

func TestStopping(t *testing.T) {
	endless := mockPtxas(t, "while :; do :; done")
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)

	_, err := Assemble(t.Context(), kernel, "sm_80", Options{Ptxas: endless, Timeout: 50 * time.Millisecond})
	wantError(t, err, "did not finish within 50ms")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := Assemble(ctx, kernel, "sm_80", Options{Ptxas: endless}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}

func TestChildrenEndWithTheProgram(t *testing.T) {
	// The pipe stays open for as long as the child lives.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := exec.Command(testenv.Program(t, "mkfifo"), pipe).Run(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	wrapper, ended := mockPtxas(t, "sleep 900 >'"+pipe+"' & wait"), make(chan error)
	go func() {
		_, err := Assemble(ctx, kernel, "sm_80", Options{Ptxas: wrapper})
		ended <- err
	}()
	child, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	cancel()
	if _, err := io.ReadAll(child); err != nil || !errors.Is(<-ended, context.Canceled) {
		t.Errorf("not cancelled: %v", err)
	}
}

func TestOutputIsBounded(t *testing.T) {
	flood := mockPtxas(t, fmt.Sprintf("echo 'ptxas error : first'; head -c %d /dev/zero; echo; echo 'ptxas error : last'; exit 1", maxOutput))
	result, err := Assemble(t.Context(), kernel, "sm_80", Options{Ptxas: flood})
	if err != nil || !slices.Equal(result.Findings, []Finding{{0, true, "first"}}) {
		t.Errorf("got %+v, %v", result, err)
	}
}

// mockPtxas writes a program that answers --help as ptxas does, and otherwise runs script.
func mockPtxas(t *testing.T, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ptxas")
	text := "#!" + testenv.Program(t, "sh") + "\n[ \"$1\" = --help ] && echo \"'sm_80'\" && exit\n" + script + "\n"
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one that says %q", err, want)
	}
}
