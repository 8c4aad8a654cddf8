package demo

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// createTemplates points them at the monitor, which it starts if there are any.
func (st *sandboxStage) createTemplates(ctx context.Context, templates []template) error {
	if len(templates) == 0 {
		return nil
	}
	url, err := st.startMonitor()
	if err != nil {
		return fmt.Errorf("start the monitor: %w", err)
	}
	for _, t := range templates {
		meta, spec := metav1.ObjectMeta{Name: t.ref.Name, Namespace: t.namespace}, *t.spec.DeepCopy()
		for _, metric := range spec.Metrics {
			metric.Provider.Web.URL = strings.Replace(metric.Provider.Web.URL, monitorURL, url, 1)
		}
		if t.ref.Cluster {
			err = st.client.Create(ctx, &v1alpha1.ClusterAnalysisTemplate{ObjectMeta: meta, Spec: spec})
		} else if err = st.ensureNamespace(ctx, t.namespace); err == nil {
			err = st.client.Create(ctx, &v1alpha1.AnalysisTemplate{ObjectMeta: meta, Spec: spec})
		}
		if err != nil {
			return errorAt(t.source, "", err)
		}
	}
	return nil
}

// startMonitor serves on loopback for as long as the stage lives.
func (st *sandboxStage) startMonitor() (url string, err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+successRatePath, st.serveSuccessRate)
	mux.HandleFunc("GET "+standInPath, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, true) })
	server := &http.Server{Handler: mux, ReadHeaderTimeout: requestTimeout}
	go func() { st.end(fmt.Errorf("the monitor stopped: %w", server.Serve(listener))) }()
	context.AfterFunc(st.life, func() { _ = server.Close() }) // Nobody is left to tell.
	return "http://" + listener.Addr().String(), nil
}

func (st *sandboxStage) serveSuccessRate(w http.ResponseWriter, r *http.Request) {
	var pods corev1.PodList
	if err := st.client.List(r.Context(), &pods, client.HasLabels{v1alpha1.HashLabel}); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	var ready []map[string]string
	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.Labels[v1alpha1.HashLabel] == r.FormValue("hash") && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		}) {
			ready = append(ready, pod.Annotations)
		}
	}
	if rate, known := successRate(ready); known {
		fmt.Fprint(w, rate)
	} else {
		http.Error(w, "no pod of that revision is ready", http.StatusServiceUnavailable)
	}
}

func (st *sandboxStage) runsOf(ctx context.Context, ro *v1alpha1.Rollout) (runs []*v1alpha1.AnalysisRun, err error) {
	var list v1alpha1.AnalysisRunList
	if err := st.client.List(ctx, &list, client.InNamespace(ro.Namespace)); err != nil {
		return nil, fmt.Errorf("read the AnalysisRuns of Rollout %s: %w", ro.Name, err)
	}
	for i := range list.Items {
		if metav1.IsControlledBy(&list.Items[i], ro) {
			runs = append(runs, &list.Items[i])
		}
	}
	return runs, nil
}
