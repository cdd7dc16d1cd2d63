package inline

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// silenceSplitInstructions finds the instructions that are spread over several sites,
// which the compiler pastes one after the other. No part can be judged alone.
func silenceSplitInstructions(sites []*site) {
	for len(sites) > 0 {
		count := countParts(sites)
		for i := range count {
			sites[i].isSilent = true
		}
		sites = sites[max(count, 1):]
	}
}

// countParts returns how many sites it takes to finish what the first leaves cut off, or 0.
func countParts(sites []*site) int {
	const mostParts = 300 // one for each register of the largest wgmma
	first := sites[0]
	if !first.isBroken || !isCutOff(first.text) {
		return 0
	}
	parts, lastWords := []string{first.text}, first.text
	for _, next := range sites[1:min(len(sites), mostParts)] {
		if next.Function != first.Function || startsInstruction(next.text) && !endsInGuard(lastWords) {
			break
		}
		parts = append(parts, next.text)
		// This runs at each keystroke, and host assembly has long runs with no semicolon.
		terminated := strings.Contains(next.text, ";")
		if (terminated || len(parts) == 2) && !hasSyntaxErrors(syntax.Parse(strings.Join(parts, "\n"))) {
			return len(parts)
		}
		if terminated && !isCutOff(next.text) {
			break
		}
		if strings.TrimSpace(next.text) != "" {
			lastWords = next.text
		}
	}
	return 0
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
	return len(words) > 0 && strings.HasPrefix(strings.TrimLeft(words[len(words)-1], "{"), "@")
}

func startsInstruction(text string) bool {
	for token := range syntax.Tokens(text) {
		stem, _, _ := strings.Cut(token.Text, ".")
		return vocabularies()[stem] != nil
	}
	return false
}
