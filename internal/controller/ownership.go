package controller

import (
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

var (
	shardsDesc       = prometheus.NewDesc("outrigger_shards", "The number of shards in force.", nil, nil)
	heldDesc         = prometheus.NewDesc("outrigger_shard_held", "1 if this replica is acting on the shard.", []string{"shard"}, nil)
	rolloutsDesc     = prometheus.NewDesc("outrigger_shard_rollouts", "Rollouts of the controller's own cluster in a shard that this replica holds.", []string{"shard"}, nil)
	handoversDesc    = prometheus.NewDesc("outrigger_shard_handovers_total", "Times that this replica has gained or lost a shard.", []string{"direction"}, nil)
	disagreementDesc = prometheus.NewDesc("outrigger_shards_disagreement", "1 while the replicas were not all started with the same number of shards.", nil, nil)
	rivalDesc        = prometheus.NewDesc("outrigger_waiting_for_argo_rollouts", "1 while an Argo Rollouts controller holds its Lease.", nil, nil)
)

// ownership exports who has what, as of each scrape.
type ownership struct{ manager *manager }

func (ownership) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{shardsDesc, heldDesc, rolloutsDesc, handoversDesc, disagreementDesc, rivalDesc} {
		out <- desc
	}
}

func (o ownership) Collect(out chan<- prometheus.Metric) {
	status := o.manager.election.Status()
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	flag := func(desc *prometheus.Desc, on bool, labels ...string) {
		if on {
			gauge(desc, 1, labels...)
		} else {
			gauge(desc, 0, labels...)
		}
	}
	gauge(shardsDesc, status.Count)
	flag(disagreementDesc, status.Disagreement)
	flag(rivalDesc, status.Rival != "")
	for number := range status.Count {
		held := slices.ContainsFunc(status.Terms, func(t *shard.Term) bool { return t.Shard == number && t.Open() })
		flag(heldDesc, held, strconv.Itoa(number))
		if held {
			gauge(rolloutsDesc, o.manager.load(number, status.Count).Rollouts, strconv.Itoa(number))
		}
	}
	out <- prometheus.MustNewConstMetric(handoversDesc, prometheus.CounterValue, float64(status.Gained), "gained")
	out <- prometheus.MustNewConstMetric(handoversDesc, prometheus.CounterValue, float64(status.Lost), "lost")
}
