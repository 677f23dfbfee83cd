package manifest

import "unicode/utf8"

// cursor walks forward through a text, counting lines and columns from 1 as the YAML parser does.
type cursor struct {
	text         []byte
	offset       int
	line, column int
}

func newCursor(text []byte) cursor { return cursor{text: text, line: 1, column: 1} }

func (c *cursor) step() {
	switch b := c.text[c.offset]; {
	case b == '\n':
		c.line, c.column = c.line+1, 1
	case utf8.RuneStart(b):
		c.column++
	}
	c.offset++
}

// seek moves to a place and returns the text from there on, or nil if it is behind or not there.
func (c *cursor) seek(line, column int) []byte {
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		c.step()
	}
	if c.line != line || c.column != column {
		return nil
	}
	return c.text[c.offset:]
}
