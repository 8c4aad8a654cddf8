package cluster

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// config is a Secret's "config". It has no field for a file's path, so a Secret cannot name one.
type config struct {
	BearerToken string `json:"bearerToken"`
	Username    string `json:"username"`
	Password    string `json:"password"`
	TLS         struct {
		Insecure   bool   `json:"insecure"`
		ServerName string `json:"serverName"`
		CA         []byte `json:"caData"`
		Cert       []byte `json:"certData"`
		Key        []byte `json:"keyData"`
	} `json:"tlsClientConfig"`
	Exec               *execConfig `json:"execProviderConfig"`
	AWS                *awsConfig  `json:"awsAuthConfig"`
	ProxyURL           string      `json:"proxyUrl"`
	DisableCompression bool        `json:"disableCompression"`

	proxy *url.URL
}

type execConfig struct {
	Command            string            `json:"command"`
	Args               []string          `json:"args"`
	Env                map[string]string `json:"env"`
	APIVersion         string            `json:"apiVersion"`
	ProvideClusterInfo bool              `json:"provideClusterInfo"`
	Config             json.RawMessage   `json:"config"`
}

type awsConfig struct {
	ClusterName string `json:"clusterName"`
	RoleARN     string `json:"roleARN"`
	Profile     string `json:"profile"`
}

const (
	execV1      = "client.authentication.k8s.io/v1"
	execV1beta1 = "client.authentication.k8s.io/v1beta1"
)

func (a awsConfig) command() *execConfig {
	args := []string{"aws", "--cluster-name", a.ClusterName}
	if a.RoleARN != "" {
		args = append(args, "--role-arn", a.RoleARN)
	}
	if a.Profile != "" {
		args = append(args, "--profile", a.Profile)
	}
	return &execConfig{Command: "argocd-k8s-auth", Args: args, APIVersion: execV1beta1}
}

// readConfig keeps one source of credentials: AWS, else a command, else a token, else a password.
func readConfig(text []byte) (*config, error) {
	var c config
	if len(bytes.TrimSpace(text)) > 0 {
		if err := json.Unmarshal(text, &c); err != nil {
			return nil, withoutContent(err)
		}
	}
	if c.AWS != nil {
		c.Exec = c.AWS.command()
	}
	if c.BearerToken = strings.TrimSpace(c.BearerToken); c.Exec != nil {
		c.BearerToken = ""
	}
	if c.Exec != nil || c.BearerToken != "" {
		c.Username, c.Password = "", ""
	}
	if c.ProxyURL != "" {
		var err error
		c.proxy, err = url.Parse(c.ProxyURL)
		if err != nil || c.proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5"}, c.proxy.Scheme) ||
			(c.proxy.User == nil && strings.Contains(c.ProxyURL, "@")) {
			return nil, errors.New("proxyUrl is not an http://, https:// or socks5:// URL")
		}
	}
	if err := c.validate(); err != nil {
		return nil, err
	}
	return &c, nil
}

func (c *config) validate() error {
	switch {
	case c.TLS.Insecure && len(c.TLS.CA) > 0:
		return errors.New("tlsClientConfig has both insecure and caData")
	case len(c.TLS.CA) > 0 && !x509.NewCertPool().AppendCertsFromPEM(c.TLS.CA):
		return errors.New("tlsClientConfig.caData is not the base64 of a PEM certificate")
	case len(c.TLS.Cert)+len(c.TLS.Key) > 0 && !isKeyPair(c.TLS.Cert, c.TLS.Key):
		return errors.New("tlsClientConfig.certData and keyData are not the base64 of a PEM certificate and of its key")
	case c.AWS != nil && c.AWS.ClusterName == "":
		return errors.New("awsAuthConfig.clusterName is missing")
	case c.Exec != nil && strings.TrimSpace(c.Exec.Command) == "":
		return errors.New("execProviderConfig.command is missing")
	case c.Exec != nil && c.Exec.APIVersion != execV1 && c.Exec.APIVersion != execV1beta1:
		return fmt.Errorf("execProviderConfig.apiVersion must be %s or %s", execV1, execV1beta1)
	}
	return nil
}

func isKeyPair(cert, key []byte) bool {
	_, err := tls.X509KeyPair(cert, key)
	return err == nil
}

// withoutContent says where the fault is. The decoder's own messages quote what they found there.
func withoutContent(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf(`"config" is not JSON: see byte %d`, syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf(`"config" has a value of the wrong type, which ends at byte %d`, mismatch.Offset)
	}
	return errors.New(`"config" has caData, certData or keyData that is not base64`)
}
