package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestMain(m *testing.M) { lsptest.Main(m) }

const moduleHeader = ".version 8.6\n.target sm_90a\n.address_size 64\n"

// inKernel puts statements on line 7 and after.
func inKernel(statements string) string {
	return moduleHeader + ".visible .entry k()\n{\n\t.reg .b32 %r<4>;\n" + statements + "\n\tret;\n}\n"
}

var (
	rightModule = inKernel("\tmov.u32 %r1, 1;")
	wrongModule = inKernel("\tmov.u32 %r4, 1;")
)

// inTree makes the current directory a new one that holds the files.
func inTree(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(lsptest.WriteFiles(t, files))
}

type jsonFinding struct {
	File, Severity, Code, Message    string
	Line, Column, EndLine, EndColumn int
}

func checkAsJSON(t *testing.T, args ...string) (findings []jsonFinding, outcome lsptest.Outcome) {
	t.Helper()
	outcome = lsptest.Run(t, "", append([]string{"check", "--format", "json"}, args...)...)
	if err := json.Unmarshal([]byte(outcome.Stdout), &findings); err != nil {
		t.Fatalf("%v in %+v", err, outcome)
	}
	return findings, outcome
}

// expectCheck compares findings written as "file:line:column severity code".
func expectCheck(t *testing.T, args string, exitCode int, want ...string) lsptest.Outcome {
	t.Helper()
	findings, outcome := checkAsJSON(t, strings.Fields(args)...)
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s:%d:%d %s %s", filepath.ToSlash(f.File), f.Line, f.Column, f.Severity, f.Code))
	}
	if !slices.Equal(got, want) || outcome.ExitCode != exitCode {
		t.Errorf("check %s: exit code %d, findings %q, stderr %q; want %d, %q", args, outcome.ExitCode, got, outcome.Stderr, exitCode, want)
	}
	return outcome
}

func expectText(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("no %q in:\n%.2000s", part, text)
	}
}

func TestCheckFilesAndDirectories(t *testing.T) {
	inTree(t, map[string]string{"right.ptx": rightModule, "d/e/B.PTX": wrongModule, "d/a.ptx": wrongModule, "d/a.txt": wrongModule, "none/a.md": ""})
	expectCheck(t, "right.ptx", 0)
	expectCheck(t, ".", 1, "d/a.ptx:7:10 error register-out-of-range", "d/e/B.PTX:7:10 error register-out-of-range")
	expectCheck(t, "d/a.txt", 1, "d/a.txt:7:10 error register-out-of-range")
	expectText(t, expectCheck(t, "none", 0).Stderr, "found no .ptx")

	outcome := expectCheck(t, "missing.ptx d/a.ptx", 2, "d/a.ptx:7:10 error register-out-of-range")
	expectText(t, outcome.Stderr, "ptx-lsp: missing.ptx: ")
}

func TestCheckStandardInputAsText(t *testing.T) {
	outcome := lsptest.Run(t, wrongModule, "check", "-")
	if !strings.HasPrefix(outcome.Stdout, "<stdin>:7:10: error: ") || strings.Contains(outcome.Stdout, "\x1b") || outcome.ExitCode != 1 {
		t.Errorf("got %+v", outcome)
	}
	expectText(t, outcome.Stdout, " [register-out-of-range]\n    7 | \tmov.u32 %r4, 1;\n      | \t        ^~~\n")
	if outcome := lsptest.Run(t, rightModule, "check", "-"); outcome != (lsptest.Outcome{Stderr: "1 file: no findings\n"}) {
		t.Errorf("a right module gave %+v", outcome)
	}
}

func TestLevelsDecideTheExitCode(t *testing.T) {
	inTree(t, map[string]string{
		"ptx-lsp.toml":     "[levels]\nregister-out-of-range = 'warning'",
		"d/a.ptx":          wrongModule,
		"off/ptx-lsp.toml": "[levels]\nregister-out-of-range = 'off'",
		"off/a.ptx":        wrongModule,
	})
	const warning = "d/a.ptx:7:10 warning register-out-of-range"
	expectCheck(t, ".", 0, warning)
	expectCheck(t, "--deny-warnings .", 1, warning)
	expectCheck(t, "--severity error .", 0)
}

func TestAHazardCanBeMadeAnError(t *testing.T) {
	hazard := inKernel("\tnanosleep.u32 %r1;")
	inTree(t, map[string]string{
		"a.ptx":               hazard,
		"ignored.ptx":         strings.Replace(hazard, "%r1;", "%r1; // ptx-lsp: ignore unset-register", 1),
		"strict/a.ptx":        hazard,
		"strict/ptx-lsp.toml": "levels.unset-register = 'error'",
	})
	expectCheck(t, "a.ptx ignored.ptx", 0, "a.ptx:7:16 warning unset-register")
	expectCheck(t, "--severity error .", 1, "strict/a.ptx:7:16 error unset-register")
}

func TestAsmStatementsTakeTheirPlatformFromFlagsOrSettings(t *testing.T) {
	const cuda = `void f() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }`
	inTree(t, map[string]string{
		"a.CU": cuda, "a.hpp": cuda,
		"p/ptx-lsp.toml": "[inline-asm]\ntarget = 'sm_80'\ninclude = ['inc/**']",
		"p/b.hpp":        cuda, "p/inc/c.hpp": cuda, "p/inc/d": cuda, "p/inc/e.md": cuda,
	})
	expectCheck(t, "a.CU a.hpp", 0)
	expectCheck(t, "--target sm_80 a.hpp", 1, "a.hpp:1:26 error needs-target")
	expectCheck(t, "--ptx-version 7.0 a.CU", 1, "a.CU:1:26 error needs-version")
	expectCheck(t, ".", 1, "p/inc/c.hpp:1:26 error needs-target", "p/inc/d:1:26 error needs-target")
	expectCheck(t, "--target sm_90a .", 0)
}

func TestArchNamesEachGPUToServe(t *testing.T) {
	const fence = `asm volatile("wgmma.fence.sync.aligned;" ::: "memory");`
	inTree(t, map[string]string{
		"plain.ptx":  rightModule,
		"hopper.ptx": inKernel("\twgmma.fence.sync.aligned;"),
		"a.cu":       "void f() {\n" + fence + "\nasm volatile(\"nanoslep.u32 1;\");\n}",
		"guarded.cu": "void f() {\n#if __CUDA_ARCH__ == 900\n" + fence + "\n#endif\n}",
		"ignored.cu": "void f() {\n" + fence + " // ptx-lsp: ignore needs-target\n}",
	})
	expectCheck(t, "--arch sm_90 plain.ptx hopper.ptx", 0)
	expectCheck(t, "--arch sm_80,sm_90a guarded.cu ignored.cu", 0)
	expectCheck(t, "--arch sm_90a ignored.cu", 0, "ignored.cu:2:76 hint unused-ignore")
	expectCheck(t, "--arch sm_90a --arch sm_80 --arch sm_80 a.cu", 1, "a.cu:2:15 error needs-target", "a.cu:3:15 error unknown-opcode")
	outcome := expectCheck(t, "--arch sm_80 --arch sm_120 plain.ptx hopper.ptx", 1, "plain.ptx:2:9 error unloadable-target", "hopper.ptx:2:9 error unloadable-target")
	expectText(t, outcome.Stdout, "code for sm_90a cannot be loaded on sm_80 or sm_120; the module needs no more than sm_")
	expectText(t, outcome.Stdout, "wgmma.fence.sync.aligned needs sm_90a")

	const remark = "--target does not apply"
	for args, want := range map[string]int{"plain.ptx hopper.ptx guarded.cu": 1, "guarded.cu": 0} {
		if stderr := expectCheck(t, "--target sm_80 "+args, 0).Stderr; strings.Count(stderr, remark) != want {
			t.Errorf("%s: %q", args, stderr)
		}
	}
}

func TestBadSettingsAreReportedOnce(t *testing.T) {
	inTree(t, map[string]string{"ptx-lsp.toml": "[levels]\nno-such-code = 'off'", "a.ptx": wrongModule, "d/b.ptx": rightModule})
	outcome := expectCheck(t, ".", 2, "a.ptx:7:10 error register-out-of-range")
	if strings.Count(outcome.Stderr, `ptx-lsp.toml:2: unknown code "no-such-code"`) != 1 {
		t.Errorf("stderr is %q", outcome.Stderr)
	}
}

func TestAtMost500FindingsAreShownErrorsFirst(t *testing.T) {
	var statements strings.Builder
	for i := range 600 {
		fmt.Fprintf(&statements, "bra nowhere%d;\n", i)
	}
	inTree(t, map[string]string{"ptx-lsp.toml": "levels.undeclared-name = 'warning'", "a.ptx": inKernel(statements.String() + "mov.u32 %r4, 1;")})
	findings, outcome := checkAsJSON(t, "--severity", "warning", "a.ptx")
	if len(findings) != 500 || findings[0].Severity != "error" || findings[1].Line != 7 {
		t.Errorf("%d findings, starting with %+v", len(findings), findings[:2])
	}
	expectText(t, outcome.Stderr, "a.ptx: 101 more findings are not shown")
}

func TestFixKeepsLineEndingsModeAndLink(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	inTree(t, map[string]string{"real.ptx": "\uFEFF" + crlf(inKernel("\tmov.u32 %r1, 1 // caf\xe9\n\tbra nowhere;")) + "\x00"})
	if err := os.Symlink("real.ptx", "link.ptx"); err != nil {
		t.Skipf("this system makes no symbolic links: %v", err)
	}
	before, _ := os.Stat("real.ptx")

	outcome := expectCheck(t, "--fix --severity error link.ptx", 1, "link.ptx:8:6 error undeclared-name")

	expectText(t, outcome.Stderr, "link.ptx: 3 fixed")
	if text, _ := os.ReadFile("real.ptx"); string(text) != crlf(inKernel("\tmov.u32 %r1, 1; // caf\xe9\n\tbra nowhere;")) {
		t.Errorf("the file is now %q", text)
	}
	if after, _ := os.Stat("real.ptx"); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
}

func TestMisuseNamesTheCause(t *testing.T) {
	for args, want := range map[string]string{
		"chek":                                     `unknown command "chek"`,
		"--bogus":                                  "unknown flag: --bogus",
		"--log-file no/such/dir/log":               "--log-file: ",
		"check":                                    "name a file",
		"check --format xml -":                     `unknown format "xml"`,
		"check --severity fatal -":                 `unknown severity "fatal"`,
		"check --target sm_91 -":                   `unknown target "sm_91"`,
		"check --ptx-version 13.2 -":               `unknown PTX version "13.2"`,
		"check --stdin-filename a.cu b.cu":         "give - as a path",
		"check --exclude [ .":                      `bad pattern "["`,
		"check --baseline missing.json -":          "--write-baseline makes one",
		"check --fix -":                            "cannot take standard input",
		"check --deny-warnings --severity error -": "--deny-warnings needs",
		"explain no-such-code":                     `unknown code "no-such-code"`,
		"parse missing.ptx":                        "missing.ptx: ",
	} {
		if outcome := lsptest.Run(t, "", strings.Fields(args)...); outcome.ExitCode != 2 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, want) {
			t.Errorf("%s gave %+v, want %q", args, outcome, want)
		}
	}
}

func TestHelpVersionAndExplain(t *testing.T) {
	for args, want := range map[string]string{
		"--help":                    "check ",
		"--version":                 "ptx-lsp version ",
		"explain":                   "missing-semicolon ",
		"explain missing-semicolon": "Wrong:",
	} {
		if outcome := lsptest.Run(t, "", strings.Fields(args)...); outcome.ExitCode != 0 || !strings.Contains(outcome.Stdout, want) {
			t.Errorf("%s gave %+v, want %q", args, outcome, want)
		}
	}
}
