// Package launch reads how a kernel is to be launched, from the flags of a
// command or from a comment, and holds that to the kernel and its target. It
// never runs a kernel, and opens only the files that its caller lets it.
package launch

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A Request is a launch as the user stated it. What was left out is zero.
type Request struct {
	Grid, Block, Cluster sem.Extent // the grid counts blocks, not clusters
	Shared               int64      // bytes of dynamic shared memory
	StatesShared         bool
	Arguments            []Argument
}

// Flags returns the flags that fill in r.
func (r *Request) Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("launch", pflag.ContinueOnError)
	flags.SortFlags = false
	extent := func(e *sem.Extent) func(string) error {
		return func(text string) (err error) {
			*e, err = ParseExtent(text)
			return err
		}
	}
	flags.Func("grid", "launch `X[,Y[,Z]]` blocks (default: one block or cluster)", extent(&r.Grid))
	flags.Func("block", "give each block `X[,Y[,Z]]` threads (default: the kernel's .reqntid)", extent(&r.Block))
	flags.Func("cluster", "group `X[,Y[,Z]]` blocks into a cluster (default: the kernel's .reqnctapercluster)", extent(&r.Cluster))
	flags.Func("shared", "give each block `BYTES` of dynamic shared memory", func(text string) (err error) {
		if r.Shared, err = strconv.ParseInt(text, 10, 64); err != nil || r.Shared < 0 {
			return errors.New("give a number of bytes, such as 49152")
		}
		r.StatesShared = true
		return nil
	})
	// An argument is read when it is bound, so that a mistake in it can name the parameter.
	flags.Func("arg", "pass `VALUE` for the next parameter", func(text string) error {
		r.Arguments = append(r.Arguments, Argument(text))
		return nil
	})
	return flags
}

// ParseExtent reads X[,Y[,Z]].
func ParseExtent(text string) (sem.Extent, error) {
	e, lengths := sem.Extent{1, 1, 1}, strings.Split(strings.ReplaceAll(text, "x", ","), ",")
	for i, length := range lengths {
		n, err := strconv.ParseInt(strings.TrimSpace(length), 10, 64)
		if i >= len(e) || n < 1 || err != nil && n != math.MaxInt64 {
			return sem.Extent{}, errors.New("give one to three lengths of at least 1, such as 16,16")
		}
		e[i] = n
	}
	return e, nil
}

// FormatExtent writes an extent as a flag takes it, without trailing ones.
func FormatExtent(e sem.Extent) string {
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%d,%d,%d", e[0], e[1], e[2]), ",1"), ",1")
}

// String returns the flags that state r, quoted for a shell or a comment.
func (r Request) String() string {
	var words []string
	for i, e := range []sem.Extent{r.Grid, r.Block, r.Cluster} {
		if e != absent {
			words = append(words, []string{"--grid", "--block", "--cluster"}[i], FormatExtent(e))
		}
	}
	if r.StatesShared {
		words = append(words, "--shared", fmt.Sprint(r.Shared))
	}
	for _, argument := range r.Arguments {
		words = append(words, "--arg", Quote(string(argument)))
	}
	return strings.Join(words, " ")
}

var absent sem.Extent

// A Mistake is what is wrong with one flag of a request.
type Mistake struct {
	Flag     string // such as "block"
	Argument int    // for "arg", which one
	error
}

func blame(flag, format string, args ...any) error {
	return &Mistake{Flag: flag, error: fmt.Errorf(format, args...)}
}
