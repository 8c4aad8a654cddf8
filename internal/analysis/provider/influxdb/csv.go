package influxdb

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
)

// table is the heading that the following rows of annotated CSV are read by.
type table struct {
	types, defaults, names []string
}

// values returns the _value of every record in a reply of annotated CSV, with nil for a null.
// The reply is streamed, so a query that fails half way ends in an error table after good rows.
func values(body []byte) ([]any, error) {
	reader := csv.NewReader(bytes.NewReader(body))
	reader.FieldsPerRecord = -1
	var list []any
	var t table
	for {
		row, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			if t.failed() || t.types != nil && t.names == nil {
				return nil, errors.New("the reply breaks off after a table's heading")
			}
			return list, nil
		case err != nil:
			return nil, fmt.Errorf("the reply is not annotated CSV: %w", err)
		case row[0] == "#datatype":
			t = table{types: row}
		case row[0] == "#group":
		case t.types == nil:
			return nil, errors.New("the reply is not annotated CSV: it does not begin with #datatype")
		case len(row) != len(t.types):
			return nil, fmt.Errorf("the reply has a row of %d columns in a table of %d", len(row), len(t.types))
		case row[0] == "#default":
			t.defaults = row
		case t.names == nil:
			t.names = row
		case t.failed():
			return nil, fmt.Errorf("the query failed: %s", row[1])
		default:
			value, err := t.value(row)
			if err != nil {
				return nil, fmt.Errorf("reading a record's _value: %w", err)
			}
			list = append(list, value)
		}
	}
}

// failed tells an error table from a table of records, whose first column is "result".
func (t *table) failed() bool {
	return len(t.names) > 1 && t.names[1] == "error"
}

func (t *table) value(row []string) (any, error) {
	column := slices.Index(t.names, "_value")
	if column < 0 {
		return nil, errors.New("there is no such column: rename the one to judge to _value")
	}
	text := row[column]
	if text == "" && t.defaults != nil {
		text = t.defaults[column]
	}
	if text == "" {
		return nil, nil
	}
	switch t.types[column] {
	case "double":
		return strconv.ParseFloat(text, 64)
	case "long":
		return strconv.ParseInt(text, 10, 64)
	case "unsignedLong":
		return strconv.ParseUint(text, 10, 64)
	case "boolean":
		return strconv.ParseBool(text)
	case "string":
		return text, nil
	case "duration":
		return time.ParseDuration(text)
	case "dateTime", "dateTime:RFC3339", "dateTime:RFC3339Nano":
		return time.Parse(time.RFC3339Nano, text)
	case "base64Binary":
		return base64.StdEncoding.DecodeString(text)
	}
	return nil, fmt.Errorf("its type %q is unknown", t.types[column])
}
