package config

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const sample = `# Settings
[levels]
undeclared-name = "warning"
syntax-error = "off"

[inline-asm]
target = "sm_90a"
version = "8.5"
include = ["./include/**/*.{h,hpp}"]
`

func TestTheNearestFileCounts(t *testing.T) {
	for name, text := range map[string]string{
		"plain":        sample,
		"from Notepad": "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"unquoted":     strings.Replace(sample, `"8.5"`, "8.5", 1),
		"inline table": `levels = {undeclared-name = "warning", syntax-error = "off"}` + sample[strings.Index(sample, "\n[inline"):],
	} {
		dir := lsptest.WriteFiles(t, map[string]string{FileName: text, "inner/" + FileName: ""})
		var finder Finder
		header := filepath.Join(dir, "include", "a", "b.hpp")
		config, err := finder.For(header)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if want := map[diag.Code]diag.Severity{"undeclared-name": diag.Warning, "syntax-error": 0}; !maps.Equal(config.Levels, want) {
			t.Errorf("%s: the levels are %v", name, config.Levels)
		}
		if platform := config.InlineAsm; platform.Target.String() != "sm_90a" || platform.Version.String() != "8.5" {
			t.Errorf("%s: the platform is %v", name, platform)
		}
		if !config.Includes(header) || config.Includes(filepath.Join(dir, "b.hpp")) {
			t.Errorf("%s: the patterns are %q", name, config.include)
		}
		if inner, err := finder.For(filepath.Join(dir, "inner", "a.ptx")); len(inner.Levels) > 0 || err != nil {
			t.Errorf("%s: the inner file gave %v, %v", name, inner, err)
		}
	}
}

func TestACodeWinsOverItsGroup(t *testing.T) {
	const group, code = "performance = 'off'\n", "local-array = 'warning'\n"
	for _, levels := range []string{group + code, code + group} {
		config, err := parse(FileName, "[levels]\n"+levels)
		_, others := config.Levels["shared-race"]
		if level, isSet := config.Levels["narrow-access"]; err != nil || !isSet || level != 0 || others || config.Levels["local-array"] != diag.Warning {
			t.Errorf("%q gives %v, %v", levels, config.Levels, err)
		}
	}
}

func TestMistakesAreReportedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n[level]\na = 1":                           `x.toml:2: unknown key "level"`,
		"[inline-asm]\n\narch = 'sm_90'":             `x.toml:3: unknown key "inline-asm.arch"`,
		"[levels]\nsyntax-error='off'\nnope='off'":   `x.toml:3: unknown code "nope"`,
		"[levels]\nsyntax-error = 'loud'":            `x.toml:2: unknown level "loud"`,
		"[levels]\nsyntax-error = false":             `x.toml:2: unknown level "false"`,
		"[inline-asm]\ntarget = 'sm_91'":             `x.toml:2: unknown target "sm_91"`,
		"[inline-asm]\ntarget = 90":                  `x.toml:2: unknown target "90"`,
		"[inline-asm]\nversion = '13.2'":             `x.toml:2: unknown PTX version "13.2"`,
		"[inline-asm]\ninclude = ['*.h',\n'[a']":     `x.toml:2: bad pattern "[a"`,
		"[inline-asm]\ninclude = '*.h'":              `x.toml:2: inline-asm.include must be a list`,
		"[files]\nexclude = ['../a']":                `x.toml:2: bad pattern "../a"`,
		"[files]\ngitignore = 'true'":                `x.toml:2: gitignore must be true or false`,
		"\nlevels = 3":                               `x.toml:2: levels must be a table`,
		"[levels]\n\nsyntax-error = off":             `x.toml:3: `,
		"[levels]\n\n[levels.syntax-error]\nlevel=1": `x.toml:3: `,
	} {
		if _, err := parse("x.toml", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}
