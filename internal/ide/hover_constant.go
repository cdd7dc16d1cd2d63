package ide

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// hoverConstant explains the constant, or the bytes of a string, that a path leads into.
func (d Document) hoverConstant(path []syntax.Node) Hover {
	statement := path[0]
	if i := slices.IndexFunc(path, func(n syntax.Node) bool { return n.Kind() == syntax.Initializer }); i > 0 {
		if symbol, ok := d.Index.DeclaredAt(path[i-1].Span().Start); ok {
			if text := d.describeString(symbol); text.Plain != "" {
				return Hover{Span: path[i].Span(), Text: text}
			}
		}
	}
	if statement.Keyword() == ".b8" {
		if text := quoteBytes(bytesOf(sem.Directive{Node: statement}.Arguments())); text.Plain != "" {
			return Hover{Span: statement.Span(), Text: text}
		}
	}
	i := slices.IndexFunc(path, syntax.Node.IsConstant)
	if i < 0 {
		return Hover{}
	}
	value, err := path[i].Constant()
	if err != nil {
		return Hover{}
	}
	text := describeConstant(path[i].Text(), value)
	if statement.Kind() == syntax.Instruction {
		instruction := d.reader().Instruction(statement)
		if encodedOperand(instruction).Span() == path[i].Span() {
			text = Paragraphs(decode(instruction), text)
		}
	}
	return Hover{Span: path[i].Span(), Text: text}
}

func describeConstant(written string, value syntax.Constant) Text {
	switch {
	case written == "WARP_SZ":
		return sentence("%v: the number of threads in a warp, which is %v.", code(written), value.Int)
	case value.IsFloat && value.Single:
		return sentence("%v, a single-precision float.", code(floatValue(value)))
	case value.IsFloat && isHexFloat(written):
		return sentence("%v, a double-precision float.", code(floatValue(value)))
	case value.IsFloat:
		return sentence("%v is %v, or %v in single precision.", code(floatValue(value)),
			code(fmt.Sprintf("0d%016X", math.Float64bits(value.Float))), code(fmt.Sprintf("0f%08X", math.Float32bits(float32(value.Float)))))
	case len(written) == 1:
		return Text{}
	}
	decimal, bits := strconv.FormatInt(value.Int, 10), uint64(value.Int)
	if value.Unsigned {
		decimal = strconv.FormatUint(bits, 10)
	} else if math.MinInt32 <= value.Int && value.Int < 0 {
		return sentence("%v = %v in 32 bits", code(decimal), code(fmt.Sprintf("0x%X", uint32(bits))))
	}
	return sentence("%v = %v", code(decimal), code(fmt.Sprintf("0x%X", bits)))
}

func isHexFloat(literal string) bool {
	return len(literal) > 2 && literal[0] == '0' && strings.ContainsRune("fFdD", rune(literal[1]))
}

// floatValue gives the shortest decimal that reads back as the same float.
func floatValue(value syntax.Constant) string {
	size := math.Abs(value.Float)
	width, notation := 64, byte('f')
	if value.Single {
		width = 32
	}
	if size != 0 && (size < 1e-4 || size >= 1e10) {
		notation = 'e'
	}
	text := strconv.FormatFloat(value.Float, notation, -1, width)
	if !strings.ContainsAny(text, ".eIN") {
		text += ".0"
	}
	return text
}

// maxString bounds how many bytes of an array are read as a string.
const maxString = 4 << 10

// describeString shows the bytes of an array, or those after a label of a section, if they are text.
func (d Document) describeString(symbol index.Symbol) Text {
	if symbol.Scope().Kind() == index.SectionScope {
		text := lineinfo.Of(d.Index).DebugString(symbol.Declaration().Span().End, 0)
		return Paragraphs(quoteBytes([]byte(text)), describeMangled(text))
	}
	if t := symbol.Type(); t != ".b8" && t != ".u8" && t != ".s8" {
		return Text{}
	}
	return quoteBytes(bytesOf(symbol.Declarator().Child(syntax.Initializer).Child(syntax.Vector).Children()))
}

// bytesOf evaluates values. It returns nil if one is no byte.
func bytesOf(values iter.Seq[syntax.Node]) (bytes []byte) {
	for n := range values {
		if len(bytes) >= maxString {
			break
		}
		value, err := n.Constant()
		if err != nil || value.IsFloat || value.Int < math.MinInt8 || value.Int > math.MaxUint8 {
			return nil
		}
		bytes = append(bytes, byte(value.Int))
	}
	return bytes
}

// quoteBytes gives a C string, or nothing if the bytes do not read as one.
func quoteBytes(bytes []byte) Text {
	text := strings.TrimRight(string(bytes), "\x00")
	isBinary := func(r rune) bool { return !unicode.IsGraphic(r) && !strings.ContainsRune("\n\r\t\x1b", r) }
	if len(bytes) < 2 || !utf8.ValidString(text) || strings.ContainsFunc(text, isBinary) || !strings.ContainsFunc(text, unicode.IsGraphic) {
		return Text{}
	}
	return codeBlock("c", strconv.Quote(phrase.Clip(text, 4*maxQuoted, "…")))
}
