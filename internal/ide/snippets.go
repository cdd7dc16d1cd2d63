package ide

import (
	"regexp"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The module header names a target that the last few CUDA releases all know.
var (
	headerSnippet = snippet("module", "A module header", ".version ${1:8.0}\n.target ${2:sm_80}\n.address_size 64\n$0")
	kernelSnippet = snippet("kernel", "A kernel", ".visible .entry ${1:name}(\n\t.param .u64 ${2:data}\n)\n{\n\t$0\n\tret;\n}")
	funcSnippet   = snippet("function", "A device function",
		".func (.param .b32 ${1:result}) ${2:name}(\n\t.param .b32 ${3:argument}\n)\n{\n\t$0\n\tret;\n}")
)

var bodySnippets = []Item{
	snippet("threadindex", "The thread's index in the grid, along x", `.reg .b32 ${1:index}, ${2:block}, ${3:width};
mov.u32 $1, %tid.x;
mov.u32 $2, %ctaid.x;
mov.u32 $3, %ntid.x;
mad.lo.u32 $1, $2, $3, $1;`),
	snippet("pointerparam", "Load a kernel's pointer parameter as a global address", `.reg .b64 ${1:address};
ld.param.u64 $1, [${2:data}];
cvta.to.global.u64 $1, $1;`),
	snippet("loop", "A loop that counts up from zero and runs at least once", `.reg .b32 ${1:i};
.reg .pred ${2:more};
mov.u32 $1, 0;
${3:LOOP}:
$0
add.u32 $1, $1, 1;
setp.lt.u32 $2, $1, ${4:16};
@$2 bra $3;`),
	snippet("mbarrierwait", "Spin until a phase of an mbarrier completes (sm_90)", `.reg .pred ${1:ready};
${2:WAIT}:
mbarrier.try_wait.parity.shared::cta.b64 $1, [${3:barrier}], ${4:0};
@!$1 bra $2;`),
}

var placeholder = regexp.MustCompile(`\$\{(\d):([^}]*)\}`)

// snippet fills in every placeholder for the editors that know none.
func snippet(label, detail, body string) Item {
	defaults := []string{"$0", ""}
	for _, match := range placeholder.FindAllStringSubmatch(body, -1) {
		defaults = append(defaults, match[0], match[2], "$"+match[1], match[2])
	}
	return Item{Label: label, Kind: SnippetItem, Detail: detail, Insert: strings.NewReplacer(defaults...).Replace(body), Snippet: body}
}

// snippets are whole lines, so they are offered only on a line that holds nothing but the word,
// and not where that word may as well be the next operand of an unfinished statement.
func (c *completer) snippets(items ...Item) {
	line, _ := c.file().Position(c.offset)
	previous := c.file().StatementAt(c.word.Start)
	if !previous.Exists() || previous.Span().Start == c.word.Start {
		previous = c.file().StatementBefore(c.word.Start)
	}
	unfinished := previous.Kind() == syntax.Instruction && (previous.Span().End > c.word.Start || isOpenEnded(previous))
	if !unfinished && strings.TrimSpace(c.file().Line(line)) == c.typed {
		c.add(items...)
	}
}
