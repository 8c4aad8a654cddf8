package kubelet

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// The lengths share no factor, so six nodes have every pair of zone and architecture.
var (
	zones         = []string{"zone-a", "zone-b", "zone-c"}
	architectures = []string{"amd64", "arm64"}
)

// RegisterNodes creates node-1 to node-<count>, dealt out over the zones and architectures.
func RegisterNodes(ctx context.Context, client kubernetes.Interface, count int) error {
	for index := range count {
		node := newNode(index)
		if _, err := client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("create %s: %w", node.Name, err)
		}
	}
	return nil
}

// newNode gives the node no address, so that the API server never dials one for logs or exec.
func newNode(index int) *corev1.Node {
	name := fmt.Sprintf("node-%d", index+1)
	architecture := architectures[index%len(architectures)]
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("256"),
		corev1.ResourceMemory:           resource.MustParse("1Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("10Ti"),
		corev1.ResourcePods:             resource.MustParse("2000"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname:       name,
			corev1.LabelOSStable:       "linux",
			corev1.LabelArchStable:     architecture,
			corev1.LabelTopologyRegion: "sandbox",
			corev1.LabelTopologyZone:   zones[index%len(zones)],
		}},
		Status: corev1.NodeStatus{
			Capacity:    capacity,
			Allocatable: capacity,
			NodeInfo:    corev1.NodeSystemInfo{OperatingSystem: "linux", Architecture: architecture, KubeletVersion: "simulated"},
			Conditions: []corev1.NodeCondition{{
				Type:               corev1.NodeReady,
				Status:             corev1.ConditionTrue,
				Reason:             "KubeletReady",
				LastHeartbeatTime:  metav1.Now(),
				LastTransitionTime: metav1.Now(),
			}},
		},
	}
}
