package cluster

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// localServers are the names that every cluster has for itself.
var localServers = []string{
	"https://kubernetes", "https://kubernetes.default", "https://kubernetes.default.svc", "https://kubernetes.default.svc.cluster.local",
}

// List reads the Secrets, oldest first. Of those that name one server, the oldest usable one counts, so a
// new Secret never displaces a working one. home is the URL of the controller's own cluster.
func List(secrets []*corev1.Secret, home string) []Cluster {
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b *corev1.Secret) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	home, _ = normalize(home) // One that is not a URL matches no Secret.

	clusters := make([]Cluster, len(secrets))
	byServer, named := map[string]string{}, map[string]bool{}
	for i, secret := range secrets {
		c := read(secret)
		switch first, taken := byServer[c.Server]; {
		case c.Server != "" && (c.Server == home || slices.Contains(localServers, c.Server)):
			c.Local, c.Err = true, nil
		case c.Err != nil:
		case taken:
			c.Err = fmt.Errorf("the Secret %s already names this server", first)
		default:
			byServer[c.Server] = c.Secret
		}
		for named[c.Name] {
			c.Name += "+" + c.Secret
		}
		named[c.Name], clusters[i] = true, c
	}
	return clusters
}
