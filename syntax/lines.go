package syntax

import "strings"

// NumLines returns the number of lines. As in editors, a line ends with LF,
// CRLF or a lone CR, and a last, perhaps empty, line follows the last of them.
func (f *File) NumLines() int { return int(f.lines[len(f.chunks)]) + 1 }

// Position returns the line of offset and its column in bytes, both from 0.
// The offset is clamped to the file.
func (f *File) Position(offset int) (line, column int) {
	offset = min(max(int(f.starts[0]), offset), f.Len())
	i := f.ChunkAt(offset)
	text, length := f.chunks[i].text, offset-int(f.starts[i])
	before := text[:length]
	if strings.HasPrefix(text[length:], "\n") {
		before = strings.TrimSuffix(before, "\r")
	}
	lineStart := strings.LastIndexByte(before, '\n') + 1
	lineStart += strings.LastIndexByte(before[lineStart:], '\r') + 1
	return int(f.lines[i]) + countLineBreaks(before), length - lineStart
}

// LineStart returns the offset of a line, or the length of the file past the last line.
func (f *File) LineStart(line int) int {
	i := lastAtOrBefore(f.lines[:len(f.chunks)], line)
	text, at := f.chunks[i].text, 0
	for n := int(f.lines[i]); n < line && at < len(text); n++ {
		at += lineLength(text[at:])
		if strings.HasPrefix(text[at:], "\r\n") {
			at++
		}
		at = min(at+1, len(text))
	}
	return int(f.starts[i]) + at
}

// Line returns the text of a line without its line break.
func (f *File) Line(line int) string {
	start := f.LineStart(line)
	i := f.ChunkAt(start)
	rest := f.chunks[i].text[start-int(f.starts[i]):]
	return rest[:lineLength(rest)]
}

func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	line, _, _ = strings.Cut(line, "\r")
	return len(line)
}

func countLineBreaks(text string) int {
	count := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		count += returns - strings.Count(text, "\r\n")
	}
	return count
}
