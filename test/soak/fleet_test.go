//go:build linux

package soak

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const (
	// replicas is also the number of shards.
	replicas = 3
	// survivor is the ordinal of the replica that is never killed, and whose memory is measured.
	survivor = replicas - 1
)

// fleet is the controller's replicas, under the shipped RBAC.
type fleet struct {
	site    *site
	token   string
	weather *weather
	// busy is held while a fault is stopping or freezing the replica of that ordinal.
	busy [replicas]sync.Mutex

	mu      sync.Mutex
	current [replicas]*process
	all     []*process
}

// process is one life of a replica. It has a pod name and a proxy of its own.
type process struct {
	*sandboxtest.Process
	name  string
	proxy *sandboxtest.Proxy
}

func startFleet(s *site) *fleet {
	config, err := clientcmd.BuildConfigFromFlags("", s.cluster.ControllerKubeconfig(s.t, namespace))
	if err != nil {
		s.t.Fatal(err)
	}
	f := &fleet{site: s, token: config.BearerToken, weather: &weather{dice: s.dice(1), spells: map[*spoiler]int{}}}
	for ordinal := range replicas {
		f.launch(ordinal)
	}
	return f
}

func (f *fleet) launch(ordinal int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t, p := f.site.t, &process{name: fmt.Sprintf("life%d-%d", len(f.all), ordinal)}
	p.proxy = f.site.cluster.Proxy(t, func(next http.RoundTripper) http.RoundTripper {
		return &tap{next: next, process: p.name, recorder: f.site.recorder, weather: f.weather}
	})
	config, kubeconfig := p.proxy.Config(), filepath.Join(t.TempDir(), "kubeconfig")
	config.BearerToken = f.token
	if err := sandbox.WriteKubeconfig(kubeconfig, config); err != nil {
		t.Error(err)
	}
	p.Process = sandboxtest.StartController(t, p.name, []string{"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=" + namespace, "POD_NAME=" + p.name},
		fmt.Sprint("--shards=", replicas), "--enable-pprof-address=127.0.0.1:0")
	// A violation comes with the lines that matter. The ends of all the logs would bury it.
	t.Cleanup(func() {
		p.Kill()
		_ = os.Truncate(p.LogFile, 0)
	})
	f.current[ordinal], f.all = p, append(f.all, p)
	go f.supervise(ordinal, p)
}

// supervise does as a kubelet would when a process exits by itself. Only one that has yet to start its work may.
func (f *fleet) supervise(ordinal int, p *process) {
	t := f.site.t
	<-p.Done()
	f.busy[ordinal].Lock()
	defer f.busy[ordinal].Unlock()
	if f.replica(ordinal) != p {
		return
	}
	if log := p.Log(); strings.Contains(log, "goroutine ") || strings.Contains(log, "msg=Applied") {
		t.Errorf("%s exited by itself (%v). Its log ends:\n%s", p.name, p.Wait(), p.Logged(""))
	}
	time.Sleep(time.Second)
	f.site.faults.add("starts that failed and were repeated", 1)
	f.launch(ordinal)
}

func (f *fleet) replica(ordinal int) *process {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.current[ordinal]
}

// replace stops a replica with a signal, and starts another after a while.
func (f *fleet) replace(ordinal int, signal syscall.Signal, downtime time.Duration) {
	f.busy[ordinal].Lock()
	defer f.busy[ordinal].Unlock()
	p := f.replica(ordinal)
	p.signal(signal)
	select {
	case <-p.Done():
	case <-time.After(sandboxtest.Timeout):
		f.site.t.Errorf("%s did not exit on %s. Its log ends:\n%s", p.name, signal, p.Logged(""))
		p.Kill()
	}
	time.Sleep(downtime)
	f.launch(ordinal)
}

func (f *fleet) freeze(ordinal int, length time.Duration) {
	f.busy[ordinal].Lock()
	defer f.busy[ordinal].Unlock()
	p := f.replica(ordinal)
	p.signal(syscall.SIGSTOP)
	time.Sleep(length)
	p.signal(syscall.SIGCONT)
}

func (p *process) signal(signal syscall.Signal) {
	if !p.Exited() {
		_ = syscall.Kill(p.PID(), signal) // It can only fail if the process has just exited.
	}
}

// profile returns one from /debug/pprof, or what went wrong.
func (p *process) profile(name string) string {
	client := http.Client{Timeout: sandboxtest.Timeout}
	response, err := client.Get("http://" + p.AwaitLog(`msg=Listening address=(\S+) .*/debug/pprof/`)[1] + "/debug/pprof/" + name)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // The caller misses what it looks for.
	return string(body)
}

// stop ends every process for good.
func (f *fleet) stop() {
	for ordinal := range replicas {
		f.busy[ordinal].Lock()
		f.mu.Lock()
		f.current[ordinal].Kill()
		f.current[ordinal] = nil
		f.mu.Unlock()
		f.busy[ordinal].Unlock()
	}
}

// logs returns the lines that each process has logged, by time, each after its process's name.
func (f *fleet) logs() (lines []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.all {
		for line := range strings.Lines(p.Log()) {
			at, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "time="), " ")
			lines = append(lines, at+" "+p.name+" "+rest)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(firstWord(a), firstWord(b)) })
	return lines
}
