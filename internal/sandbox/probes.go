package sandbox

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (c *Cluster) probeEtcd(ctx context.Context) error {
	return getOK(ctx, c.etcd, c.etcdURL+"/health")
}

func (c *Cluster) probeAPIServer(ctx context.Context) error {
	return c.client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
}

// probeControllerManager looks for its first piece of work, since it serves no port.
func (c *Cluster) probeControllerManager(ctx context.Context) error {
	_, err := c.client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
	return err
}

// awaitScheduling sends one pod through the scheduler and the stand-in kubelet.
func (c *Cluster) awaitScheduling(ctx context.Context, scheduler *component) error {
	pods := c.client.CoreV1().Pods(metav1.NamespaceSystem)
	pod, err := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "sandbox-probe"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "probe"}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("create a first pod: %w", err)
	}
	err = scheduler.await(ctx, func(ctx context.Context) error {
		current, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		if err == nil && current.Status.PodIP == "" {
			return errors.New("no node has taken the first pod")
		}
		return err
	})
	if err != nil {
		return err
	}
	return pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))
}
