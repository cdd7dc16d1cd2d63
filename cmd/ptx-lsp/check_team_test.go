package main_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const wrongHeader = `void f() { asm volatile("bar.sinc 0;" ::: "memory"); }`

func expectFiles(t *testing.T, args, want string) {
	t.Helper()
	findings, outcome := checkAsJSON(t, append(strings.Fields(args), "--severity", "warning")...)
	var got []string
	for _, f := range findings {
		got = append(got, strings.ReplaceAll(f.File, `\`, "/"))
	}
	if strings.Join(got, " ") != want || outcome.ExitCode == 2 {
		t.Errorf("check %s found something in %q, want %s; stderr %q", args, got, want, outcome.Stderr)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if text, err := os.ReadFile(path); string(text) != want {
		t.Errorf("%s holds %q, want %q (%v)", path, text, want, err)
	}
}

func TestWhatASearchSkips(t *testing.T) {
	inTree(t, map[string]string{
		".git/HEAD": "", ".gitignore": "build/\n", "resource.h": "\xff\xfe#\x00d\x00",
		"a.hpp": wrongHeader, "build/b.ptx": wrongModule, "src/vendor/c.cpp": wrongHeader, "src/d.ptx": wrongModule,
	})
	expectFiles(t, ".", "a.hpp build/b.ptx src/d.ptx src/vendor/c.cpp")
	expectFiles(t, "--gitignore --exclude vendor .", "a.hpp src/d.ptx")
	expectFiles(t, "--exclude *.ptx --exclude src/vendor/** .", "a.hpp")

	writeFile(t, "ptx-lsp.toml", "[files]\nexclude = ['vendor/']\ngitignore = true")
	expectFiles(t, ".", "a.hpp src/d.ptx")
	expectFiles(t, "--gitignore=false .", "a.hpp build/b.ptx src/d.ptx")
	expectFiles(t, "build/b.ptx src/vendor", "build/b.ptx src/vendor/c.cpp")
	expectFiles(t, "--force-exclude a.hpp .gitignore build/b.ptx src/vendor/c.cpp", "a.hpp")
	if listed := lsptest.Run(t, "", "fmt", "--check", ".").Stdout; strings.Contains(listed, "build") || !strings.Contains(listed, "d.ptx") {
		t.Errorf("fmt lists %q", listed)
	}
}

func TestOnlyNewFindingsCount(t *testing.T) {
	inTree(t, map[string]string{"a.ptx": wrongModule, "d/b.hpp": wrongHeader, "many.ptx": inKernel(strings.Repeat("mov.u32 %r1, 1 1;\n", 600))})
	expectCheck(t, "--write-baseline old.json .", 0)
	stored, _ := os.ReadFile("old.json")
	expectText(t, string(stored), "\n"+`{"file":"a.ptx","code":"register-out-of-range","text":"mov.u32 %r4, 1;","count":1},`+"\n")

	writeFile(t, "a.ptx", inKernel("\n  mov.u32 %r4,1;"))
	expectCheck(t, "--baseline old.json .", 0)
	expectCheck(t, "--write-baseline old.json d", 0)
	expectFile(t, "old.json", string(stored))

	writeFile(t, "a.ptx", inKernel("mov.u32 %r4, 2;\nmov.u32 %r4, 1;"))
	t.Chdir("d")
	expectCheck(t, "--baseline ../old.json ..", 1, "../a.ptx:7:9 error register-out-of-range")
}

func TestABaselineOverwritesNothingElse(t *testing.T) {
	inTree(t, map[string]string{"a.ptx": wrongModule})
	expectText(t, lsptest.Run(t, "", "check", "--write-baseline", "a.ptx", ".").Stderr, "a.ptx: this is no baseline")
	expectFile(t, "a.ptx", wrongModule)
	expectText(t, expectCheck(t, "--write-baseline old.json a.ptx missing.ptx", 2).Stderr, "the baseline was not written")
	expectFile(t, "old.json", "")
}

func TestTextFoldsHintsIntoTheClosingLine(t *testing.T) {
	inTree(t, map[string]string{"a.ptx": wrongModule, "h/b.ptx": wrongModule, "h/ptx-lsp.toml": "levels.register-out-of-range = 'hint'"})
	folded, shown := lsptest.Run(t, "", "check", "."), lsptest.Run(t, "", "check", "--severity", "hint", ".")
	if folded.Stderr != "2 files: 1 error, 1 hint (shown by --severity hint)\n" || strings.Contains(folded.Stdout, "hint") {
		t.Errorf("got %+v", folded)
	}
	expectText(t, shown.Stdout, "b.ptx:7:10: hint: ")
}

func TestStandardInputTakesAName(t *testing.T) {
	inTree(t, map[string]string{"d/ptx-lsp.toml": "levels.bad-modifier = 'warning'"})
	expectText(t, lsptest.Run(t, wrongHeader, "check", "--stdin-filename", "d/a.cu", "-").Stdout, "d/a.cu:1:29: warning: ")
}

func TestOnlyPTXIsRewritten(t *testing.T) {
	const notes = "\x1b[1mto do\n  ret;\n"
	inTree(t, map[string]string{"notes.txt": notes})
	for _, args := range []string{"check --fix notes.txt", "fmt -w notes.txt"} {
		expectText(t, lsptest.Run(t, "", strings.Fields(args)...).Stderr, "notes.txt: this does not look like PTX")
		expectFile(t, "notes.txt", notes)
	}
}
