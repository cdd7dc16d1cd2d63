package config

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// document is the shape of the file. The decoder gives a line to the errors of
// values that decode themselves.
type document[Levels any] struct {
	Levels    Levels `toml:"levels"`
	InlineAsm struct {
		Target  target    `toml:"target"`
		Version version   `toml:"version"`
		Include []pattern `toml:"include"`
	} `toml:"inline-asm"`
}

func parse(file, text string) (Config, error) {
	text = strings.TrimPrefix(text, "\uFEFF") // As Notepad saves it.
	var decoded document[map[diag.Code]level]
	if err := toml.Unmarshal([]byte(text), &decoded); err != nil {
		return Config{}, describe(file, err)
	}
	if err := unknownKeys(file, text); err != nil {
		return Config{}, err
	}
	config := Config{
		Levels:    map[diag.Code]diag.Severity{},
		InlineAsm: isa.Platform{Version: decoded.InlineAsm.Version.value, Target: decoded.InlineAsm.Target.value},
		dir:       filepath.Dir(file),
	}
	for code, level := range decoded.Levels {
		config.Levels[code] = level.value
	}
	for _, pattern := range decoded.InlineAsm.Include {
		config.include = append(config.include, pattern.value)
	}
	return config, nil
}

// unknownKeys decodes with no room for levels, so that the decoder lists each of
// them with its line among the keys that it does not know.
func unknownKeys(file, text string) error {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(new(document[struct{}]))
	unknown, ok := errors.AsType[*toml.StrictMissingError](err)
	if !ok {
		return err
	}
	var mistakes []error
	for _, entry := range unknown.Errors {
		line, _ := entry.Position()
		key := entry.Key()
		if code := key[len(key)-1]; len(key) != 2 || key[0] != "levels" {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: unknown key %q: there are [levels], and [inline-asm] with target, version and include",
				file, line, strings.Join(key, ".")))
		} else if _, known := diag.Explain(diag.Code(code)); !known {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: unknown code %q: ptx-lsp explain lists the codes", file, line, code))
		}
	}
	return errors.Join(mistakes...)
}

func describe(file string, err error) error {
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", file, err)
	}
	line, _ := located.Position()
	message := strings.TrimPrefix(located.Error(), "toml: ")
	// The decoder goes on to name Go types, which mean nothing to the user.
	if found, _, mismatch := strings.Cut(strings.TrimPrefix(message, "cannot decode TOML "), " into "); mismatch {
		message = "this cannot be a TOML " + found
	}
	if key := strings.Join(located.Key(), "."); key != "" {
		message = key + ": " + message
	}
	return fmt.Errorf("%s:%d: %s", file, line, message)
}

// ParseSeverity reads "error", "warning", "info" or "hint".
func ParseSeverity(name string) (diag.Severity, error) {
	for severity := diag.Error; severity <= diag.Hint; severity++ {
		if name == severity.String() {
			return severity, nil
		}
	}
	return 0, fmt.Errorf("unknown severity %q: use error, warning, info or hint", name)
}

// ParseTarget reads a target such as "sm_90a".
func ParseTarget(name string) (isa.Target, error) {
	if target, ok := isa.ParseTarget(name); ok {
		return target, nil
	}
	return 0, fmt.Errorf("unknown target %q: use a name such as sm_90a", name)
}

// ParseVersion reads a PTX version such as "8.5".
func ParseVersion(text string) (isa.Version, error) {
	if version, ok := isa.ParseVersion(text); ok {
		return version, nil
	}
	return 0, fmt.Errorf("unknown PTX version %q: use one such as 8.5", text)
}

type (
	level   struct{ value diag.Severity }
	target  struct{ value isa.Target }
	version struct{ value isa.Version }
	pattern struct{ value string }
)

func (l *level) UnmarshalText(text []byte) (err error) {
	if l.value, err = ParseSeverity(string(text)); err != nil && string(text) != "off" {
		return fmt.Errorf(`unknown level %q: use "error", "warning", "info", "hint" or "off"`, text)
	}
	return nil
}

func (t *target) UnmarshalText(text []byte) (err error) {
	t.value, err = ParseTarget(string(text))
	return err
}

func (v *version) UnmarshalText(text []byte) (err error) {
	v.value, err = ParseVersion(string(text))
	return err
}

func (p *pattern) UnmarshalText(text []byte) error {
	p.value = path.Clean(string(text))
	if !doublestar.ValidatePattern(p.value) || path.IsAbs(p.value) || strings.HasPrefix(p.value, "../") {
		return fmt.Errorf("bad pattern %q: use one such as include/**/*.hpp, for files below this one", text)
	}
	return nil
}
