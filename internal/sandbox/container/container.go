// Package container runs a pod's container that has Outrigger's image as a local process, and keeps its status.
package container

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

// The reasons for which a container waits.
const (
	ReasonCreating    = "ContainerCreating"
	ReasonConfigError = "CreateContainerConfigError"
	ReasonCrashLoop   = "CrashLoopBackOff"
)

// A real node backs off from 10 s to 5 min, which no test could wait for.
const (
	firstBackOff   = 500 * time.Millisecond
	longestBackOff = 10 * time.Second
	// stableAfter is how long a process must run for its back-off to start over.
	stableAfter = 10 * time.Second
)

// Observer is told what happens to a container.
type Observer struct {
	// Changed is called after a change to the status.
	Changed func()
	Event   func(eventType, reason, message string)
}

// Container is a process that is restarted as its pod's policy says.
type Container struct {
	runtime  *Runtime
	pod      *corev1.Pod
	spec     *corev1.Container
	address  netip.Addr
	observer Observer

	terminate context.CancelFunc
	done      chan struct{}

	mu      sync.Mutex
	status  corev1.ContainerStatus
	process *tether.Process // Nil unless it is running.
	killed  bool
}

// Start runs the pod's container, which Find has chosen, until it ends for good or Close is called.
func (r *Runtime) Start(pod *corev1.Pod, spec *corev1.Container, observer Observer) *Container {
	ctx, terminate := context.WithCancel(context.Background())
	c := &Container{
		runtime: r, pod: pod, spec: spec, address: randomLoopback(), observer: observer,
		terminate: terminate, done: make(chan struct{}),
		status: corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(false), State: waiting(ReasonCreating, "")},
	}
	if len(spec.VolumeMounts) > 0 || spec.Lifecycle != nil {
		observer.Event(corev1.EventTypeWarning, "NotInSandbox", "The sandbox mounts no volumes and runs no lifecycle hooks")
	}
	go func() {
		defer close(c.done)
		exit := c.supervise(ctx)
		c.update(func(s *corev1.ContainerStatus) { s.State = corev1.ContainerState{Terminated: exit} })
	}()
	return c
}

// randomLoopback lets every pod have the same ports. Sandboxes know nothing of each other, so it draws one of 16 million.
func randomLoopback() netip.Addr {
	octet := func() byte { return byte(1 + rand.IntN(254)) }
	return netip.AddrFrom4([4]byte{127, octet(), octet(), octet()})
}

// Address is where the process listens.
func (c *Container) Address() netip.Addr { return c.address }

// PID is 0 unless the process is running.
func (c *Container) PID() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.process == nil {
		return 0
	}
	return c.process.PID()
}

// Status has a terminated state only once the container has ended for good.
func (c *Container) Status() corev1.ContainerStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.status.DeepCopy()
}

// Terminate sends SIGTERM, once, and ends the restarts.
func (c *Container) Terminate() { c.terminate() }

// Crash kills the process, which is then restarted as after any exit. It reports whether there was one.
func (c *Container) Crash() bool {
	c.mu.Lock()
	process := c.process
	c.mu.Unlock()
	if process != nil {
		process.Kill()
	}
	return process != nil
}

// Close kills the process for good, and returns when it has exited.
func (c *Container) Close() {
	c.mu.Lock()
	c.killed = true
	c.mu.Unlock()
	c.terminate()
	c.Crash()
	<-c.done
}

func (c *Container) update(change func(*corev1.ContainerStatus)) {
	c.mu.Lock()
	change(&c.status)
	c.mu.Unlock()
	c.observer.Changed()
}

// supervise returns the last exit.
func (c *Container) supervise(ctx context.Context) *corev1.ContainerStateTerminated {
	exit := &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "the container never started"}
	backOff := firstBackOff
	for restarts := int32(0); ; restarts++ {
		cmd := c.awaitCommand(ctx)
		if cmd == nil {
			return exit
		}
		c.update(func(s *corev1.ContainerStatus) { s.RestartCount = restarts })
		exit = c.run(ctx, cmd)
		policy := c.pod.Spec.RestartPolicy
		if ctx.Err() != nil || policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure && exit.ExitCode == 0 {
			return exit
		}
		if exit.FinishedAt.Sub(exit.StartedAt.Time) >= stableAfter {
			backOff = firstBackOff
		}
		c.update(func(s *corev1.ContainerStatus) {
			s.LastTerminationState.Terminated = exit
			s.State = waiting(ReasonCrashLoop, fmt.Sprintf("back-off %s after exit code %d", backOff, exit.ExitCode))
		})
		if !delay.Passed(ctx, backOff) {
			return exit
		}
		backOff = min(2*backOff, longestBackOff)
	}
}

// awaitCommand waits for all that the container refers to. It returns nil if ctx ends first.
func (c *Container) awaitCommand(ctx context.Context) *exec.Cmd {
	for told := ""; ; {
		cmd, err := c.runtime.command(ctx, c.pod, c.spec, c.address)
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			return cmd
		case err.Error() != told:
			told = err.Error()
			c.observer.Event(corev1.EventTypeWarning, "Failed", "Error: "+told)
			c.update(func(s *corev1.ContainerStatus) { s.State = waiting(ReasonConfigError, told) })
		}
		if !delay.Passed(ctx, firstBackOff) {
			return nil
		}
	}
}

// run returns when the process has exited.
func (c *Container) run(ctx context.Context, cmd *exec.Cmd) *corev1.ContainerStateTerminated {
	exit := &corev1.ContainerStateTerminated{Reason: "Error", StartedAt: now()}
	process, err := c.spawn(cmd)
	if err != nil {
		exit.ExitCode, exit.Reason, exit.Message, exit.FinishedAt = 128, "StartError", err.Error(), now()
		return exit
	}
	c.observer.Event(corev1.EventTypeNormal, "Started",
		fmt.Sprintf("Started process %d on %s; its log is %s", process.PID(), c.address, c.runtime.LogFile(c.pod.Namespace, c.pod.Name)))
	c.update(func(s *corev1.ContainerStatus) {
		s.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: exit.StartedAt}}
	})

	sigterm := func() { _ = cmd.Process.Signal(syscall.SIGTERM) } // It fails only for a process that has gone.
	defer context.AfterFunc(ctx, sigterm)()
	running, exited := context.WithCancel(context.WithoutCancel(ctx))
	var probing sync.WaitGroup
	probing.Go(func() {
		c.probe(running, func(why error) {
			if ctx.Err() != nil {
				return // The deletion has its own grace period.
			}
			c.observer.Event(corev1.EventTypeWarning, "Unhealthy", why.Error())
			sigterm()
			if delay.Passed(running, time.Duration(*c.pod.Spec.TerminationGracePeriodSeconds)*time.Second) {
				process.Kill()
			}
		})
	})
	_ = process.Wait() // The exit code says more.
	exited()
	probing.Wait()

	c.update(func(s *corev1.ContainerStatus) { c.process, s.Ready, s.Started = nil, false, new(false) })
	if exit.ExitCode, exit.FinishedAt = exitCode(cmd.ProcessState), now(); exit.ExitCode == 0 {
		exit.Reason = "Completed"
	}
	return exit
}

func (c *Container) spawn(cmd *exec.Cmd) (*tether.Process, error) {
	log, err := os.OpenFile(c.runtime.LogFile(c.pod.Namespace, c.pod.Name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.killed {
		return nil, context.Canceled
	}
	c.process, err = tether.Start(cmd)
	return c.process, err
}

// exitCode tells of a signal as container runtimes do.
func exitCode(state *os.ProcessState) int32 {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int32(status.Signal())
	}
	return int32(state.ExitCode())
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

// now has the precision that the API server stores, so that an unchanged status compares equal.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }
