package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

const (
	// crdCheckDelay lets the first passes go ahead. The API server builds the document when it is first asked.
	crdCheckDelay = 2 * time.Second
	// crdCheckPeriod is how soon a CRD is noticed that a sync has replaced.
	crdCheckPeriod = 10 * time.Minute
)

// watchCRD reports the fields of ours that the installed Rollout CRD would drop. It reads the OpenAPI
// document, which every user may, and not the CRD, which would take a cluster-wide right.
func (m *manager) watchCRD(ctx context.Context) {
	gauge := prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "outrigger_crd_missing_fields", Help: "Fields of Outrigger's own that the installed Rollout CRD would drop.",
	}, nil)
	m.metrics.labelled.MustRegister(gauge)
	defer m.metrics.labelled.Unregister(gauge)

	var reported []string
	for again := delay.Passed(ctx, crdCheckDelay); again; again = delay.Passed(ctx, crdCheckPeriod) {
		missing, err := m.api.missingFields(ctx)
		if err != nil {
			m.options.Logger.Debug("The Rollout CRD was not checked", "cause", err.Error())
			continue
		}
		gauge.WithLabelValues().Set(float64(len(missing)))
		if len(missing) > 0 && !slices.Equal(missing, reported) {
			m.options.Logger.Warn("The installed Rollout CRD lacks fields of Outrigger's, so the API server drops them from manifests",
				"fields", strings.Join(missing, ", "), "fix", "outrigger crds | kubectl apply --server-side --force-conflicts -f -")
		}
		reported = missing
	}
}

// outline is as much of an OpenAPI schema as says which fields are kept.
type outline struct {
	Properties map[string]*outline `json:"properties"`
	Items      *outline            `json:"items"`
	KeepsAll   bool                `json:"x-kubernetes-preserve-unknown-fields"`
}

// keeps takes a path such as "spec.steps[].pause".
func (o *outline) keeps(path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		name, isList := strings.CutSuffix(name, "[]")
		inner := o.Properties[name]
		if inner == nil {
			// The API server publishes no properties for an object that keeps unknown fields.
			return o.KeepsAll || len(o.Properties) == 0
		}
		if o = inner; isList && inner.Items != nil {
			o = inner.Items
		}
	}
	return true
}

func (a *api) missingFields(ctx context.Context) ([]string, error) {
	body, err := a.argo.Get().AbsPath("/openapi/v3/apis", v1alpha1.GroupVersion.String()).Stream(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the OpenAPI document: %w", err)
	}
	defer body.Close()
	var document struct {
		Components struct {
			Schemas struct {
				Rollout *outline `json:"io.argoproj.v1alpha1.Rollout"`
			} `json:"schemas"`
		} `json:"components"`
	}
	if err := jsonv2.UnmarshalRead(body, &document, asStored); err != nil {
		return nil, fmt.Errorf("decode the OpenAPI document: %w", err)
	}
	schema := document.Components.Schemas.Rollout
	if schema == nil {
		return nil, errors.New("the OpenAPI document has no Rollout")
	}
	return slices.DeleteFunc(rollout.Additions(), schema.keeps), nil
}
