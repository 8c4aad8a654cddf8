package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	kjson "sigs.k8s.io/json"
)

// parseJSON reads one JSON value or several in a row, as jq prints them.
func parseJSON(file string, text []byte) ([]value, error) {
	var values []value
	decoder := json.NewDecoder(bytes.NewReader(text))
	offset, counted := 0, 0 // There are offset lines in text[:counted].
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, jsonError(file, text, int(decoder.InputOffset()), err)
		}
		start := int(decoder.InputOffset()) - len(raw)
		offset, counted = offset+countLines(text[counted:start]), start

		v := value{source: source{file: file, offset: offset, line: offset + 1}}
		if err := kjson.UnmarshalCaseSensitivePreserveInts(raw, &v.data); err != nil {
			return nil, v.error(err)
		}
		if depthOf(v.data) > MaxDepth {
			return nil, v.error(errTooDeep)
		}
		// Nearly all JSON is also YAML. For the rest, errors name the object's first line.
		if root, err := parseTree(raw); err == nil {
			v.node = root
		}
		values = append(values, v)
	}
}

// jsonError locates the fault in the value that begins at start. A Decoder's own
// offsets leave out some of what lies between values, so the value is read again alone.
func jsonError(file string, text []byte, start int, err error) error {
	end := len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage))); ok {
		end, err = start+int(syntax.Offset), syntax
	}
	line := 1 + countLines(bytes.TrimSuffix(text[:end], []byte("\n")))
	return &Error{File: file, Line: line, Err: fmt.Errorf("invalid JSON: %w", err)}
}
