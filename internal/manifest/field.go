package manifest

import "errors"

// ErrorAt returns an *Error about a field of the object, written as in
// "spec.containers[0].image". A field that is absent gets the object's line.
func (d Document) ErrorAt(field, message string) error {
	at := d.source
	at.line = d.Line
	line := at.find(pathNamed(field, nil, d.Object.Object)...).line
	return &Error{File: d.File, Line: line, Object: d.String(), Field: field, Err: errors.New(message)}
}
