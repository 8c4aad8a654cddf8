package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"time"

	"k8s.io/client-go/util/keyutil"
)

// Files in the work folder.
const (
	etcdCertFile          = "etcd.crt"
	etcdKeyFile           = "etcd.key"
	apiServerCertFile     = "apiserver.crt"
	apiServerKeyFile      = "apiserver.key"
	serviceAccountKeyFile = "service-account.key"
	tokenFile             = "tokens.csv"
	kubeconfigFile        = "kubeconfig"
)

// credentials are made anew for each sandbox. Loopback is open to every local user, so every port asks for one.
type credentials struct {
	// etcd identifies both etcd and its only client, the API server.
	etcd       keyPair
	apiServer  keyPair
	adminToken string
}

type keyPair struct{ cert, key []byte }

func writeCredentials(dir *workDir) (credentials, error) {
	etcd, err := selfSigned("etcd")
	if err != nil {
		return credentials{}, err
	}
	apiServer, err := selfSigned("kube-apiserver")
	if err != nil {
		return credentials{}, err
	}
	serviceAccountKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return credentials{}, err
	}
	token := rand.Text()
	for name, content := range map[string][]byte{
		etcdCertFile:          etcd.cert,
		etcdKeyFile:           etcd.key,
		apiServerCertFile:     apiServer.cert,
		apiServerKeyFile:      apiServer.key,
		serviceAccountKeyFile: serviceAccountKey,
		tokenFile:             fmt.Appendf(nil, "%s,sandbox-admin,sandbox-admin,system:masters\n", token),
	} {
		if err := os.WriteFile(dir.file(name), content, 0o600); err != nil {
			return credentials{}, err
		}
	}
	return credentials{etcd: etcd, apiServer: apiServer, adminToken: token}, nil
}

// selfSigned returns a certificate for loopback that is its own authority and serves both ends of a connection.
func selfSigned(name string) (keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return keyPair{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		IPAddresses:           []net.IP{net.ParseIP(loopback)},
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		BasicConstraintsValid: true,
		IsCA:                  true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return keyPair{}, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return keyPair{cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), key: keyPEM}, err
}
