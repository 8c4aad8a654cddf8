package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// release applies a revision of the first count applications at once. It returns the time from the first write
// until the last of them says that it is done.
func (s *site) release(ctx context.Context, o *observer, count, revision int) (time.Duration, error) {
	generations, stable := make([]int64, count), make([]string, count)
	for a := range app(count) {
		stable[a] = o.of(a).Status.StableRS
	}
	start := time.Now()
	err := inParallel(ctx, count, func(ctx context.Context, i int) (err error) {
		generations[i], err = s.apply(ctx, app(i), revision)
		return err
	})
	if err != nil {
		return 0, err
	}
	for a := range app(count) {
		_, err := o.await(ctx, a, func(seen sighting) bool {
			return seen.answers(generations[a]) && seen.released(s.kind()) && (stable[a] == "" || seen.Status.StableRS != stable[a])
		})
		if err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

// verifyRelease does not take the controller's word: each application must have its ready pods of the revision,
// no other pod, and a ReplicaSet for every revision that the default history keeps.
func (s *site) verifyRelease(ctx context.Context, count, revision int) error {
	const history = 10
	return eventually(ctx, time.Minute, func() error {
		pods, err := s.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		ready := map[string]int{}
		for _, pod := range pods.Items {
			if isReady(&pod) {
				ready[pod.Spec.Containers[0].Image]++
			}
		}
		for a := range app(count) {
			if image := a.image(revision); ready[image] != podsPerApp {
				return fmt.Errorf("%s is reported done with %d ready pods of %s", a.name(), ready[image], image)
			}
		}
		sets, err := s.client.AppsV1().ReplicaSets("").List(ctx, metav1.ListOptions{})
		if err == nil && (len(pods.Items) != count*podsPerApp || len(sets.Items) != count*min(revision, history+1)) {
			return fmt.Errorf("revision %d of %d applications has left %d pods and %d ReplicaSets", revision, count, len(pods.Items), len(sets.Items))
		}
		return err
	})
}

func isReady(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil
		}
	}
	return false
}
