package main

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

const (
	untidy = ".entry k()\r\n{\r\n  ret ;\r\n}\r\n"
	tidy   = ".entry k()\r\n{\r\n\tret;\r\n}\r\n"
)

func TestFmt(t *testing.T) {
	t.Chdir(lsptest.WriteFiles(t, map[string]string{"a.ptx": untidy, "b.ptx": tidy, "c.cu": untidy}))
	for _, step := range []struct {
		args string
		want lsptest.Outcome
	}{
		{"fmt -", lsptest.Outcome{Stdout: tidy}},
		{"fmt a.ptx", lsptest.Outcome{Stdout: tidy}},
		{"fmt --check a.ptx b.ptx", lsptest.Outcome{Stdout: "a.ptx\n", ExitCode: 1}},
		{"fmt -w .", lsptest.Outcome{}},
		{"fmt --check .", lsptest.Outcome{}},
	} {
		if got := lsptest.Run(t, untidy, strings.Fields(step.args)...); got != step.want {
			t.Errorf("%s: got %+v, want %+v", step.args, got, step.want)
		}
	}
	if testenv.Read(t, "a.ptx") != tidy || testenv.Read(t, "c.cu") != untidy {
		t.Error("-w must rewrite the PTX file and no other")
	}
}

func TestFmtNamesWhatItCannotDo(t *testing.T) {
	const utf16 = "\xff\xfe \x00r\x00"
	t.Chdir(lsptest.WriteFiles(t, map[string]string{"a.ptx": untidy, "c.cu": untidy, "wide.ptx": utf16}))
	for args, want := range map[string]string{
		"fmt":                   "name a file",
		"fmt -w -":              "cannot take standard input",
		"fmt -w --check a.ptx":  "check",
		"fmt -w c.cu":           "c.cu: by its extension this is not PTX",
		"fmt -w wide.ptx":       "UTF-16",
		"fmt -w gone.ptx a.ptx": "gone.ptx",
	} {
		if got := lsptest.Run(t, "", strings.Fields(args)...); got.ExitCode != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: got %+v, want exit 2 and %q", args, got, want)
		}
	}
	if testenv.Read(t, "a.ptx") != tidy || testenv.Read(t, "c.cu") != untidy || testenv.Read(t, "wide.ptx") != utf16 {
		t.Error("a refused file must stay as it was, and must not stop the others")
	}
}
