package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	authv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/util/flowcontrol"
)

const (
	commandTimeout = 20 * time.Second
	// renewAhead is how long before its expiry a token is replaced. That happens in the background, so a
	// slow command does not hold up a Lease's renewal.
	renewAhead = time.Minute
)

// commandSource gets credentials from a command. client-go's runner cannot be cancelled, passes the
// command's stderr into our log, and quotes its output when that does not parse.
type commandSource struct {
	cluster Cluster
	// runs keeps a command that fails, or whose tokens are refused, from being run for every request.
	runs flowcontrol.PassiveRateLimiter

	mu      sync.Mutex
	current *authv1.ExecCredentialStatus
	refused bool
	// running is closed when the run that is under way, if any, has ended.
	running chan struct{}
	failure error
}

func newCommandSource(c Cluster) *commandSource {
	return &commandSource{cluster: c, runs: flowcontrol.NewTokenBucketPassiveRateLimiter(0.2, 3)}
}

func (s *commandSource) get(ctx context.Context) (*authv1.ExecCredentialStatus, error) {
	s.mu.Lock()
	if !s.lasts(renewAhead) && s.running == nil && s.runs.TryAccept() {
		s.running = make(chan struct{})
		go s.renew(context.WithoutCancel(ctx))
	}
	if running := s.running; running != nil && !s.lasts(0) {
		s.mu.Unlock()
		select {
		case <-running:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		s.mu.Lock()
	}
	defer s.mu.Unlock()
	if s.failure != nil && !s.lasts(0) {
		return nil, s.failure
	}
	return s.current, nil
}

func (s *commandSource) lasts(period time.Duration) bool {
	return s.current != nil && !s.refused && (s.current.ExpirationTimestamp == nil || time.Until(s.current.ExpirationTimestamp.Time) > period)
}

func (s *commandSource) renew(ctx context.Context) {
	fresh, err := s.run(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure = err; err == nil {
		s.current, s.refused = fresh, false
	}
	close(s.running)
	s.running = nil
}

func (s *commandSource) refuse(used *authv1.ExecCredentialStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused = s.refused || s.current == used
}

func (s *commandSource) run(ctx context.Context) (*authv1.ExecCredentialStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	command := s.cluster.config.Exec
	request, err := json.Marshal(s.request())
	if err != nil {
		return nil, fmt.Errorf("execProviderConfig.config cannot be passed to %s", command.Command)
	}
	cmd := exec.CommandContext(ctx, command.Command, command.Args...)
	cmd.Env, cmd.WaitDelay = os.Environ(), time.Second
	for name, value := range command.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, "KUBERNETES_EXEC_INFO="+string(request))
	output, err := cmd.Output()
	if err != nil {
		// Not wrapped: an ExitError carries the command's stderr.
		return nil, fmt.Errorf("the credential command %s failed: %s", command.Command, cmp.Or(ctx.Err(), err).Error())
	}

	var answer authv1.ExecCredential
	if json.Unmarshal(output, &answer) != nil || answer.APIVersion != command.APIVersion || answer.Status == nil {
		return nil, fmt.Errorf("the credential command %s did not print an ExecCredential of %s", command.Command, command.APIVersion)
	}
	status := answer.Status
	if hasCert := status.ClientCertificateData != ""; (!hasCert && status.Token == "") ||
		(hasCert && !isKeyPair([]byte(status.ClientCertificateData), []byte(status.ClientKeyData))) {
		return nil, fmt.Errorf("the credential command %s gave neither a token nor a certificate with its key", command.Command)
	}
	return status, nil
}

// request has the same shape in both versions of the protocol.
func (s *commandSource) request() authv1.ExecCredential {
	from := s.cluster.config
	request := authv1.ExecCredential{TypeMeta: metav1.TypeMeta{APIVersion: from.Exec.APIVersion, Kind: "ExecCredential"}}
	if from.Exec.ProvideClusterInfo {
		request.Spec.Cluster = &authv1.Cluster{
			Server: s.cluster.Server, TLSServerName: from.TLS.ServerName, InsecureSkipTLSVerify: from.TLS.Insecure, CertificateAuthorityData: from.TLS.CA,
			ProxyURL: from.ProxyURL, DisableCompression: from.DisableCompression, Config: runtime.RawExtension{Raw: from.Exec.Config},
		}
	}
	return request
}

// commandAuth puts the command's token on each request.
type commandAuth struct {
	source *commandSource
	next   http.RoundTripper
}

func (a commandAuth) RoundTrip(request *http.Request) (*http.Response, error) {
	credential, err := a.source.get(request.Context())
	if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+credential.Token)
	response, err := a.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		a.source.refuse(credential)
	}
	return response, err
}

func (a commandAuth) WrappedRoundTripper() http.RoundTripper { return a.next }
