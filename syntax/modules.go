package syntax

import "regexp"

// Modules returns the modules of f, of which there is at least one. That is f
// itself, unless the text is the output of cuobjdump -ptx, which puts a banner
// before each module. No statement covers a banner.
//
// A module keeps the offsets and line numbers that it has in f, so its text
// need not start at 0: see [File.Span].
func (f *File) Modules() []*File {
	var modules []*File
	first := 0
	add := func(past int) {
		if first < past && len(f.chunks[first].statements) > 0 {
			modules = append(modules, &File{f.chunks[first:past], f.starts[first : past+1], f.lines[first : past+1], nil, f.chunkSize})
		}
		first = past + 1
	}
	for _, banner := range f.banners {
		add(banner)
	}
	if first > 0 {
		add(len(f.chunks))
	}
	if modules == nil {
		return []*File{f}
	}
	return modules
}

// banner matches the name of a library's member, or a heading with the lines of properties below it.
var banner = regexp.MustCompile(`^(member [^;\n]+:[^;\n]+:\r?\n|Fatbin \w+ code:\r?\n=+\r?\n([a-zA-Z][^;\n]*(\n|$))*)`)

// bannerLength returns the length of the banner that starts at the token, or 0.
// No banner reads as a statement, so the parser asks only after a failure.
func (s *scanner) bannerLength() int {
	if word := s.text(); word != "Fatbin" && word != "member" || s.start > 0 && s.src[s.start-1] != '\n' {
		return 0
	}
	return len(banner.FindString(s.src[s.start:]))
}

// appendSplit makes each banner in c a chunk of its own, so that a module is a run of whole chunks.
func appendSplit(chunks []*chunk, c *chunk) []*chunk {
	if c.banners == nil {
		return append(chunks, c)
	}
	at := 0
	for _, span := range c.banners {
		if at < span.Start {
			chunks = append(chunks, parseChunk(c.text[at:span.Start]))
		}
		text := c.text[span.Start:span.End]
		chunks, at = append(chunks, &chunk{text: text, lineBreaks: countLineBreaks(text), isBanner: true}), span.End
	}
	if at < len(c.text) {
		chunks = append(chunks, parseChunk(c.text[at:]))
	}
	return chunks
}
