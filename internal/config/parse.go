package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

// A reader walks the syntax tree of a file, since the decoder of go-toml gives
// no line for a bad key of a map or for a bad number.
type reader struct {
	file     string
	parser   unstable.Parser
	config   Config
	mistakes []error
}

func parse(file, text string) (Config, error) {
	data := []byte(strings.TrimPrefix(text, "\uFEFF")) // As Notepad saves it.
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			file = fmt.Sprint(file, ":", line)
		}
		return Config{}, fmt.Errorf("%s: %w", file, err)
	}
	r := reader{file: file, config: Config{Levels: map[diag.Code]diag.Severity{}, dir: filepath.Dir(file)}}
	r.parser.Reset(data)
	table, tableIsGood := []string(nil), true
	for r.parser.NextExpression() {
		if entry := r.parser.Expression(); entry.Kind != unstable.KeyValue {
			table = keyOf(nil, entry)
			tableIsGood = r.check(entry, checkTable(table, entry.Kind))
		} else if tableIsGood {
			r.read(table, entry)
		}
	}
	if err := errors.Join(r.mistakes...); err != nil {
		return Config{}, err
	}
	return r.config, nil
}

func keyOf(table []string, entry *unstable.Node) []string {
	key := slices.Clone(table)
	for parts := entry.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
	}
	return key
}

// check records a mistake at the line of an entry, and reports whether there was none.
func (r *reader) check(entry *unstable.Node, err error) bool {
	if parts := entry.Key(); err != nil && parts.Next() {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s:%d: %w", r.file, r.parser.Shape(parts.Node().Raw).Start.Line, err))
	}
	return err == nil
}

func checkTable(key []string, kind unstable.Kind) error {
	switch name := strings.Join(key, "."); {
	case name != "levels" && name != "inline-asm" && name != "files":
		return fmt.Errorf("unknown key %q: there are [levels], [files] with exclude and gitignore, and [inline-asm] with target, version and include", name)
	case kind != unstable.Table && kind != unstable.InlineTable:
		return fmt.Errorf("%s must be a table, written [%[1]s]", name)
	}
	return nil
}

func (r *reader) read(table []string, entry *unstable.Node) {
	key, value := keyOf(table, entry), entry.Value()
	var err error
	switch name, text := strings.Join(key, "."), string(value.Data); {
	case len(key) == 2 && key[0] == "levels":
		err = r.setLevel(diag.Code(key[1]), text)
	case name == "inline-asm.target":
		r.config.InlineAsm.Target, err = ParseTarget(text)
	case name == "inline-asm.version":
		r.config.InlineAsm.Version, err = ParseVersion(text)
	case name == "inline-asm.include":
		r.config.include, err = patternsOf(name, value, parsePattern)
	case name == "files.exclude":
		r.config.exclude, err = patternsOf(name, value, ParseExclude)
	case name == "files.gitignore":
		if r.config.Gitignore = text == "true"; value.Kind != unstable.Bool {
			err = errors.New("gitignore must be true or false, without quotes")
		}
	default:
		err = checkTable(key, value.Kind)
		for members := value.Children(); err == nil && members.Next(); {
			r.read(key, members.Node())
		}
	}
	r.check(entry, err)
}

func (r *reader) setLevel(code diag.Code, level string) error {
	if !code.IsKnown() {
		return fmt.Errorf("unknown code %q: ptx-lsp explain lists the codes", code)
	}
	severity, err := parseLevel(level)
	for _, entry := range diag.Catalogue() {
		// The level of a single code wins over that of its group, whichever comes first.
		if _, isSet := r.config.Levels[entry.Code]; entry.Code == code || entry.Code.Group() == code && !isSet {
			r.config.Levels[entry.Code] = severity
		}
	}
	return err
}

func patternsOf(key string, list *unstable.Node, parse func(string) (string, error)) (Patterns, error) {
	errNotAList := fmt.Errorf(`%s must be a list of patterns, such as ["include/**/*.hpp"]`, key)
	if list.Kind != unstable.Array {
		return nil, errNotAList
	}
	patterns := Patterns{}
	for items := list.Children(); items.Next(); {
		if items.Node().Kind != unstable.String {
			return nil, errNotAList
		}
		pattern, err := parse(string(items.Node().Data))
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}
