package inline

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// silenceSplitInstructions finds the instructions that are spread over several asm statements,
// which nvcc pastes one after the other. No part can be judged alone.
func silenceSplitInstructions(statements []statement) {
	const mostParts = 300 // one for each register of the largest wgmma
	for first := 0; first < len(statements); first++ {
		if !statements[first].isBroken {
			continue
		}
		joined := statements[first].text
		for last := first + 1; last < min(len(statements), first+mostParts) && isCutOff(joined); last++ {
			next := statements[last]
			if next.Function != statements[first].Function || startsInstruction(next.text) && !endsInGuard(joined) {
				break
			}
			if joined += "\n" + next.text; !hasSyntaxErrors(syntax.Parse(joined)) {
				for i := first; i <= last; i++ {
					statements[i].isSilent = true
				}
				first = last
				break
			}
		}
	}
}

func hasSyntaxErrors(file *syntax.File) bool {
	for s := range file.Statements() {
		if s.Broken() {
			return true
		}
	}
	return false
}

// unfinished returns what follows the last semicolon.
func unfinished(text string) string { return text[strings.LastIndexByte(text, ';')+1:] }

func isCutOff(text string) bool { return strings.Trim(unfinished(text), "} \t\r\n") != "" }

func endsInGuard(text string) bool {
	words := strings.Fields(unfinished(text))
	return strings.HasPrefix(strings.TrimLeft(words[len(words)-1], "{"), "@")
}

func startsInstruction(text string) bool {
	for token := range syntax.Tokens(text) {
		stem, _, _ := strings.Cut(token.Text, ".")
		return opcodeStems()[stem]
	}
	return false
}
