package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// controller is a running process of the subject.
type controller struct {
	process
	child       *tether.Process
	started     time.Time
	metricsPort int
	profiles    string
	dismissed   atomic.Bool
}

// startController starts the only controller, with no Lease to wait for.
func (s *site) startController(ctx context.Context) (*controller, error) {
	if err := s.dropLeases(ctx); err != nil {
		return nil, err
	}
	if s.subject.profiles == "" {
		return s.launch(0)
	}
	c, err := s.launch(0, "--enable-pprof-address="+pprofAddress)
	if err == nil {
		c.profiles = s.subject.profiles
	}
	return c, err
}

func (s *site) dropLeases(ctx context.Context) error {
	return s.client.CoordinationV1().Leases(homeNamespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
}

func (s *site) launch(replica int, flags ...string) (*controller, error) {
	log, err := os.CreateTemp(s.cluster.Dir(), "controller-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c := &controller{metricsPort: s.subject.metricsPort + replica}
	flags = append(flags, fmt.Sprint("--metricsPort=", c.metricsPort), "--healthzPort=0")
	cmd := exec.Command(s.subject.command[0], slices.Concat(s.subject.command[1:], []string{"--kubeconfig=" + s.kubeconfig}, flags)...)
	cmd.Stdout, cmd.Stderr = log, log
	// Nothing is inherited: a GOGC or GOMEMLIMIT of the user's would change the figures.
	cmd.Env = []string{"HOME=" + s.cluster.Dir(), "POD_NAMESPACE=" + homeNamespace, fmt.Sprint("POD_NAME=controller-", replica), "AWS_EC2_METADATA_DISABLED=true"}
	c.started = time.Now()
	if c.child, err = tether.Start(cmd); err != nil {
		return nil, err
	}
	c.process = process{pid: c.child.PID(), fail: s.fail}
	go func() {
		if <-c.child.Done(); !c.dismissed.Load() {
			text, _ := os.ReadFile(log.Name()) // The exit is the news, with or without a log.
			s.fail(fmt.Errorf("the controller exited (%s). Its log ends:\n%s", cmd.ProcessState, text[max(0, len(text)-2000):]))
		}
	}()
	return c, nil
}

func (c *controller) stop() {
	c.dismissed.Store(true)
	c.child.Kill()
}

// scrape asks as Prometheus does, for gzipped text.
func (c *controller) scrape(ctx context.Context) (*bytes.Reader, error) {
	page, err := fetch(ctx, fmt.Sprintf("http://127.0.0.1:%d/metrics", c.metricsPort))
	return bytes.NewReader(page), err
}

// passesOn returns how often each Rollout has been reconciled, by the page of a scrape.
func passesOn(page io.Reader) (map[string]float64, error) {
	return seriesOf(page, "rollout_reconcile_count", "name")
}

func fetch(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	response, err := new(http.Transport).RoundTrip(request) // The default one would heed HTTP_PROXY.
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("get %s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}
