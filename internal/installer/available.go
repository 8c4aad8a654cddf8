package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

// finish says what a single node means for the RolloutManager, if there is one, and waits if asked to.
func (c *Cluster) finish(ctx context.Context, plan *Plan, key *client.ObjectKey, wait bool) error {
	var manager v1alpha1.RolloutManager
	cramped := false
	if key != nil {
		if err := c.client.Get(ctx, *key, &manager); err != nil {
			return fmt.Errorf("read RolloutManager %s: %w", key, err)
		}
		if cramped = needsSecondNode(manager.Spec) && c.hasOneNode(ctx); cramped {
			c.warnf("only one node takes pods, so the controller's second replica has nowhere to run, and an upgrade cannot finish. Add a node, or turn high availability off:")
			c.warnf(`  kubectl --namespace %s patch rolloutmanager %s --type merge --patch '{"spec":{"ha":{"enabled":false}}}'`, key.Namespace, key.Name)
		}
	}
	if !wait {
		return nil
	}
	err := c.await(ctx, "the operator", func() error {
		return c.rolledOut(ctx, client.ObjectKey{Namespace: plan.Namespace, Name: install.OperatorName}, "", false)
	})
	if err != nil {
		return err
	}
	if key == nil {
		c.progressf("The operator is available. It runs a controller for each RolloutManager.")
		return nil
	}
	err = c.await(ctx, "RolloutManager "+key.String(), func() error {
		manager = v1alpha1.RolloutManager{}
		if err := c.client.Get(ctx, *key, &manager); err != nil {
			return err
		}
		if err := managerReady(&manager, cramped); err != nil {
			return err
		}
		// A new operator changes the controller's image without a new generation of the RolloutManager.
		return c.rolledOut(ctx, client.ObjectKey{Namespace: key.Namespace, Name: install.ControllerName}, plan.controllerImage(manager.Spec), cramped)
	})
	if err != nil {
		return err
	}
	c.progressf("Outrigger is available. Controller replicas ready: %d.", manager.Status.ReadyReplicas)
	return nil
}

func needsSecondNode(spec v1alpha1.RolloutManagerSpec) bool {
	spread := install.OverrideAffinity(&corev1.Affinity{PodAntiAffinity: install.HardAntiAffinity(nil)}, spec.Affinity)
	return spec.HA != nil && spec.HA.Enabled && ptr.Deref(spec.HA.Replicas, 2) > 1 &&
		spread != nil && spread.PodAntiAffinity != nil && len(spread.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0
}

// hasOneNode is false for a user who may not list nodes. The RolloutManager's condition then says the same.
func (c *Cluster) hasOneNode(ctx context.Context) bool {
	var nodes corev1.NodeList
	const enough = 20 // A control plane's tainted nodes, and then some.
	if err := c.client.List(ctx, &nodes, client.Limit(enough)); err != nil || nodes.Continue != "" {
		return false
	}
	open := 0
	for _, node := range nodes.Items {
		closed := node.Spec.Unschedulable
		for _, taint := range node.Spec.Taints {
			closed = closed || taint.Key == "node-role.kubernetes.io/control-plane" && taint.Effect == corev1.TaintEffectNoSchedule
		}
		if !closed {
			open++
		}
	}
	return open == 1
}

// managerReady says what a RolloutManager lacks. With oneWillDo, a single ready replica is enough.
func managerReady(manager *v1alpha1.RolloutManager, oneWillDo bool) error {
	status := manager.Status
	if waiting := meta.FindStatusCondition(status.Conditions, v1alpha1.ManagerWaiting); waiting != nil {
		return errors.New(waiting.Message)
	}
	switch {
	case status.ObservedGeneration != manager.Generation:
		return errors.New("the operator has not reported on it")
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ManagerReconciled) &&
		(status.Phase == v1alpha1.ManagerAvailable || oneWillDo && status.ReadyReplicas > 0):
		return nil
	}
	return errors.New(cmp.Or(status.Message, "its phase is "+string(status.Phase)))
}

// rolledOut says what keeps a Deployment from running its latest template, and the image if one is given.
func (c *Cluster) rolledOut(ctx context.Context, key client.ObjectKey, image string, oneWillDo bool) error {
	var deployment appsv1.Deployment
	if err := c.client.Get(ctx, key, &deployment); err != nil {
		return err
	}
	if has := deployment.Spec.Template.Spec.Containers[0].Image; image != "" && has != image {
		return fmt.Errorf("the controller still has the image %s", has)
	}
	status, want := deployment.Status, ptr.Deref(deployment.Spec.Replicas, 1)
	if status.ObservedGeneration == deployment.Generation && status.UpdatedReplicas == want && status.Replicas == want &&
		(status.AvailableReplicas == want || oneWillDo && status.AvailableReplicas > 0) {
		return nil
	}
	var pods corev1.PodList
	if err := c.client.List(ctx, &pods, client.InNamespace(key.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels)); err != nil {
		return err
	}
	return errors.New(whyNotRolledOut(&deployment, pods.Items))
}

func whyNotRolledOut(deployment *appsv1.Deployment, pods []corev1.Pod) string {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return condition.Message
		}
	}
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			continue
		}
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				return fmt.Sprintf("pod %s has no node: %s", pod.Name, condition.Message)
			}
		}
		for _, container := range pod.Status.ContainerStatuses {
			if waiting := container.State.Waiting; waiting != nil && waiting.Message != "" {
				return fmt.Sprintf("pod %s is in %s: %s", pod.Name, waiting.Reason, waiting.Message)
			}
		}
	}
	return fmt.Sprintf("of %d replicas, %d are up to date and %d available",
		ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status.UpdatedReplicas, deployment.Status.AvailableReplicas)
}
