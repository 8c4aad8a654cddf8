package controller

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

func settledJSON(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/settled.yaml")
	if err == nil {
		text, err = yaml.YAMLToJSON(text)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

// filler makes objects that can be encoded, with most fields set.
func filler(seed int64) *randfill.Filler {
	return randfill.NewWithSeed(seed).NilChance(0.2).NumElements(0, 2).Funcs(
		func(m *json.RawMessage, c randfill.Continue) { *m = fmt.Appendf(nil, `{"n":[%d,null]}`, c.Int63()) },
		func(f *metav1.FieldsV1, _ randfill.Continue) { _ = f.UnmarshalJSON([]byte(`{"f:spec":{}}`)) },
		func(q *resource.Quantity, c randfill.Continue) {
			*q = resource.MustParse(fmt.Sprint(c.Intn(5000), "m"))
		},
	)
}

func decodesAsKubernetes[T any](t *testing.T) {
	for seed := range int64(40) {
		var object, got, want T
		filler(seed).Fill(&object)
		data, err := json.Marshal(&object)
		if err == nil {
			err = kjson.Unmarshal(data, &want)
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := decodeStored(data, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %v, -want +got:\n%s", seed, err, cmp.Diff(want, got))
		}
	}
}

func TestDecodingIsThatOfKubernetes(t *testing.T) {
	t.Run("Rollout", decodesAsKubernetes[v1alpha1.Rollout])
	t.Run("AnalysisRun", decodesAsKubernetes[v1alpha1.AnalysisRun])
	t.Run("Experiment", decodesAsKubernetes[v1alpha1.Experiment])
	t.Run("AnalysisTemplate", decodesAsKubernetes[v1alpha1.AnalysisTemplate])
	for _, spec := range []string{
		`"Replicas":3`, `"replicas":null`, `"replicas":1.0`, `"replicas":"1"`, `"replicas":2147483648`, `"unknown":{"a":[1]}`, `"restartAt":null`,
		`"selector":{"matchLabels":{"a":null,"b":"\ud800"}}`, `"template":null`, `"strategy":{"canary":{"steps":[null,{"pause":{}}],"maxSurge":null}}`,
	} {
		data := []byte(`{"spec":{` + spec + `}}`)
		var got lenientRollout
		var want v1alpha1.Rollout
		failure := kjson.Unmarshal(data, &want)
		if err := got.UnmarshalJSON(data); err != nil || (failure == nil) != (got.undecodable == nil) || (failure == nil && !reflect.DeepEqual(got.Rollout, want)) {
			t.Errorf("%s: got %+v, %v, %v; want %+v, %v", spec, got.Spec, got.undecodable, err, want.Spec, failure)
		}
	}
}

func TestWatchEvents(t *testing.T) {
	const head = `{"apiVersion":"argoproj.io/v1alpha1","kind":"Rollout",`
	describe := func(stream io.Reader) (events []string) {
		for decoder := newEventDecoder(io.NopCloser(stream)); ; {
			kind, object, err := decoder.Decode()
			switch object := object.(type) {
			case *lenientRollout:
				events = append(events, fmt.Sprint(kind, " ", object.Name, " ", object.undecodable != nil))
			case *metav1.Status:
				events = append(events, fmt.Sprint(kind, " ", object.Code))
			}
			if err != nil {
				return append(events, err.Error())
			}
		}
	}
	for stream, want := range map[string][]string{
		`{"type":"ADDED","object":` + settledJSON(t) + "}\n" +
			`{"type":"MODIFIED","object":` + head + `"metadata":{"name":"bad"},"spec":{"restartAt":"soon"}}}` + "\n" +
			`{ "object": {"metadata": {"name": "unsorted"}, "kind": "Rollout", "apiVersion": "argoproj.io/v1alpha1"}, "new": [1], "type": "DELETED" }` +
			`{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","code":410}}`: {"ADDED web false", "MODIFIED bad true", "DELETED unsorted false", "ERROR 410", "EOF"},
		`{"type":"ADDED","object":` + head: {"unexpected EOF"},
		`{"type":"ADDED"`:                  {"unexpected EOF"},
		`{"type":"ADDED"}`:                 {`a watch event has no object, or the unknown type "ADDED"`},
		`[]`:                               {"an object begins with ["},
	} {
		for _, reader := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if diff := cmp.Diff(want, describe(reader)); diff != "" {
				t.Errorf("%.40s: -want +got:\n%s", stream, diff)
			}
		}
	}
}

func BenchmarkWatchEvent(b *testing.B) {
	event := `{"type":"MODIFIED","object":` + settledJSON(b) + "}\n"
	stream := strings.NewReader("")
	decoder := newEventDecoder(io.NopCloser(stream))
	b.ReportAllocs()
	b.SetBytes(int64(len(event)))
	for b.Loop() {
		stream.Reset(event)
		kind, object, err := decoder.Decode()
		if err != nil || kind != watch.Modified {
			b.Fatal(kind, err)
		}
		_, _ = trim(object)
	}
}
