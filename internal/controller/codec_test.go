package controller

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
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
		`[]`:                               {"a watch event begins with ["},
	} {
		for _, reader := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			if diff := cmp.Diff(want, describe(reader)); diff != "" {
				t.Errorf("%.40s: -want +got:\n%s", stream, diff)
			}
		}
	}
}

func TestFirstListComesInTrimmedPages(t *testing.T) {
	const pages = 3
	item := settledJSON(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if !query.Has("limit") || query.Has("resourceVersion") || query.Get("labelSelector") != "app" {
			t.Errorf("asked for %s", r.URL)
		}
		page, _ := strconv.Atoi(query.Get("continue"))
		next := ""
		if page+1 < pages {
			next = strconv.Itoa(page + 1)
		}
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		fmt.Fprintf(w, `{"apiVersion":"argoproj.io/v1alpha1","items":[%s],"kind":"RolloutList","metadata":{"resourceVersion":"7","continue":%q}}`, item, next)
	}))
	defer server.Close()
	clients, err := newClients(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	list, err := listWatch(clients.argo, "rollouts", "", "app").ListWithContext(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		t.Fatal(err)
	}
	items, _ := meta.ExtractList(list)
	if whole := list.(metav1.ListInterface); len(items) != pages || whole.GetResourceVersion() != "7" || whole.GetContinue() != "" {
		t.Fatalf("got %d items in %+v", len(items), whole)
	}
	for _, item := range items {
		if ro := item.(*lenientRollout); ro.Name != "web" || ro.ManagedFields != nil {
			t.Errorf("want web, trimmed; got %+v", ro.ObjectMeta)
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
