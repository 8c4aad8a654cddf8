package cloudwatch

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// form is a GetMetricData call in AWS's Query protocol.
func form(queries []v1alpha1.CloudWatchMetricDataQuery, start, end time.Time) (url.Values, error) {
	if len(queries) == 0 {
		return nil, errors.New("cloudWatch.metricDataQueries is empty")
	}
	f := url.Values{
		"Action":    {"GetMetricData"},
		"Version":   {"2010-08-01"},
		"StartTime": {start.UTC().Format(time.RFC3339)},
		"EndTime":   {end.UTC().Format(time.RFC3339)},
	}
	for i, query := range queries {
		if err := (member{f, fmt.Sprintf("MetricDataQueries.member.%d.", i+1)}).query(query); err != nil {
			return nil, fmt.Errorf("cloudWatch.metricDataQueries[%d]: %w", i, err)
		}
	}
	return f, nil
}

// member writes the fields of one query into a form.
type member struct {
	form   url.Values
	prefix string
}

func (m member) query(q v1alpha1.CloudWatchMetricDataQuery) error {
	if (q.Expression == nil) == (q.MetricStat == nil) {
		return errors.New("set exactly one of expression and metricStat")
	}
	m.set("Id", &q.Id)
	m.set("Expression", q.Expression)
	m.set("Label", q.Label)
	if q.ReturnData != nil {
		m.set("ReturnData", new(strconv.FormatBool(*q.ReturnData)))
	}
	if q.Period != nil {
		if err := m.period("Period", *q.Period); err != nil {
			return err
		}
	}
	stat := q.MetricStat
	if stat == nil {
		return nil
	}
	m.set("MetricStat.Stat", &stat.Stat)
	m.set("MetricStat.Unit", &stat.Unit)
	m.set("MetricStat.Metric.Namespace", stat.Metric.Namespace)
	m.set("MetricStat.Metric.MetricName", &stat.Metric.MetricName)
	for i, dimension := range stat.Metric.Dimensions {
		key := fmt.Sprintf("MetricStat.Metric.Dimensions.member.%d.", i+1)
		m.set(key+"Name", &dimension.Name)
		m.set(key+"Value", &dimension.Value)
	}
	return m.period("MetricStat.Period", stat.Period)
}

func (m member) set(key string, value *string) {
	if value != nil && *value != "" {
		m.form.Set(m.prefix+key, *value)
	}
}

func (m member) period(key string, period intstr.IntOrString) error {
	if seconds, err := strconv.Atoi(period.String()); err != nil || seconds < 1 {
		return fmt.Errorf("period must be a positive number of seconds, not %q", period.String())
	}
	m.set(key, new(period.String()))
	return nil
}
