package syntax

// ParseInChunks lets tests put chunk boundaries everywhere, or nowhere.
func ParseInChunks(text string, size int) *File { return parse(text, size) }
