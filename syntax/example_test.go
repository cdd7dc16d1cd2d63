package syntax_test

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func ExampleParse() {
	file := syntax.Parse("@p ld.global.u32 %r1, [%rd1+4];\nmov.u32 %r2, 1\nret;")
	for statement := range file.Statements() {
		if err := statement.Err(); err != nil {
			line, column := file.Position(err.Span.Start)
			fmt.Printf("%d:%d: %s\n", line+1, column+1, err.Message)
			continue
		}
		opcode := statement.Child(syntax.Opcode)
		fmt.Print(opcode.Text())
		for operand := opcode.Next(); operand.Exists(); operand = operand.Next() {
			fmt.Print(" ", operand.Kind())
		}
		fmt.Println()
	}
	// Output:
	// ld.global.u32 Name Address
	// 2:14: missing ";" at the end of the statement
	// ret
}

func ExampleFile_Edit() {
	before := syntax.Parse("mov.u32 %r1, 1;")
	after := before.Edit(13, 14, "1 << 4")
	operand := after.Path(13)[1]
	value, _ := operand.Constant()
	fmt.Println(before.Text(), "became", after.Text(), "which moves", value.Int)
	// Output: mov.u32 %r1, 1; became mov.u32 %r1, 1 << 4; which moves 16
}
