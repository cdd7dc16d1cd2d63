// Package isa knows the PTX instruction set: its versions, targets, types and instructions.
// It never sees a file or a symbol; it answers what an opcode may be spelled as and
// which operands it then takes.
//
// The instructions are text, in table/*.isa, whose notation docs/instruction-table.md describes.
// An op is parsed when first used, so a mistake in the table is a panic, which a test meets first.
// Everything returned is shared and must not be changed. All functions are safe for concurrent use.
package isa

import (
	"embed"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed table/*.isa
var tableFiles embed.FS

// commonFile holds the definitions that every other file can use.
const commonFile = "common.isa"

// A block is a line at the margin with the indented lines below it.
type block struct {
	file *tableFile
	line int // of the first line of body
	body string
}

// A tableFile is what one file defines besides its ops.
type tableFile struct {
	name string
	definitions
	macros map[string]block
}

type table struct {
	common *tableFile
	ops    map[string]func() *Op
	names  []string // in the order of the files
	blocks map[string]block
}

var theTable = sync.OnceValue(func() *table {
	t := &table{ops: make(map[string]func() *Op, 256), blocks: make(map[string]block, 256)}
	entries, err := tableFiles.ReadDir("table")
	if err != nil {
		panic(err)
	}
	for _, entry := range entries {
		text, err := tableFiles.ReadFile("table/" + entry.Name())
		if err != nil {
			panic(err)
		}
		t.addFile(entry.Name(), string(text))
	}
	return t
})

// LookupOp returns the op with exactly this name, such as "mul.lo", or nil.
func LookupOp(name string) *Op {
	if parse := theTable().ops[name]; parse != nil {
		return parse()
	}
	return nil
}

// OpNames returns the name of every op, sorted.
func OpNames() []string { return opNames() }

var opNames = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(theTable().ops)) })

// addFile finds the blocks of a file, and leaves their bodies for later.
func (t *table) addFile(name, text string) {
	file := &tableFile{name: name, macros: map[string]block{}}
	if name == commonFile {
		t.common = file
	}
	for head, b := range blocks(file, text) {
		keyword, rest := cutWord(head)
		switch {
		case keyword == "op" && t.ops[rest] == nil:
			t.ops[rest] = sync.OnceValue(func() *Op { return parseOp(rest, b, t.common) })
			t.names, t.blocks[rest] = append(t.names, rest), b
		case keyword == "rows":
			file.macros[rest] = b
		case !file.define(keyword, rest+" "+b.body):
			panic(fmt.Sprintf("%s:%d: unknown or repeated definition %q", name, b.line-1, head))
		}
	}
}

func blocks(file *tableFile, text string) iter.Seq2[string, block] {
	return func(yield func(string, block) bool) {
		var head string
		var offset, number, bodyStart, bodyLine int
		for line := range strings.Lines(text) {
			number++
			if line[0] > ' ' {
				if head != "" && !yield(head, block{file, bodyLine, text[bodyStart:offset]}) {
					return
				}
				head, bodyStart, bodyLine = strings.TrimSpace(line), offset+len(line), number+1
				if line[0] == '#' {
					head = ""
				}
			}
			offset += len(line)
		}
		if head != "" {
			yield(head, block{file, bodyLine, text[bodyStart:]})
		}
	}
}

// definitions are the lines that may stand in an op, in a file, or in the common file.
// The nearest one wins.
type definitions struct {
	sets      map[string]string
	modifiers map[string]string // meaning by word
	arguments map[string]string // meaning by operand name
	ordered   []string          // lists of words that keep their order
	repeat    []string          // words that may be written twice
	once      []string          // exceptions to an outer repeat
	ignore    []string          // words that mean nothing to an op without a row for them
}

// define records a definition, and reports whether the keyword starts one.
func (d *definitions) define(keyword, text string) bool {
	switch keyword {
	case "set":
		put(&d.sets, text)
	case "mod":
		put(&d.modifiers, text)
	case "arg":
		put(&d.arguments, text)
	case "ordered":
		d.ordered = append(d.ordered, text)
	case "repeat":
		d.repeat = append(d.repeat, strings.Fields(text)...)
	case "once":
		d.once = append(d.once, strings.Fields(text)...)
	case "ignore":
		d.ignore = append(d.ignore, strings.Fields(text)...)
	default:
		return false
	}
	return true
}

// put reads "name,name value".
func put(m *map[string]string, text string) {
	if *m == nil {
		*m = map[string]string{}
	}
	names, value := cutWord(text)
	for name := range strings.SplitSeq(names, ",") {
		(*m)[name] = value
	}
}

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	return word, strings.TrimSpace(rest)
}

// oneLine turns each run of white space into one space.
func oneLine(text string) string {
	if text = strings.TrimSpace(text); !strings.Contains(text, "  ") && !strings.ContainsAny(text, "\t\r\n") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}
