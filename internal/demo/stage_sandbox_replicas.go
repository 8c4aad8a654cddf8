package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// replicaNames end in no ordinal, so that neither replica has a better claim to the Lease.
var replicaNames = []string{"replica-a", "replica-b"}

const logTailLines = 10

// replicaProcesses is "outrigger controller", run by this same binary once for each name.
type replicaProcesses struct {
	client  client.Reader
	running map[string]*replicaProcess
}

type replicaProcess struct {
	*tether.Process
	// dismissed means that its exit is intended.
	dismissed atomic.Bool
}

// start calls failed if a replica exits without having been killed.
func (r *replicaProcesses) start(cluster *sandbox.Cluster, name string, failed func(error)) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(cluster.Dir(), "controller-"+name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(self, "controller", "--metricsPort=-1", "--healthzPort=-1")
	cmd.Dir, cmd.Stdout, cmd.Stderr = cluster.Dir(), log, log
	// Nothing is inherited: the user's variables could name another cluster, Lease or number of shards.
	cmd.Env = []string{"HOME=" + cluster.Dir(), "KUBECONFIG=" + cluster.Kubeconfig(), "POD_NAMESPACE=" + controller.DefaultNamespace, "POD_NAME=" + name}
	process, err := tether.Start(cmd)
	if err != nil {
		return err
	}
	replica := &replicaProcess{Process: process}
	r.running[name] = replica
	go func() {
		<-replica.Done()
		if !replica.dismissed.Load() {
			failed(fmt.Errorf("the controller's %s stopped unexpectedly (%s). Its log ends:\n%s", name, cmd.ProcessState, logTail(log.Name())))
		}
	}()
	return nil
}

func logTail(path string) string {
	log, err := os.ReadFile(path)
	if err != nil {
		return "  " + err.Error()
	}
	all := lines(strings.TrimSpace(string(log)))
	return "  " + strings.Join(all[max(0, len(all)-logTailLines):], "\n  ")
}

func (r *replicaProcesses) Election(ctx context.Context) (election, error) {
	var leases coordinationv1.LeaseList
	if err := r.client.List(ctx, &leases, client.InNamespace(controller.DefaultNamespace)); err != nil {
		return election{}, fmt.Errorf("read the controller's Leases: %w", err)
	}
	report := shard.Describe(leases.Items, shard.LeaseName(""), time.Now())
	e := election{holder: r.nameOf(report.Shards[0].Holder), since: report.Shards[0].Since}
	for _, member := range report.Replicas {
		if name := r.nameOf(member.Identity); name != "" && name != e.holder {
			e.standbys = append(e.standbys, name)
		}
	}
	return e, nil
}

// nameOf reads an identity such as "outrigger/replica-a_<id>". It is empty for a stranger's.
func (r *replicaProcesses) nameOf(identity string) string {
	for name := range r.running {
		if strings.Contains(identity, "/"+name+"_") {
			return name
		}
	}
	return ""
}

func (r *replicaProcesses) Kill(name string) {
	r.running[name].dismissed.Store(true)
	r.running[name].Kill()
}

func (r *replicaProcesses) killAll() {
	for name := range r.running {
		r.Kill(name)
	}
}
