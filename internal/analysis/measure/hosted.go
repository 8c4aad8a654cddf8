package measure

import (
	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/cloudwatch"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/datadog"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/graphite"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/influxdb"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/kayenta"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/newrelic"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/skywalking"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/wavefront"
)

// hostedSources are the providers for vendors' metric stores.
func hostedSources() []source {
	return []source{
		{func(p *v1alpha1.MetricProvider) bool { return p.CloudWatch != nil }, &cloudwatch.Provider{}},
		{func(p *v1alpha1.MetricProvider) bool { return p.Datadog != nil }, provider.Func(datadog.Measure)},
		{func(p *v1alpha1.MetricProvider) bool { return p.Graphite != nil }, provider.Func(graphite.Measure)},
		{func(p *v1alpha1.MetricProvider) bool { return p.Influxdb != nil }, provider.Func(influxdb.Measure)},
		{func(p *v1alpha1.MetricProvider) bool { return p.Kayenta != nil }, kayenta.Provider{}},
		{func(p *v1alpha1.MetricProvider) bool { return p.NewRelic != nil }, provider.Func(newrelic.Measure)},
		{func(p *v1alpha1.MetricProvider) bool { return p.SkyWalking != nil }, provider.Func(skywalking.Measure)},
		{func(p *v1alpha1.MetricProvider) bool { return p.Wavefront != nil }, provider.Func(wavefront.Measure)},
	}
}
