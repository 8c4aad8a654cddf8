package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// WithJSON returns the call as a POST of body.
func (c Call) WithJSON(body any) (Call, error) {
	c.Method, c.Header = http.MethodPost, c.Header.Clone()
	if c.Header == nil {
		c.Header = http.Header{}
	}
	c.Header.Set("Content-Type", "application/json")
	var err error
	c.Body, err = json.Marshal(body)
	return c, err
}

// PostJSON sends body as JSON, and decodes the reply into the value that into points at.
func (r *Request) PostJSON(ctx context.Context, call Call, body, into any) error {
	call, err := call.WithJSON(body)
	if err != nil {
		return err
	}
	return r.FetchJSON(ctx, call, into)
}

// GraphQL runs a query and decodes its data. A server reports errors with status 200, and may send a
// part of the data beside them, which is not used.
func (r *Request) GraphQL(ctx context.Context, call Call, query string, variables map[string]any, into any) error {
	request := struct {
		Query     string         `json:"query"`
		Variables map[string]any `json:"variables,omitempty"`
	}{query, variables}
	var reply struct {
		Data   *json.RawMessage
		Errors []struct{ Message string }
	}
	if err := r.PostJSON(ctx, call, request, &reply); err != nil {
		return err
	}
	if len(reply.Errors) > 0 {
		messages := make([]string, len(reply.Errors))
		for i, e := range reply.Errors {
			messages[i] = e.Message
		}
		return fmt.Errorf("the query failed: %s", strings.Join(messages, "; "))
	}
	if reply.Data == nil {
		return errors.New("the reply has neither data nor errors")
	}
	if err := json.Unmarshal(*reply.Data, into); err != nil {
		return fmt.Errorf("reading the reply's data: %w", err)
	}
	return nil
}
