package main_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestExtremeFilesGetAShortClearAnswer(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var labels strings.Builder
	for i := range 1_000_000 {
		fmt.Fprintf(&labels, "bra L%d;\n", i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"open braces":      {inKernel(strings.Repeat("{", 2_000_000)), "[too-deep]"},
		"open parentheses": {inKernel("mov.u32 %r1, " + strings.Repeat("(", 5_000_000)), "[too-deep]"},
		"huge range":       {inKernel(".reg .b32 %x<2000000000>;\nmov.u32 %x2000000000, 1;"), ": error: "},
		"undefined labels": {inKernel(labels.String()), "999500 more findings are not shown"},
		"one long line":    {inKernel(strings.Repeat("mov.u32 %r1, 1;", 460_000) + strings.Repeat("mov.u32 %r1, 1 1;", 1000)), "500 more findings are not shown"},
		"one long name":    {inKernel("mov.u32 %r1, " + strings.Repeat("a", 7_000_000) + ";"), "[undeclared-name]"},
		"many modifiers":   {inKernel("add" + strings.Repeat(".s32", 500_000) + " %r1, %r1, %r1;"), ": error: "},
		"division by zero": {moduleHeader + ".global .u32 x = 1/0;\n", "[bad-constant]"},
		"random bytes":     {string(noise), "binary data, not PTX"},
		"cubin":            {"\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 9) + "\x02\x00\xbe\x00" + string(noise), "cubin"},
		"fatbin":           {"\x50\xed\x55\xba\x01\x00\x10\x00" + rightModule, "fatbin"},
		"carriage returns": {strings.ReplaceAll("// first\n"+rightModule, "\n", "\r"), "bare carriage returns"},
		"nothing in it":    {"", ".version"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := lsptest.Run(t, c.text, "check", "-")
			if outcome.ExitCode != 1 || !strings.HasPrefix(outcome.Stderr, "1 file: ") || len(outcome.Stdout) > 2<<20 {
				t.Errorf("exit code %d, %d bytes of output, stderr %.500q", outcome.ExitCode, len(outcome.Stdout), outcome.Stderr)
			}
			expectText(t, outcome.Stdout, c.want)
		})
	}
}

func TestFilesThatCannotBeReadSpareTheOthers(t *testing.T) {
	inTree(t, map[string]string{"huge.ptx": "", "wrong.ptx": wrongModule})
	if err := os.Symlink("loop.ptx", "loop.ptx"); err != nil {
		t.Skipf("this system makes no symbolic links: %v", err)
	}
	if err := os.Truncate("huge.ptx", 8<<30); err != nil { // A sparse file takes no room.
		t.Fatal(err)
	}
	outcome := expectCheck(t, ".", 2, "wrong.ptx:7:10 error register-out-of-range")
	expectText(t, outcome.Stderr, "huge.ptx: larger than the limit of 256 MB\nptx-lsp: loop.ptx: ")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := inKernel("\tmov.u32 %r1, 1 // first\n\t/* cafe */ mov.u32 %r4, 1;")
	variants := map[string]string{
		"clean.ptx":           clean,
		"crlf.ptx":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"tabs.ptx":            strings.ReplaceAll(clean, " ", "\t"),
		"no final line.ptx":   strings.TrimSuffix(clean, "\n"),
		"latin-1.ptx":         strings.Replace(clean, "cafe", "caf\xe9", 1),
		"UTF-8 résumé #1.PTX": strings.Replace(clean, "cafe", "café", 1),
	}
	inTree(t, variants)
	findings, _ := checkAsJSON(t, "--severity", "error", ".")
	byFile := map[string][]jsonFinding{}
	for _, f := range findings {
		file := f.File
		f.File = ""
		byFile[file] = append(byFile[file], f)
	}
	for file := range variants {
		if want := byFile["clean.ptx"]; len(want) != 2 || !slices.Equal(byFile[file], want) {
			t.Errorf("%s has %+v, and the clean file %+v", file, byFile[file], want)
		}
	}
}

func TestWhatPtxasCannotReadIsNamedOnce(t *testing.T) {
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + wrongModule)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	inTree(t, map[string]string{"bom.ptx": "\uFEFF" + wrongModule, "nul.ptx": wrongModule + "\x00", "wide.cu": string(wide), "wide.ptx": string(wide)})
	outcome := expectCheck(t, ".", 1,
		"bom.ptx:1:1 error bad-character", "bom.ptx:7:10 error register-out-of-range",
		"nul.ptx:7:10 error register-out-of-range", "nul.ptx:10:1 error bad-character",
		"wide.cu:1:1 warning not-ptx", "wide.ptx:1:1 error not-ptx")
	for _, cause := range []string{"byte order mark", "NUL", "UTF-16"} {
		expectText(t, outcome.Stdout, cause)
	}
}

func TestColourCodesAreNamedAndRemoved(t *testing.T) {
	inTree(t, map[string]string{"a.ptx": "\x1b[1;32m\x1b[K" + strings.Replace(rightModule, "ret", "\x1b[35mret\x1b[0m", 1)})
	expectText(t, lsptest.Run(t, "", "check", "a.ptx").Stdout, "a.ptx:1:1: error: ptxas rejects this colour code")
	outcome := lsptest.Run(t, "", "check", "--fix", "a.ptx")
	if fixed, _ := os.ReadFile("a.ptx"); outcome.ExitCode != 0 || string(fixed) != rightModule {
		t.Errorf("%+v left %q", outcome, fixed)
	}
}
