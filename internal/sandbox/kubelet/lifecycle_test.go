package kubelet

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// story plays one pod in virtual time.
type story struct {
	corev1.Pod
	record   record
	defaults Behavior
}

func newStory(defaults Behavior) *story {
	s := &story{record: record{ip: netip.MustParseAddr("10.244.0.1")}, defaults: defaults}
	s.Annotations = map[string]string{}
	s.Spec.Containers = []corev1.Container{{Name: "app"}}
	s.Status.Phase = corev1.PodPending
	return s
}

func (s *story) delete(graceSeconds int64) {
	s.DeletionTimestamp, s.DeletionGracePeriodSeconds = new(metav1.NewTime(epoch)), &graceSeconds
}

// expect advances to the given second and compares a summary such as "Running ready wake=5s".
func (s *story) expect(t *testing.T, second int, want string) {
	t.Helper()
	next := s.record.advance(&s.Pod, s.defaults, epoch.Add(time.Duration(second)*time.Second))
	if next.status != nil {
		s.Status = *next.status
	}
	words := []string{string(s.Status.Phase)}
	if s.ready().Status == corev1.ConditionTrue {
		words = append(words, "ready")
	}
	if waiting := s.Status.ContainerStatuses[0].State.Waiting; waiting != nil {
		words = append(words, waiting.Reason)
	}
	if !next.wakeAt.IsZero() {
		words = append(words, "wake="+next.wakeAt.Sub(epoch).String())
	}
	if next.remove {
		words = []string{"removed"}
	}
	if got := strings.Join(words, " "); got != want {
		t.Fatalf("at %ds the pod is %q, want %q", second, got, want)
	}
}

func (s *story) ready() corev1.PodCondition {
	return s.Status.Conditions[conditionIndex(&s.Status, corev1.PodReady)]
}

func TestStartAndStop(t *testing.T) {
	s := newStory(Behavior{Start: 5 * time.Second, Stop: 3 * time.Second})
	s.expect(t, 0, "Running wake=5s")
	s.expect(t, 5, "Running ready")
	s.expect(t, 9, "Running ready")
	if since := s.ready().LastTransitionTime.Sub(epoch); since != 5*time.Second {
		t.Errorf("Ready since %s, want 5s", since)
	}
	s.delete(30)
	s.expect(t, 10, "Running ready wake=13s")
	s.expect(t, 13, "removed")
}

func TestTimesChangeLive(t *testing.T) {
	s := newStory(Behavior{Start: time.Hour, Stop: time.Hour})
	s.expect(t, 0, "Running wake=1h0m0s")
	s.Annotations[StartAnnotation] = "2s"
	s.expect(t, 3, "Running ready")
	delete(s.Annotations, StartAnnotation)
	s.expect(t, 4, "Running ready")
	s.delete(30)
	s.expect(t, 10, "Running ready wake=40s")
	s.Annotations[StopAnnotation] = "1s"
	s.expect(t, 12, "removed")
}

func TestFailuresAndRecovery(t *testing.T) {
	s := newStory(Behavior{Start: time.Second, Stop: time.Minute, Fail: FailImagePull})
	s.expect(t, 0, "Pending ImagePullBackOff")
	s.Annotations[FailAnnotation] = "none"
	s.expect(t, 10, "Running wake=11s")
	s.expect(t, 11, "Running ready")
	s.Annotations[FailAnnotation] = "unready"
	s.expect(t, 12, "Running")
	s.Annotations[FailAnnotation] = "none"
	s.expect(t, 13, "Running ready")
	s.Annotations[FailAnnotation] = "crash"
	s.expect(t, 14, "Running CrashLoopBackOff")
	s.expect(t, 15, "Running CrashLoopBackOff")
	if restarts := s.Status.ContainerStatuses[0].RestartCount; restarts != 1 {
		t.Errorf("%d restarts, want 1", restarts)
	}
	s.delete(30)
	s.expect(t, 16, "removed")
}

func TestCrashWithoutRestartsIsFinal(t *testing.T) {
	s := newStory(Behavior{Fail: FailCrash})
	s.Spec.RestartPolicy = corev1.RestartPolicyNever
	s.expect(t, 0, "Failed")
	s.Annotations[FailAnnotation] = "none"
	s.expect(t, 1, "Failed")
}

func TestExitFollowsTheRestartPolicy(t *testing.T) {
	for _, test := range []struct {
		policy corev1.RestartPolicy
		code   string
		want   string
	}{
		{corev1.RestartPolicyNever, "0", "Succeeded"},
		{corev1.RestartPolicyNever, "3", "Failed"},
		{corev1.RestartPolicyOnFailure, "0", "Succeeded"},
		{corev1.RestartPolicyOnFailure, "3", "Running CrashLoopBackOff wake=6s"},
		{corev1.RestartPolicyAlways, "0", "Running CrashLoopBackOff wake=6s"},
	} {
		t.Run(string(test.policy)+" "+test.code, func(t *testing.T) {
			s := newStory(Behavior{Start: 2 * time.Second})
			s.Spec.RestartPolicy, s.Annotations[ExitAnnotation] = test.policy, test.code+" after 5s"
			s.expect(t, 0, "Running wake=2s")
			s.expect(t, 2, "Running ready wake=5s")
			s.expect(t, 5, test.want)
			status := s.Status.ContainerStatuses[0]
			if exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); fmt.Sprint(exit.ExitCode) != test.code {
				t.Errorf("the exit code is %d", exit.ExitCode)
			}
			if !ended(&s.Pod) {
				s.expect(t, 5, test.want)
				s.expect(t, 6, "Running wake=8s")
				s.expect(t, 11, "Running CrashLoopBackOff wake=12s")
				if restarts := s.Status.ContainerStatuses[0].RestartCount; restarts != 2 {
					t.Errorf("%d restarts, want 2", restarts)
				}
			}
		})
	}
}

func TestEachImmediateExitCountsAsARestart(t *testing.T) {
	s := newStory(Behavior{})
	s.Spec.RestartPolicy, s.Annotations[ExitAnnotation] = corev1.RestartPolicyOnFailure, "1"
	for second := range 3 {
		s.expect(t, 2*second, fmt.Sprintf("Running CrashLoopBackOff wake=%ds", 2*second+1))
	}
	if restarts := s.Status.ContainerStatuses[0].RestartCount; restarts != 3 {
		t.Errorf("%d restarts, want 3", restarts)
	}
}

func TestFinalizerSeesThePodEnd(t *testing.T) {
	s := newStory(Behavior{})
	s.Finalizers = []string{"batch.kubernetes.io/job-tracking"}
	s.expect(t, 0, "Running ready")
	s.delete(30)
	s.expect(t, 1, "Failed")
	s.expect(t, 1, "removed")
}

func TestReadinessGate(t *testing.T) {
	s := newStory(Behavior{})
	s.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/registered"}}
	s.expect(t, 0, "Running")
	s.Status.Conditions = append(s.Status.Conditions, corev1.PodCondition{Type: "example.com/registered", Status: corev1.ConditionTrue})
	s.expect(t, 1, "Running ready")
}

func TestMalformedAnnotations(t *testing.T) {
	for key, value := range map[string]string{StartAnnotation: "5", StopAnnotation: "-1s", FailAnnotation: "oom", ExitAnnotation: "256", ErrorsAnnotation: "0.5", annotationPrefix + "begin": "1s"} {
		t.Run(key, func(t *testing.T) {
			s := newStory(Behavior{})
			s.Annotations[key] = value
			s.expect(t, 0, "Pending InvalidSandboxAnnotation")
			if message := s.ready().Message; !strings.Contains(message, key) {
				t.Errorf("the message %q does not name the annotation", message)
			}
			s.delete(30)
			s.expect(t, 1, "removed")
		})
	}
}
