package index_test

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const module = `
.global .u32 total;
.entry count(.param .u32 step)
{
	.reg .b32 %r<4>;
	ld.param.u32 %r1, [step];
	red.global.add.u32 [total], %r1;
}`

func ExampleIndex_Resolve() {
	x := index.Build(syntax.Parse(module))
	if symbol, ok := x.Resolve("%r1", strings.Index(module, "%r1")); ok {
		members, _ := symbol.Range()
		fmt.Println(symbol.Declaration().Text(), "declares", members, "of type", symbol.Type())
	}
	// Output: .reg .b32 %r<4>; declares 4 of type .b32
}

func ExampleIndex_Functions() {
	for body := range index.Build(syntax.Parse(module)).Functions() {
		function, _ := body.Function()
		fmt.Println(function.Kind(), function.Name())
		for symbol := range body.Symbols() {
			fmt.Println("-", symbol.Kind(), symbol.Name(), symbol.Space())
		}
	}
	// Output:
	// kernel count
	// - parameter step .param
	// - variable %r .reg
}
