package controller

import "k8s.io/apimachinery/pkg/types"

// seriesName is a metric that is made at each scrape. Its labels come after those of its object.
type seriesName struct {
	name, help string
	labels     []string
}

func objectDesc(name, help string, labels ...string) *seriesName {
	if len(labels) > maxLabels {
		// At start-up, and not in a scrape.
		panic(name + " has more labels than maxLabels")
	}
	return &seriesName{name, help, labels}
}

// series are those of one cluster, or of one object in it.
type series struct {
	*scrape
	cluster string
	object  uint32
}

// in takes the name of a managed cluster, or none for the controller's own.
func (s *scrape) in(cluster string) series {
	if cluster == "" {
		return series{scrape: s}
	}
	return series{scrape: s, cluster: labelPair("cluster", cluster) + ","}
}

func (s series) of(key types.NamespacedName) series {
	s.object = uint32(len(s.objects))
	s.objects = append(s.objects, objectText{s.cluster, labelPair("name", key.Name) + "," + labelPair("namespace", key.Namespace)})
	return s
}

func shapeOf(desc *seriesName, labels []string) shape {
	s := shape{desc: desc}
	copy(s.labels[:len(labels)], labels)
	return s
}

func (s series) gauge(desc *seriesName, value float64, labels ...string) {
	s.add("gauge", s.object, shapeOf(desc, labels), value)
}

func (s series) flag(desc *seriesName, on bool, labels ...string) {
	if on {
		s.gauge(desc, 1, labels...)
	} else {
		s.gauge(desc, 0, labels...)
	}
}

func (s series) counter(desc *seriesName, value uint64, labels ...string) {
	s.add("counter", s.object, shapeOf(desc, labels), float64(value))
}

// histogram takes the number of observations within each bound, and the count and the sum of all.
func (s series) histogram(desc *seriesName, bounds []string, within []uint64, count uint64, sum float64) {
	add := func(suffix, bound string, value float64) {
		s.add("histogram", s.object, shape{desc: desc, suffix: suffix, bound: bound}, value)
	}
	for i, bound := range bounds {
		add("_bucket", bound, float64(within[i]))
	}
	add("_bucket", "+Inf", float64(count))
	add("_sum", "", sum)
	add("_count", "", float64(count))
}

// addSeries adds all that this replica has to say of the cluster's objects.
func (m *manager) addSeries(out series) {
	m.metrics.requests.addSeries(out)
	for kind, loop := range m.metrics.loops {
		loop.addSeries(out, func(key types.NamespacedName) bool { return m.owns(kind, key) })
	}
	m.addAnalysisSeries(out)
	for _, a := range m.areas {
		for _, item := range a.caches.rollouts.GetStore().List() {
			if ro := item.(*lenientRollout); m.election.Term(keyOf(ro).String()) != nil {
				out.of(keyOf(ro)).ofRollout(&ro.Rollout)
			}
		}
	}
}
