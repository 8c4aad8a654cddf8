//go:build linux

package takeover

import (
	"context"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/migrate"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// peerEnv is the absolute path of a real Argo Rollouts controller, v1.9 or later.
const peerEnv = "OUTRIGGER_PEER_CONTROLLER"

// TestAgainstArgoRollouts has each product take a fleet to the same places, and passes both fleets to the other.
func TestAgainstArgoRollouts(t *testing.T) {
	if os.Getenv(peerEnv) == "" {
		t.Skipf("set %s to the path of an Argo Rollouts controller", peerEnv)
	}
	// That controller listens on every address.
	sandboxtest.InOwnNetwork(t, func(t *testing.T) { sandboxtest.Binary(t) }, func(t *testing.T) {
		cluster := sandboxtest.Start(t, sandbox.Options{})
		home, theirs, ours := newSpace(t, cluster), newSpace(t, cluster), newSpace(t, cluster)

		peer := home.startPeer()
		theirs.launchFleet(func(*v1alpha1.RolloutSpec) {})
		before, told := theirs.positions(fleet...), theirs.accounts()
		forecast := map[string]string{}
		for _, name := range fleet {
			forecast[name] = "untouched"
		}
		forecast["stuck"] = "continues"
		wantEqual(t, "the forecast", forecast, verdicts(theirs.migrate(), migrate.Warning))

		outrigger := home.startOutrigger()
		outrigger.AwaitLog("Argo Rollouts")
		home.wantText(home.outrigger("shards"), 0, "Outrigger waits until it stops")
		peer.Stop()
		home.awaitHolder(true)
		for _, name := range fleet {
			theirs.edit(name, addAll)
		}
		theirs.prod(fleet...)
		wantEqual(t, "after Outrigger took over", before, theirs.positions(fleet...))

		ours.launchFleet(addAll)
		oursBefore := ours.positions(fleet...)
		t.Logf("how the two tell of the same releases (-Argo Rollouts +Outrigger):\n%s", cmp.Diff(told, ours.accounts(), sameButForTimes...))
		wantEqual(t, "safe to hand back", true, ours.migrate("--back").Safe)

		peer = home.startPeer()
		peer.AwaitLog("outrigger/")
		home.awaitHolder(true)
		outrigger.Stop()
		home.awaitHolder(false)
		theirs.prod(fleet...)
		ours.prod(fleet...)
		wantEqual(t, "its own Rollouts after Argo Rollouts took them back", before, theirs.positions(fleet...))
		wantEqual(t, "Outrigger's Rollouts after Argo Rollouts took them over", oursBefore, ours.positions(fleet...))

		home.startOutrigger("--instance-id=trial").AwaitLog("Managing Rollouts")
		for _, name := range fleet {
			ours.setInstance(name, "trial")
		}
		ours.prod(fleet...)
		wantEqual(t, "after moving by label", oursBefore, ours.positions(fleet...))
		// At a start it looks at every Service, and now finds some whose Rollouts are not its own.
		peer.Stop()
		home.startPeer()
		theirs.prod(fleet...)
		ours.prod(fleet...)
		wantEqual(t, "the moved Rollouts after Argo Rollouts restarted", oursBefore, ours.positions(fleet...))
		wantEqual(t, "the Rollouts that stayed", before, theirs.positions(fleet...))
		for _, name := range fleet {
			ours.setInstance(name, "")
		}
		ours.prod(fleet...)
		wantEqual(t, "after moving back by label", oursBefore, ours.positions(fleet...))

		for _, name := range []string{"paused", "routed"} {
			ours.command(name, `{"pauseConditions":null}`)
			ours.awaitPause(name, timedPause)
		}
	})
}

func (s *space) startPeer() *sandboxtest.Process {
	s.t.Helper()
	return s.start(os.Getenv(peerEnv), "--kubeconfig="+s.cluster.Kubeconfig())
}

func (s *space) awaitHolder(outrigger bool) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, "the Lease to change hands", func(ctx context.Context) error {
		var lease coordinationv1.Lease
		if err := s.client.Get(ctx, client.ObjectKey{Name: shard.LeaseName("")}, &lease); err != nil {
			return err
		}
		holder := ptr.Deref(lease.Spec.HolderIdentity, "")
		return sandboxtest.Expect(holder != "" && shard.IsOutrigger(holder) == outrigger, "the holder is %q", holder)
	})
}

// account is what a controller has told users about a Rollout.
type account struct {
	Status v1alpha1.RolloutStatus
	Events []string
}

var sameButForTimes = []cmp.Option{
	cmp.Comparer(func(a, b metav1.Time) bool { return a.IsZero() == b.IsZero() }),
	cmp.Comparer(func(a, b *metav1.Time) bool { return a.IsZero() == b.IsZero() }),
	cmp.Comparer(func(a, b *int64) bool { return (a == nil) == (b == nil) }),
	cmpopts.IgnoreFields(v1alpha1.RolloutStatus{}, "ObservedGeneration"),
	cmpopts.SortSlices(func(a, b v1alpha1.RolloutCondition) bool { return a.Type < b.Type }),
}

func (s *space) accounts() map[string]account {
	s.t.Helper()
	var events corev1.EventList
	s.must(s.client.List(s.t.Context(), &events, client.MatchingFields{"involvedObject.kind": "Rollout"}))
	all := map[string]account{}
	for _, name := range fleet {
		seen := map[string]bool{}
		for _, event := range events.Items {
			// That one's message has the namespace in it.
			if event.InvolvedObject.Name == name && event.Reason != "RolloutAddedToInformer" {
				seen[event.Type+" "+event.Reason+": "+event.Message] = true
			}
		}
		all[name] = account{s.get(name).Status, slices.Sorted(maps.Keys(seen))}
	}
	return all
}
