package compdb

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A knownFlag changes the code that is made, and can name no program or file.
type knownFlag struct {
	names  []string       // the first is the one passed on
	values *regexp.Regexp // nil for a switch
}

func known(names, values string) knownFlag {
	flag := knownFlag{names: strings.Fields(names)}
	if values != "" {
		flag.values = regexp.MustCompile(`^(` + values + `)$`)
	}
	return flag
}

var (
	registerLimit = known("-maxrregcount --maxrregcount", `\d+`)
	relocatable   = known("-rdc --relocatable-device-code", "true|false")

	nvccFlags = []knownFlag{
		registerLimit,
		relocatable,
		known("-std --std", `c\+\+\d\d`),
		known("-O --optimize", `\d`),
		known("-use_fast_math --use_fast_math", ""),
		known("-ftz --ftz", "true|false"),
		known("-fmad --fmad", "true|false"),
		known("-prec-div --prec-div", "true|false"),
		known("-prec-sqrt --prec-sqrt", "true|false"),
		known("-restrict --restrict", ""),
		known("-extra-device-vectorization --extra-device-vectorization", ""),
		known("-expt-relaxed-constexpr --expt-relaxed-constexpr", ""),
		known("-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda", ""),
		known("-default-stream --default-stream", "legacy|null|per-thread"),
		known("-allow-unsupported-compiler --allow-unsupported-compiler", ""),
	}
	ptxasFlags = []knownFlag{
		registerLimit,
		known("-O --opt-level", `\d`),
		known("-regUsageLevel --register-usage-level", `\d+`),
		known("-dlcm --def-load-cache", `[a-z]{2}`),
		known("-dscm --def-store-cache", `[a-z]{2}`),
	}

	// respelt has the short forms of nvcc, and the words of clang.
	respelt = strings.NewReplacer("-std=gnu++", "-std=c++", "--cuda-gpu-arch", "-arch", "--offload-arch", "-arch", "-ffast-math", "-use_fast_math")
	// forOtherTool takes a value that may look like a flag of nvcc.
	forOtherTool = regexp.MustCompile(`^(-X\w+|--\w+-options)$`)
	architecture = regexp.MustCompile(`\b(?:sm|compute)_(\d+[af]?)\b`)
)

// words is the rest of a command line.
type words []string

// take removes the first flag if it has one of the names, and returns its value.
func (w *words) take(names ...string) (value string, ok bool) {
	word := (*w)[0]
	for _, name := range names {
		switch rest, matches := strings.CutPrefix(word, name); {
		case matches && rest == "" && len(*w) > 1:
			value, *w = (*w)[1], (*w)[2:]
			return value, true
		case matches && strings.HasPrefix(rest, "="), matches && rest != "" && (len(name) == 2 || name == "-isystem"):
			*w = (*w)[1:]
			return strings.TrimPrefix(rest, "="), true
		}
	}
	return "", false
}

// takeKnown removes the first flag if it is in the list. It returns "" for one with a strange value.
func (w *words) takeKnown(list []knownFlag) (spelt string, ok bool) {
	for _, flag := range list {
		if flag.values == nil {
			if slices.Contains(flag.names, (*w)[0]) {
				*w = (*w)[1:]
				return flag.names[0], true
			}
		} else if value, ok := w.take(flag.names...); ok {
			if !flag.values.MatchString(value) {
				return "", true
			}
			return flag.names[0] + "=" + value, true
		}
	}
	return "", false
}

// A reader adds one command line to a recipe.
type reader struct {
	*Recipe
	folder string // that relative paths start from
	// fromUser lets unknown flags through. Those of a repository may name a program.
	fromUser bool

	newest      isa.Target
	optionFiles int
}

// maxOptionFiles ends a file that names itself.
const maxOptionFiles = 64

func (r *reader) read(line words) error {
	for len(line) > 0 {
		if line[0] == "-dc" || line[0] == "--device-c" {
			line[0] = "-rdc=true"
		} else if !strings.HasPrefix(line[0], "-D") && !strings.HasPrefix(line[0], "-I") {
			line[0] = respelt.Replace(line[0])
		}
		if err := r.readFlag(&line); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readFlag(line *words) error {
	if flag, ok := line.takeKnown(nvccFlags); ok {
		r.Flags = set(r.Flags, flag)
		if strings.HasPrefix(flag, registerLimit.names[0]) {
			r.PtxasFlags = set(r.PtxasFlags, flag) // It leaves no trace in the PTX.
		} else if flag == relocatable.names[0]+"=true" {
			r.PtxasFlags = set(r.PtxasFlags, "--compile-only")
		}
	} else if value, ok := line.take("-I", "--include-path"); ok {
		r.Includes = append(r.Includes, r.paths(value)...)
	} else if value, ok := line.take("-isystem", "--system-include"); ok {
		r.SystemIncludes = append(r.SystemIncludes, r.paths(value)...)
	} else if value, ok := line.take("-include", "--pre-include"); ok {
		r.readPreincludes(value)
	} else if value, ok := line.take("-D", "--define-macro"); ok {
		r.Defines = append(r.Defines, listed(value)...)
	} else if name, ok := line.take("-U", "--undefine-macro"); ok {
		r.Defines = slices.DeleteFunc(r.Defines, func(macro string) bool { return strings.HasPrefix(macro+"=", name+"=") })
	} else if value, ok := line.take("-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"); ok {
		r.readArchitectures(value)
	} else if value, ok := line.take("-Xptxas", "--ptxas-options"); ok {
		r.readPtxasFlags(strings.Fields(strings.ReplaceAll(value, ",", " ")))
	} else if value, ok := line.take("-optf", "--options-file"); ok {
		return r.readOptionFiles(value)
	} else if language, ok := line.take("-x", "--x"); ok {
		r.isCUDA = language == "cu" || language == "cuda"
	} else {
		length := 1
		if forOtherTool.MatchString((*line)[0]) {
			length = min(2, len(*line))
		}
		if r.fromUser {
			r.Flags = append(r.Flags, (*line)[:length]...)
		}
		*line = (*line)[length:]
	}
	return nil
}

// set adds a flag in place of an earlier one of its name, since nvcc refuses some that come twice.
func set(flags []string, flag string) []string {
	if flag == "" {
		return flags
	}
	name, _, _ := strings.Cut(flag, "=")
	return append(slices.DeleteFunc(flags, func(old string) bool { return strings.HasPrefix(old+"=", name+"=") }), flag)
}

// readArchitectures keeps the newest, since -ptx takes only one.
func (r *reader) readArchitectures(value string) {
	for _, match := range architecture.FindAllStringSubmatch(value, -1) {
		if target, _ := isa.ParseTarget("sm_" + match[1]); target > r.newest {
			r.newest, r.Architecture = target, target.String()
		}
	}
}

func (r *reader) readPreincludes(value string) {
	for _, name := range listed(value) {
		if path := absolute(r.folder, name); isFile(path) {
			name = path // Otherwise it is sought among the includes.
		}
		r.Preincludes = append(r.Preincludes, name)
	}
}

func (r *reader) readPtxasFlags(line words) {
	for len(line) > 0 {
		if flag, ok := line.takeKnown(ptxasFlags); ok {
			r.PtxasFlags = set(r.PtxasFlags, flag)
			continue
		}
		if r.fromUser {
			r.PtxasFlags = append(r.PtxasFlags, line[0])
		}
		line = line[1:]
	}
}

func (r *reader) readOptionFiles(value string) error {
	for _, path := range r.paths(value) {
		if r.optionFiles++; r.optionFiles > maxOptionFiles {
			return fmt.Errorf("%s: more than %d option files are named", path, maxOptionFiles)
		}
		text, err := readFile(path)
		if err != nil {
			return err
		}
		line, err := Split(text)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := r.read(line); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) paths(value string) (paths []string) {
	names := []string{value}
	if !exists(absolute(r.folder, value)) {
		names = listed(value)
	}
	for _, name := range names {
		paths = append(paths, absolute(r.folder, strings.Trim(name, `"`)))
	}
	return paths
}

var listItem = regexp.MustCompile(`(?:\\.|"[^"]*"|\([^()]*\)|[^,])+`)

// listed splits a value at its commas, as nvcc does.
func listed(value string) []string {
	items := listItem.FindAllString(value, -1)
	for i, item := range items {
		items[i] = strings.ReplaceAll(item, `\,`, ",")
	}
	return items
}

func absolute(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// Split divides a command line into words as a shell does, and expands nothing.
func Split(line string) ([]string, error) {
	if runtime.GOOS == "windows" { // A backslash escapes only a quote there.
		line = strings.NewReplacer(`\"`, `\"`, `\`, `\\`).Replace(line)
	}
	split, err := shellquote.Split(strings.ReplaceAll(line, "\r\n", "\n"))
	if err != nil {
		return nil, fmt.Errorf("cannot split the flags: %w", err)
	}
	return split, nil
}
