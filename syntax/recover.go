package syntax

// Statements are parsed strictly, so correct code never meets a heuristic.
// Only after a failure does the parser look for the place where the next
// statement begins. That search never crosses a semicolon that ends a line, which is what lets
// chunks be parsed apart.

// recoveringStatement reads one statement and leaves the scanner at the next.
func (p *parser) recoveringStatement() {
	start, first := p.scanner, len(p.nodes)
	p.attempt(start)
	if p.failed {
		if length := start.bannerLength(); length > 0 {
			end := start.start + length
			p.nodes, p.banners = p.nodes[:first], append(p.banners, Span{start.start, end})
			p.scanner = scanner{src: start.src, end: end}
			p.next()
			return
		}
		p.recover(start, first)
	}
	if p.fault.reason != noFault {
		p.fault.statement = uint32(first)
		p.faults = append(p.faults, p.fault)
		p.nodes[first].broken = true
	}
}

func (p *parser) attempt(from scanner) {
	p.scanner, p.fault, p.failed, p.depth = from, fault{}, false, 0
	p.statement()
}

func (p *parser) recover(start scanner, first int) {
	original, badToken := p.fault, p.resume.start
	next := p.nextStatement(start, badToken)
	p.fault = original
	if next.start <= badToken {
		// The statement ran on into its neighbour. Read it again without that.
		p.nodes = p.nodes[:first]
		start.src = start.src[:next.previousEnd]
		if p.attempt(start); p.fault.reason == noFault {
			p.fault = original
		}
	}
	p.scanner = next
	statement := &p.nodes[first]
	statement.start, statement.end = uint32(start.start), uint32(next.previousEnd)
	p.fault.atEnd = int(p.fault.after) == next.previousEnd
	if statement.kind == Function {
		_, isTuning := tuningOperands[next.text()]
		statement.hasBody = (next.tok == '{' || isTuning || p.startsBodyStatement()) && next.src[next.previousEnd-1] != ';'
	}
}

// nextStatement returns a scanner at the token after a broken statement: past
// its semicolon, at a brace of a block, or at a line that reads as a statement.
func (p *parser) nextStatement(s scanner, badToken int) scanner {
	from := lastLineStart(s, badToken)
	brackets, braces := 0, 0
	for {
		previous := s.tok
		switch previous {
		case '(', '[':
			brackets++
		case ')', ']':
			brackets = max(0, brackets-1)
		case '{':
			braces++
		case '}':
			braces = max(0, braces-1)
		}
		strayEnd := previous == ';' && s.start == badToken
		if s.next(); s.tok == tEOF || previous == ';' && (!strayEnd || !p.continuesLine(s)) {
			return s
		}
		if s.start < from {
			continue
		}
		switch s.tok {
		case '{':
			if braces == 0 && previous != ',' && previous != '=' && opensBlock(s, previous) {
				return s
			}
		case '}':
			if braces == 0 && s.start >= badToken && closesBlock(s) {
				return s
			}
		case ';':
		default:
			if !s.startsLine {
				continue
			}
			plausible, reached := p.startsStatement(s, brackets+braces > 0)
			if plausible {
				return s
			}
			from = lastLineStart(s, reached) // Keeps the search linear.
		}
	}
}

// continuesLine reports whether the rest of a line is the remainder of a
// statement that a stray semicolon cut short.
func (p *parser) continuesLine(s scanner) bool {
	if s.startsLine {
		return false
	}
	plausible, _ := p.startsStatement(s, true)
	return !plausible || s.tok == ';' || s.tok == tName && s.src[s.start] == '%'
}

// lastLineStart returns the first token of the line that holds the token at
// offset, or offset itself if that is the line of s.
func lastLineStart(s scanner, offset int) int {
	last := offset
	for s.next(); s.start <= offset && s.tok != tEOF; s.next() {
		if s.startsLine {
			last = s.start
		}
	}
	return last
}

// startsStatement tries a statement at s. Unless it must be whole, one that
// lacks only its end counts too, so that neighbouring mistakes stay apart.
func (p *parser) startsStatement(s scanner, mustBeWhole bool) (plausible bool, reached int) {
	kept := len(p.nodes)
	p.attempt(s)
	p.nodes = p.nodes[:kept]
	if !p.failed || s.bannerLength() > 0 {
		return true, p.start
	}
	leftItsLine := p.resume.tok == tEOF || lastLineStart(s, p.resume.start) != p.resume.start || p.resume.startsLine
	return !mustBeWhole && leftItsLine && p.resume.start > s.start, p.resume.start
}

// opensBlock tells the "{" of a block from that of a vector.
func opensBlock(s scanner, previous token) bool {
	startsLine := s.startsLine
	s.next()
	if !startsLine && !s.startsLine && previous != ')' {
		return false
	}
	if s.tok != tName {
		return s.tok == tKeyword || s.tok == '@' || s.tok == '{' || s.tok == '}' || s.tok == tEOF
	}
	s.next()
	return s.tok != ',' && s.tok != '}'
}

// closesBlock tells the "}" of a block from that of a vector without its "{".
func closesBlock(s scanner) bool {
	s.next()
	return s.tok != ';' && s.tok != ',' && s.tok != ']' && s.tok != '|'
}
