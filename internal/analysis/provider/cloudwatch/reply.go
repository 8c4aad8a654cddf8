package cloudwatch

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Series is one entry of the result. Conditions use its field names, which are those of AWS's
// MetricDataResult. The newest point comes first.
type Series struct {
	Id         string //nolint:revive,staticcheck // Conditions know the field by this name.
	Label      string
	StatusCode string
	Messages   []Message   `xml:"Messages>member"`
	Timestamps []time.Time `xml:"Timestamps>member"`
	Values     []float64   `xml:"-"`
}

// Message is a remark of CloudWatch's on a call or a series.
type Message struct {
	Code, Value string
}

// entry has its values as text, because the decoder reads an empty number as 0: a perfect error rate.
type entry struct {
	Series
	Texts []string `xml:"Values>member"`
}

type page struct {
	XMLName   xml.Name  `xml:"GetMetricDataResponse"`
	Series    []entry   `xml:"GetMetricDataResult>MetricDataResults>member"`
	Messages  []Message `xml:"GetMetricDataResult>Messages>member"`
	NextToken string    `xml:"GetMetricDataResult>NextToken"`
}

// merge adds a page to the series of the pages before it.
func merge(all []Series, p *page) ([]Series, error) {
	// A message on the whole call says that only a part of it was carried out.
	if len(p.Messages) > 0 {
		return nil, fmt.Errorf("the reply is incomplete%s", remarks(p.Messages))
	}
	earlier := len(all)
	for _, e := range p.Series {
		s := e.Series
		for _, text := range e.Texts {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil {
				return nil, fmt.Errorf("query %q has the value %q, which is not a number", s.Id, text)
			}
			s.Values = append(s.Values, value)
		}
		if s.StatusCode != "Complete" && s.StatusCode != "PartialData" {
			return nil, unfinished(s)
		}
		// A search expression gives many series the same id, so the label tells them apart.
		i := slices.IndexFunc(all[:earlier], func(e Series) bool { return e.Id == s.Id && e.Label == s.Label })
		if i < 0 {
			all = append(all, s)
			continue
		}
		all[i].StatusCode = s.StatusCode
		all[i].Messages = append(all[i].Messages, s.Messages...)
		all[i].Timestamps = append(all[i].Timestamps, s.Timestamps...)
		all[i].Values = append(all[i].Values, s.Values...)
	}
	return all, nil
}

// complete checks, after the last page, that every query was answered in full. A missing entry
// would also move the others up, so that result[0] was another query's.
func complete(all []Series, queries []v1alpha1.CloudWatchMetricDataQuery) error {
	for _, s := range all {
		if s.StatusCode != "Complete" {
			return unfinished(s)
		}
	}
	for _, q := range queries {
		wanted := q.ReturnData == nil || *q.ReturnData
		if wanted && !slices.ContainsFunc(all, func(s Series) bool { return s.Id == q.Id }) {
			return fmt.Errorf("no data: the reply has no entry for query %q", q.Id)
		}
	}
	if len(all) == 0 {
		return errors.New("no data: returnData is false in every query")
	}
	return nil
}

func unfinished(s Series) error {
	return fmt.Errorf("query %q has the status %q%s", s.Id, s.StatusCode, remarks(s.Messages))
}

func remarks(messages []Message) string {
	var text strings.Builder
	for _, m := range messages {
		fmt.Fprintf(&text, ": %s (%s)", m.Value, m.Code)
	}
	return text.String()
}
