package manifest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// cleanText returns data as UTF-8 with LF line ends, however it was saved. It may overwrite data.
func cleanText(data []byte) ([]byte, error) {
	data, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not text; save it as UTF-8")
	}
	// A Latin-1 letter in a comment does no harm. In a value, the decoder refuses its replacement.
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte(string(utf8.RuneError)))
	}
	data = shrink(data, "\r\n")
	data = shrink(data, "\r")
	return shrink(data, "\n"+byteOrderMark), nil // where files were joined with cat
}

// shrink turns each old into a line feed, in place.
func shrink(data []byte, old string) []byte {
	if !bytes.Contains(data, []byte(old)) {
		return data
	}
	out := data[:0]
	for {
		before, after, found := bytes.Cut(data, []byte(old))
		if out = append(out, before...); !found {
			return out
		}
		out, data = append(out, '\n'), after
	}
}

// replace copies data only if it has to.
func replace(data []byte, old, with string) []byte {
	if !bytes.Contains(data, []byte(old)) {
		return data
	}
	return bytes.ReplaceAll(data, []byte(old), []byte(with))
}

// toUTF8 decodes UTF-16, and drops a byte order mark.
func toUTF8(data []byte) ([]byte, error) {
	if order := utf16Order(data); order != nil {
		if len(data)%2 != 0 {
			return nil, errors.New("it is UTF-16 that ends in half a character; save it as UTF-8")
		}
		out := make([]byte, 0, len(data)/2)
		for ; len(data) > 0; data = data[2:] {
			r := rune(order.Uint16(data))
			if utf16.IsSurrogate(r) && len(data) > 2 {
				if pair := utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); pair != utf8.RuneError {
					r, data = pair, data[2:]
				}
			}
			out = utf8.AppendRune(out, r)
		}
		data = out
	}
	return bytes.TrimPrefix(data, []byte(byteOrderMark)), nil
}

// utf16Order tells UTF-16 by its mark, or else by the zero half of its first, ASCII, character.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
