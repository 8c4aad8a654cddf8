package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// marker stands for a credential.
const marker = "hunter2"

func secret(name string, pairs ...string) *corev1.Secret {
	s := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{"server": []byte("https://" + name + ".test")}}
	for pair := range slices.Chunk(pairs, 2) {
		s.Data[pair[0]] = []byte(pair[1])
	}
	return s
}

var malformed = []struct{ key, value, want string }{
	{"server", " ", `"server" is missing`},
	{"server", "east.test:6443", "not an https://"},
	{"server", "file:///etc/" + marker, "not an https://"},
	{"server", "https://admin:" + marker + "@east.test", "credentials belong"},
	{"server", "https://admin:123/" + marker + "@east.test", "credentials belong"},
	{"server", "https://admin:" + marker + "%zz@east.test", "not an https://"},
	{"server", "https://east.test?token=" + marker, "credentials belong"},
	{"namespaces", "shop, ../" + marker, "item 2"},
	{"config", `{"bearerToken": ` + marker + `}`, "not JSON: see byte 17"},
	{"config", `{"bearerToken": ["` + marker + `"]}`, "wrong type"},
	{"config", `"` + marker + `"`, "wrong type"},
	{"config", `{"tlsClientConfig": {"keyData": "` + marker + `!"}}`, "not base64"},
	{"config", `{"tlsClientConfig": {"caData": "YQ=="}}`, "PEM certificate"},
	{"config", `{"tlsClientConfig": {"keyData": "YQ=="}}`, "of its key"},
	{"config", `{"tlsClientConfig": {"insecure": true, "caData": "YQ=="}}`, "both insecure and caData"},
	{"config", `{"proxyUrl": "http://admin:` + marker + `%zz@proxy.test"}`, "proxyUrl"},
	{"config", `{"proxyUrl": "unix:///run/` + marker + `"}`, "proxyUrl"},
	{"config", `{"awsAuthConfig": {}}`, "clusterName is missing"},
	{"config", `{"execProviderConfig": {"command": " "}}`, "command is missing"},
	{"config", `{"execProviderConfig": {"command": "login", "apiVersion": "` + marker + `"}}`, "apiVersion must be"},
}

func TestMalformedSecretIsExplainedWithoutItsContent(t *testing.T) {
	for _, test := range malformed {
		c := read(secret("east", test.key, test.value))
		if c.Err == nil || !strings.Contains(c.Err.Error(), test.want) || strings.Contains(fmt.Sprintf("%+v %v", c, c.Err), marker) {
			t.Errorf("%s %s: got %+v, %v; want %q", test.key, test.value, c, c.Err, test.want)
		}
	}
}

func TestServerHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"HTTPS://East.Test.:443//\r\n":    "https://east.test",
		"https://east.test:6443/":         "https://east.test:6443",
		"http://east.test:443":            "http://east.test:443",
		"https://[::1]:443":               "https://[::1]",
		"https://east.test/k8s/clusters/": "https://east.test/k8s/clusters",
	} {
		if got, err := normalize(text); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestNamespacesAreTrimmedAndListedOnce(t *testing.T) {
	if got := read(secret("east", "namespaces", " shop,,billing ,shop\n")).Namespaces; !slices.Equal(got, []string{"billing", "shop"}) {
		t.Errorf("got %q", got)
	}
}

func TestListGivesEachServerAndNameToOneSecret(t *testing.T) {
	secrets := []*corev1.Secret{
		secret("z-broken", "server", "https://east.test", "config", "{"),
		secret("old", "server", "https://east.test", "name", "east"),
		secret("new", "server", "https://EAST.test:443/", "name", "east"),
		secret("in-cluster", "server", "https://kubernetes.default.svc:443", "config", "{"),
		secret("home"),
		secret("binary", "name", "\xff"),
		secret("url", "name", "https://admin:"+marker+"@url.test"),
	}
	for i, s := range secrets {
		s.CreationTimestamp = metav1.NewTime(time.Unix(int64(i), 0))
	}
	slices.Reverse(secrets)
	var got []string
	for _, c := range List(secrets, "https://home.test/") {
		got = append(got, fmt.Sprint(c.Name, " ", c.Local, " ", c.Err))
	}
	want := []string{
		`z-broken false "config" is not JSON: see byte 1`,
		"east false <nil>",
		"east+new false the Secret old already names this server",
		"in-cluster true <nil>",
		"home true <nil>",
		"binary false <nil>",
		"url false <nil>",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestOnlyAChangeOfContentChangesACluster(t *testing.T) {
	with := func(token string) Cluster { return read(secret("east", "config", `{"bearerToken": "`+token+`"}`)) }
	if !with("a").Equal(with("a")) || with("a").Equal(with("b")) || !with(`"`).Equal(with(`"`)) {
		t.Error("Equal does not follow the token")
	}
}

func FuzzSecret(f *testing.F) {
	f.Add("east", "https://east.test", "a,b", "1", `{"bearerToken": "t", "tlsClientConfig": {"insecure": true, "caFile": "/etc/ca"}}`)
	f.Add("\xff", "http://[::1]:80/a//", "", "-1", `{"username": "u", "password": "p", "proxyUrl": "socks5://u:p@proxy.test"}`)
	f.Add("", "https://east.test", ",", "99999999999999999999", `{"awsAuthConfig": {"clusterName": "east"}}`)
	f.Add("", "https://kubernetes.default.svc", "", "x", "null")
	for _, test := range malformed {
		d := secret("east", test.key, test.value).Data
		f.Add("", string(d["server"]), string(d["namespaces"]), "", string(d["config"]))
	}
	f.Fuzz(func(t *testing.T, name, server, namespaces, pin, config string) {
		clusters := List([]*corev1.Secret{secret("s", "name", name, "server", server, "namespaces", namespaces, "shard", pin, "config", config)}, "")
		c := clusters[0]
		if on, ok := Place(clusters, 3)["s"]; !ok || on < 0 || on >= 3 || c.Name == "" || !utf8.ValidString(c.Name) {
			t.Fatalf("%+v is on shard %d", c, on)
		}
		if again, err := normalize(c.Server); c.Server != "" && (err != nil || again != c.Server) {
			t.Errorf("the server %q is then spelt %q, with the error %v", c.Server, again, err)
		}
		if c.Err != nil && strings.Contains(c.Err.Error(), marker) {
			t.Errorf("the error quotes the Secret: %v", c.Err)
		}
		connection, err := c.Connect(t.Context(), ExecPolicy{})
		if err != nil {
			return
		}
		if c.config.Exec != nil || connection.BearerTokenFile+connection.CAFile+connection.CertFile+connection.KeyFile != "" ||
			connection.ExecProvider != nil || connection.AuthProvider != nil || strings.Contains(connection.Host, "@") {
			t.Fatalf("the connection reaches beyond the Secret: %v", connection)
		}
	})
}
