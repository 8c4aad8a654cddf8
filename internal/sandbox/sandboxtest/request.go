package sandboxtest

import (
	"net/http"
	"strconv"
	"strings"
)

// Request is an API request that passed through a Proxy.
type Request struct {
	Method      string
	Namespace   string
	Resource    string // The plural, such as "replicasets".
	Name        string // Empty for a creation.
	Subresource string
}

// ParseRequest reads /api/v1/... and /apis/<group>/<version>/... paths. Any other has no Resource.
func ParseRequest(r *http.Request) Request {
	request := Request{Method: r.Method}
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		parts = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		parts = parts[3:]
	default:
		return request
	}
	// A namespace's own subresources look like resources inside it.
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		request.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	request.Resource, request.Name, request.Subresource = parts[0], parts[1], parts[2]
	return request
}

func isWatch(r *http.Request) bool {
	watch, _ := strconv.ParseBool(r.URL.Query().Get("watch"))
	return watch
}

func isWrite(r *http.Request) bool {
	switch r.Method {
	case http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return true
	}
	return false
}
