package demo

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (st *sandboxStage) Cordon(ctx context.Context, closed func(node string) bool) error {
	var nodes corev1.NodeList
	if err := st.client.List(ctx, &nodes); err != nil {
		return fmt.Errorf("list the nodes: %w", err)
	}
	for i := range nodes.Items {
		node := &nodes.Items[i]
		patch := client.MergeFrom(node.DeepCopy())
		node.Spec.Unschedulable = closed(node.Name)
		if err := st.client.Patch(ctx, node, patch); err != nil {
			return fmt.Errorf("cordon or uncordon %s: %w", node.Name, err)
		}
	}
	return nil
}

func (st *sandboxStage) Evict(ctx context.Context, s *subject, pod string) (bool, error) {
	// Left to itself, the client would sleep through a refusal that names a time to come back.
	err := st.watches.CoreV1().RESTClient().Post().MaxRetries(0).Timeout(requestTimeout).
		Namespace(s.key.Namespace).Resource("pods").Name(pod).SubResource("eviction").
		Body(&policyv1.Eviction{
			TypeMeta:   metav1.TypeMeta{APIVersion: policyv1.SchemeGroupVersion.String(), Kind: "Eviction"},
			ObjectMeta: metav1.ObjectMeta{Namespace: s.key.Namespace, Name: pod},
		}).Do(ctx).Error()
	if apierrors.IsTooManyRequests(err) {
		return false, nil
	}
	return true, client.IgnoreNotFound(err)
}
