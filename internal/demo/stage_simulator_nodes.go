package demo

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sim"
)

// nodes stands in for a scheduler, since the simulator's pods run nowhere.
type nodes struct {
	open []string
	// of is the node of each pod, by name.
	of map[string]string
}

func allNodes() (names []string) {
	for i := range sandbox.DefaultNodes {
		names = append(names, fmt.Sprintf("node-%d", i+1))
	}
	return names
}

// schedule puts each new pod on the open node that has the fewest of these pods.
func (n *nodes) schedule(pods []sim.Pod) {
	load := map[string]int{}
	for _, pod := range pods {
		load[n.of[pod.Name]]++
	}
	for _, pod := range pods {
		if n.of[pod.Name] == "" && len(n.open) > 0 {
			n.of[pod.Name] = slices.MinFunc(n.open, func(a, b string) int { return cmp.Compare(load[a], load[b]) })
			load[n.of[pod.Name]]++
		}
	}
}

func (st *simulatorStage) Cordon(_ context.Context, closed func(node string) bool) error {
	st.nodes.open = slices.DeleteFunc(allNodes(), closed)
	return nil
}

func (st *simulatorStage) Evict(_ context.Context, s *subject, pod string) (bool, error) {
	defer st.noteTraffic(s)
	return st.clusters[s].Evict(pod), nil
}
