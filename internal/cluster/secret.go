// Package cluster reads Argo CD's cluster Secrets: which clusters there are, which shard has each, and
// how to connect. Nothing that it returns as text, errors included, holds a credential.
//
// All of it is pure, except that connecting may run a credential command.
package cluster

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Selector picks the Secrets that describe clusters.
const Selector = "argocd.argoproj.io/secret-type=cluster"

const (
	noPin = -1
	// maxName keeps a name fit for a metric's label and for a Lease's annotation.
	maxName = 253
)

// Cluster is what one Secret says.
type Cluster struct {
	// Secret and UID are the Secret's own.
	Secret string
	UID    types.UID
	// Name is for people. No two clusters of one List have the same.
	Name string
	// Server is the API server's URL in one spelling.
	Server string
	// Namespaces are sorted. None means the whole cluster.
	Namespaces []string
	// Local means that this is the controller's own cluster, which is managed without a Secret.
	Local bool
	// Err says why the Secret cannot be used.
	Err error

	pin    int
	badPin bool
	// A pointer, so that printing a Cluster shows an address.
	config *config
}

// Equal reports whether a connection made for one would serve for the other.
func (c Cluster) Equal(other Cluster) bool { return reflect.DeepEqual(c, other) }

func read(secret *corev1.Secret) Cluster {
	c := Cluster{Secret: secret.Name, UID: secret.UID, Name: secret.Name, pin: noPin}
	if name := strings.TrimSpace(string(secret.Data["name"])); isPlain(name) {
		c.Name = name
	}
	if text := strings.TrimSpace(string(secret.Data["shard"])); text != "" {
		if pin, err := strconv.Atoi(text); err == nil && pin >= 0 {
			c.pin = pin
		} else {
			c.badPin = true
		}
	}
	if c.Server, c.Err = normalize(string(secret.Data["server"])); c.Err != nil {
		return c
	}
	if c.Namespaces, c.Err = readNamespaces(string(secret.Data["namespaces"])); c.Err != nil {
		return c
	}
	c.config, c.Err = readConfig(secret.Data["config"])
	return c
}

// isPlain refuses an @ because Argo CD often names a cluster after its URL, password and all.
func isPlain(name string) bool {
	return name != "" && len(name) <= maxName && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) &&
		(!strings.Contains(name, "://") || !strings.ContainsAny(name, "@?"))
}

// normalize never quotes its input, nor passes on url.Parse's error, which does.
func normalize(server string) (string, error) {
	if server = strings.TrimSpace(server); server == "" {
		return "", errors.New(`the key "server" is missing`)
	}
	u, err := url.Parse(server)
	switch {
	case err != nil || (u.Scheme != "https" && u.Scheme != "http") || strings.Trim(u.Hostname(), ".") == "":
		return "", errors.New(`"server" is not an https:// or http:// URL`)
	// A slash in a password moves the @ into the path.
	case strings.ContainsAny(server, "@?#"):
		return "", errors.New(`"server" has a user, a query or a fragment: credentials belong in "config"`)
	}
	host, port := strings.TrimRight(strings.ToLower(u.Hostname()), "."), u.Port()
	standard := map[string]string{"https": "443", "http": "80"}[u.Scheme]
	if port == "" {
		port = standard
	}
	plain := url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(net.JoinHostPort(host, port), ":"+standard)}
	return plain.String() + strings.TrimRight(u.EscapedPath(), "/"), nil
}

func readNamespaces(list string) ([]string, error) {
	var namespaces []string
	for i, item := range strings.Split(list, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		if len(validation.IsDNS1123Label(item)) > 0 {
			return nil, fmt.Errorf(`item %d of "namespaces" is not the name of a namespace`, i+1)
		}
		namespaces = append(namespaces, item)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces), nil
}
