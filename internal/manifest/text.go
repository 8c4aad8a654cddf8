package manifest

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const byteOrderMark = "\uFEFF"

// decodeText returns data as UTF-8 with LF line ends and no byte order marks.
func decodeText(file string, data []byte) ([]byte, error) {
	if order, ok := utf16Order(data); ok {
		if len(data)%2 != 0 {
			return nil, &Error{File: file, Err: errors.New("UTF-16 text ends in the middle of a character; save the file as UTF-8")}
		}
		var err error
		if data, err = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data); err != nil {
			return nil, &Error{File: file, Err: err}
		}
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	// Joining files with cat leaves their marks at the start of later lines.
	data = bytes.ReplaceAll(data, []byte("\n"+byteOrderMark), []byte("\n"))

	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &Error{File: file, Line: number, Err: errors.New("not UTF-8 or UTF-16 text; save the file as UTF-8")}
		}
	}
	return data, nil
}

// utf16Order recognises UTF-16, which Windows PowerShell's ">" writes, by its
// byte order mark or by the zero half of an ASCII first character.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case len(data) < 2:
		return unicode.BigEndian, false
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	default:
		return unicode.BigEndian, data[0] == 0xFE && data[1] == 0xFF || data[0] == 0 && data[1] != 0
	}
}

func countLines(text []byte) int {
	return bytes.Count(text, []byte("\n"))
}
