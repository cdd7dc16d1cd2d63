package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ptx-lsp/ptx-lsp/internal/array"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// outputs are what becomes of the buffers after a run. Each is checked before
// the run, so that a slip in a flag never costs a long one.
type outputs struct {
	printFlags, compareFlags, saveFlags []string
	tolerance                           array.Tolerance
	saveAlways                          bool

	prints      []printing
	comparisons []comparing
	saves       []saving
}

type printing struct {
	name     string
	array    *array.Array
	from, to int
}

type comparing struct {
	array.Comparison
	name, path string
	length     int
}

type saving struct {
	array *array.Array
	path  string
}

func (o *outputs) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.printFlags, "print", nil, "print `BUFFER[:FROM..TO]` after the run; a BUFFER is the number or name of a parameter")
	flags.StringArrayVar(&o.compareFlags, "compare", nil, "compare `BUFFER=FILE.npy` after the run, and exit with 1 if they differ")
	flags.Func("atol", "let a compared element differ by `NUMBER`", into(&o.tolerance.Absolute, parseTolerance))
	flags.Func("rtol", "and also by `NUMBER` times the expected value", into(&o.tolerance.Relative, parseTolerance))
	flags.StringArrayVar(&o.saveFlags, "save", nil, "write `BUFFER=FILE.npy` after a run with no fault")
	flags.BoolVar(&o.saveAlways, "save-always", false, "also save after a fault or a timeout")
}

func parseTolerance(text string) (float64, error) {
	if tolerance, err := strconv.ParseFloat(text, 64); err == nil && tolerance >= 0 {
		return tolerance, nil
	}
	return 0, errors.New("give a number of at least 0, such as 1e-5")
}

func (o *outputs) prepare(binding *launch.Binding) error {
	for _, flag := range []struct {
		name, separator string
		values          []string
		add             func(name string, a *array.Array, rest string) error
	}{{"print", ":", o.printFlags, o.addPrint}, {"compare", "=", o.compareFlags, o.addComparison}, {"save", "=", o.saveFlags, o.addSave}} {
		for _, value := range flag.values {
			name, rest, _ := strings.Cut(value, flag.separator)
			buffer, err := binding.Buffer(name)
			switch {
			case flag.separator == "=" && rest == "":
				err = errors.New("give a buffer and a file, as in 2=c.npy")
			case err == nil:
				buffer.Load()
				err = flag.add(name, buffer.Array, rest)
			}
			if err != nil {
				return fmt.Errorf("--%s %s: %w", flag.name, launch.Quote(value), err)
			}
		}
	}
	return nil
}

func (o *outputs) addPrint(name string, a *array.Array, span string) error {
	p := printing{name, a, 0, a.Len()}
	from, to, isRange := strings.Cut(span, "..")
	var fromErr, toErr error
	if from != "" {
		p.from, fromErr = strconv.Atoi(from)
	}
	if to != "" {
		p.to, toErr = strconv.Atoi(to)
	} else if from != "" && !isRange {
		p.to = p.from + 1
	}
	if fromErr != nil || toErr != nil || p.from < 0 || p.from > p.to || p.to > a.Len() || p.to < 0 {
		return fmt.Errorf("give a range within 0..%d, which is all of this %s", a.Len(), a)
	}
	o.prints = append(o.prints, p)
	return nil
}

func (o *outputs) addComparison(name string, got *array.Array, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	want, err := array.ReadNPY(file, launch.MaxBytes)
	if err != nil {
		return err
	}
	comparison, err := array.Compare(got, want)
	o.comparisons = append(o.comparisons, comparing{comparison, name, path, got.Len()})
	return err
}

func (o *outputs) addSave(_ string, a *array.Array, path string) error {
	if slices.ContainsFunc(o.saves, func(s saving) bool { return filepath.Clean(s.path) == filepath.Clean(path) }) {
		return errors.New("another --save writes that file")
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !files.HasExtension(path, ".npy") {
		return errors.New("that file exists and is no .npy file, so it is not overwritten")
	}
	o.saves = append(o.saves, saving{a, path})
	return files.CheckWritable(path)
}

func (o *outputs) print(out io.Writer) error {
	for _, p := range o.prints {
		fmt.Fprintf(out, "%s: %s\n", p.name, p.array)
		if err := p.array.Print(out, p.from, p.to); err != nil {
			return err
		}
	}
	return nil
}

func (o *outputs) compare(out io.Writer) (differs bool) {
	const shown = 10
	for _, c := range o.comparisons {
		count, first := c.Differences(o.tolerance, shown)
		if count == 0 {
			fmt.Fprintf(out, "%s agrees with %s\n", c.name, c.path)
			continue
		}
		differs = true
		fmt.Fprintf(out, "%s differs from %s in %d of %s:\n  %s\n", c.name, c.path, count, phrase.Counted(c.length, "element"), strings.Join(first, "\n  "))
	}
	return differs
}

func (o *outputs) save() error {
	var troubles []error
	for _, s := range o.saves {
		troubles = append(troubles, files.Write(s.path, s.array.WriteNPY))
	}
	return errors.Join(troubles...)
}
