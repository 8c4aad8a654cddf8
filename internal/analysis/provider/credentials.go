package provider

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const maxRedirects = 10

// credentialName matches the headers and query parameters that usually hold a credential.
var credentialName = regexp.MustCompile(`(?i)authorization|(key|token|secret|password|cookie|signature|auth)$`)

func (m *Mask) addCredentials(request *http.Request) {
	if user := request.URL.User; user != nil {
		if password, ok := user.Password(); ok {
			m.Add(password)
		} else {
			m.Add(user.Username())
		}
	}
	if _, password, ok := request.BasicAuth(); ok {
		m.Add(password)
	}
	for _, fields := range []map[string][]string{request.Header, request.URL.Query()} {
		for name, values := range fields {
			if !credentialName.MatchString(name) {
				continue
			}
			for _, value := range values {
				_, afterScheme, _ := strings.Cut(value, " ")
				m.Add(value, afterScheme)
			}
		}
	}
}

// checkRedirect lets a request go on to another server only if it carries nothing that could be a credential.
// Going on without the credentials would be worse than failing: a login page answers 200.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	next.Header.Del("Referer") // It holds the query.
	if first := via[0]; !sameServer(first.URL, next.URL) && !bare(first) {
		return fmt.Errorf("redirected to %s://%s, which is not given this request's headers, body or credentials; use the final address",
			next.URL.Scheme, next.URL.Host)
	}
	return nil
}

func sameServer(from, to *url.URL) bool {
	upgrade := to.Scheme == "https" && to.Port() == ""
	return strings.EqualFold(from.Host, to.Host) && (from.Scheme == to.Scheme || upgrade)
}

func bare(request *http.Request) bool {
	for name := range request.Header {
		if name != "User-Agent" && name != "Accept" && name != "Content-Type" {
			return false
		}
	}
	for name := range request.URL.Query() {
		if credentialName.MatchString(name) {
			return false
		}
	}
	return request.ContentLength == 0 && request.URL.User == nil
}
