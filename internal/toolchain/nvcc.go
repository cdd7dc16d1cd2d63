package toolchain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
)

// A Build says what nvcc compiles. Its paths and macros may come from a
// repository. Flags go to nvcc as they are, so the caller vouches for them.
type Build struct {
	Source                   string   // an absolute path
	Preincludes              []string // as #include takes them
	Includes, SystemIncludes []string // absolute paths of folders
	Defines                  []string // NAME or NAME=VALUE
	Architecture             string   // "" for that of nvcc
	Flags                    []string
}

// Compiled is what nvcc made of a [Build].
type Compiled struct {
	PTX string
	// Inputs has the hash of each file that was read, by its clean path.
	Inputs map[string]Hash
	// Toolkit is the folder that holds CUDA's own headers.
	Toolkit string
}

// A Hash stands for the contents of a file. The zero Hash matches none.
type Hash = [sha256.Size]byte

// CompileTimeout is the time limit unless the user sets one. Examples of CUTLASS take up to a minute.
const CompileTimeout = 5 * time.Minute

const (
	unitName         = "unit.cu"
	dependenciesName = "unit.d"
)

// Compile gives PTX with line info. A mistake in an asm statement is left in the
// PTX for its reader to find. An error is worded for the user, or is ctx.Err().
func Compile(ctx context.Context, build Build, options Options) (*Compiled, error) {
	nvcc, err := options.locate("nvcc")
	if err != nil {
		return nil, err
	}
	unit, arguments, err := build.command()
	if err != nil {
		return nil, err
	}
	key := []any{stamp(nvcc), unit, arguments, slices.DeleteFunc(os.Environ(), func(v string) bool { return !steersNvcc.MatchString(v) })}
	return cached(ctx, options.Cache, key, (*Compiled).isCurrent, func() (*Compiled, error) {
		return inScratch(ctx, options, unitName, unit, func(s scratch) (*Compiled, error) { return s.compile(ctx, nvcc, arguments) })
	})
}

var (
	steersNvcc = regexp.MustCompile(`^(NVCC_\w+|PATH|CPATH|CPLUS_INCLUDE_PATH|INCLUDE)=`)
	plainMacro = regexp.MustCompile(`^\w+(=[\w.:/+-]*)?$`)
)

// command keeps all but plain words off the command line, since nvcc pastes its
// arguments into a shell's: -D'A=$(reboot)' runs it. The others go into the text
// of the unit, which includes the source.
func (b Build) command() (unit string, arguments []string, err error) {
	var text strings.Builder
	for _, macro := range b.Defines {
		if plainMacro.MatchString(macro) {
			arguments = append(arguments, "-D"+macro)
			continue
		}
		name, value, hasValue := strings.Cut(strings.Join(strings.FieldsFunc(macro, unicode.IsControl), " "), "=")
		if !hasValue {
			value = "1"
		}
		fmt.Fprintf(&text, "#define %s %s\n\n", name, value) // The empty line ends a value that ends in a backslash.
	}
	for _, path := range append(slices.Clip(b.Preincludes), b.Source) {
		if err := refuse(path, `"`); err != nil {
			return "", nil, err
		}
		fmt.Fprintf(&text, "#include \"%s\"\n", filepath.ToSlash(path))
	}
	special := "\"$`\\"
	if runtime.GOOS == "windows" {
		special = `"%`
	}
	for i, folder := range slices.Concat(b.Includes, b.SystemIncludes) {
		if err := refuse(folder, special); err != nil {
			return "", nil, err
		}
		flag := "-I"
		if i >= len(b.Includes) {
			flag = "-isystem"
		}
		arguments = append(arguments, flag, `"`+filepath.ToSlash(folder)+`"`) // Without quotes, nvcc splits at commas.
	}
	if b.Architecture != "" {
		arguments = append(arguments, "-arch="+b.Architecture)
	}
	arguments = append(append(arguments, b.Flags...), "-ptx", "-lineinfo", "-w", "-MD", "-MF", dependenciesName, "-o", ptxName, unitName)
	return text.String(), arguments, nil
}

func refuse(path, special string) error {
	if i := strings.IndexFunc(path, func(r rune) bool { return r < ' ' || strings.ContainsRune(special, r) }); i >= 0 {
		return fmt.Errorf("nvcc cannot safely be given the path %q, because of the %q in it", path, path[i])
	}
	return nil
}

func (s scratch) compile(ctx context.Context, nvcc string, arguments []string) (*Compiled, error) {
	// File times come from a coarser clock than ours, so the start is taken from a file too.
	started, err := os.Stat(filepath.Join(s.folder, unitName))
	if err != nil {
		return nil, err
	}
	output, succeeded, err := s.run(ctx, nvcc, arguments...)
	if err != nil {
		return nil, err
	}
	// nvcc has ptxas check the PTX after writing it.
	if first := firstError(output); !succeeded && !strings.HasPrefix(first, "ptxas "+ptxName) {
		return nil, fmt.Errorf("nvcc failed%s", lastWords(cmp.Or(first, output)))
	}
	ptx, err := files.Read(filepath.Join(s.folder, ptxName))
	if err != nil {
		return nil, fmt.Errorf("%s wrote no PTX%s", nvcc, lastWords(output))
	}
	rule, _ := files.Read(filepath.Join(s.folder, dependenciesName)) // Without it nothing is cached.
	compiled := &Compiled{PTX: ptx, Inputs: map[string]Hash{}}
	for _, path := range prerequisites(rule) {
		path = Clean(path)
		compiled.Inputs[path] = hashBefore(path, started.ModTime())
		if compiled.Toolkit == "" && filepath.Base(path) == "cuda_runtime.h" {
			compiled.Toolkit = filepath.Dir(path)
		}
	}
	return compiled, nil
}

var errorLine = regexp.MustCompile(`(?m)^(.*\n)??(.*\b(?:error|fatal)(?: #?[\w-]+)? *:.*)`)

// firstError knows the forms of nvcc, its front end, ptxas, and the host's preprocessor.
func firstError(output string) string {
	match := errorLine.FindStringSubmatch(output)
	switch {
	case match == nil:
		return ""
	case strings.Contains(match[2], "host compiler"): // The line before says why.
		match[2] += " " + match[1]
	}
	return strings.Join(strings.Fields(match[2]), " ")
}

// prerequisites reads the make rule that nvcc writes, which has a file on each line.
func prerequisites(rule string) (paths []string) {
	for line := range strings.Lines(rule) {
		path := strings.ReplaceAll(strings.Trim(strings.TrimSuffix(strings.TrimSpace(line), `\`), ` "`), `\ `, " ")
		if filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Clean is [filepath.Clean] for a path that a compiler wrote, where .. may follow a link.
func Clean(path string) string {
	clean := filepath.Clean(path)
	if _, err := os.Stat(clean); err != nil {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
	}
	return clean
}

// hashBefore gives the zero Hash for a file that has changed since a time, unless that is zero.
func hashBefore(path string, since time.Time) Hash {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Hash{}
	}
	text, err := os.ReadFile(path)
	if info, _ := os.Stat(path); err != nil || info == nil || !since.IsZero() && info.ModTime().After(since) && info.ModTime().Before(time.Now()) {
		return Hash{}
	}
	return sha256.Sum256(text)
}

func (c *Compiled) isCurrent() bool {
	for path, hash := range c.Inputs {
		if hash == (Hash{}) || hash != hashBefore(path, time.Time{}) {
			return false
		}
	}
	return len(c.Inputs) > 0
}
