package controller

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/quantity"
)

// asStored spares the decoder a check for what the API server never sends.
var asStored = jsontext.AllowDuplicateNames(true)

// decodeStored gives what Kubernetes' own decoder gives, in one pass instead of two slower ones.
func decodeStored(data []byte, into any) error { return jsonv2.Unmarshal(data, into, storedOptions) }

var storedOptions = jsonv2.JoinOptions(asStored, jsonv2.WithUnmarshalers(jsonv2.UnmarshalFunc(func(data []byte, q *resource.Quantity) error {
	// Quantity's own method would take hours over an absurd exponent.
	if _, err := quantity.Parse(string(bytes.Trim(data, `"`))); errors.Is(err, quantity.ErrRange) {
		return err
	}
	return q.UnmarshalJSON(data)
})))

// lenientCodec reads the kinds of our own API. client-go's codec, which gets all else, would scan an
// object four times before the lenient form had its turn.
type lenientCodec struct {
	runtime.NegotiatedSerializer
	scheme *runtime.Scheme
}

var lenientCodecs = sync.OnceValue(func() lenientCodec {
	scheme := runtime.NewScheme()
	addKind(scheme, rolloutKind, &lenientRollout{})
	addKind(scheme, runKind, &lenientRun{})
	addKind(scheme, experimentKind, &lenientExperiment{})
	addKind(scheme, "AnalysisTemplate", &lenientTemplate{})
	addKind(scheme, "ClusterAnalysisTemplate", &lenientTemplate{})
	metav1.AddToGroupVersion(scheme, v1alpha1.GroupVersion)
	return lenientCodec{serializer.NewCodecFactory(scheme).WithoutConversion(), scheme}
})

func addKind[T runtime.Object](scheme *runtime.Scheme, kind string, example T) {
	scheme.AddKnownTypeWithName(v1alpha1.GroupVersion.WithKind(kind), example)
	scheme.AddKnownTypeWithName(v1alpha1.GroupVersion.WithKind(kind+"List"), &lenientList[T]{})
}

func (c lenientCodec) DecoderToVersion(general runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return c.NegotiatedSerializer.DecoderToVersion(lenientDecoder{general, c.scheme}, version)
}

type lenientDecoder struct {
	general runtime.Decoder
	scheme  *runtime.Scheme
}

func (d lenientDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	kind := kindOfStored(data)
	known := d.scheme.AllKnownTypes()[kind]
	if known == nil || (into != nil && reflect.TypeOf(into) != reflect.PointerTo(known)) {
		return d.general.Decode(data, defaults, into)
	}
	if into == nil {
		into = reflect.New(known).Interface().(runtime.Object)
	}
	return into, &kind, decodeObject(data, into)
}

// decodeObject spares a lenient form the scan that would find its end.
func decodeObject(data []byte, into runtime.Object) error {
	if lenient, ok := into.(jsonv2.Unmarshaler); ok {
		return lenient.UnmarshalJSON(data)
	}
	return decodeStored(data, into)
}

// kindOfStored relies on the sorted keys of a custom resource, and returns nothing if they come in another order.
func kindOfStored(data []byte) schema.GroupVersionKind {
	after, ours := bytes.CutPrefix(data, storedPrefix)
	kind, _, _ := bytes.Cut(after, []byte(`"`))
	if !ours {
		return schema.GroupVersionKind{}
	}
	return v1alpha1.GroupVersion.WithKind(string(kind))
}

var storedPrefix = []byte(`{"apiVersion":"` + v1alpha1.GroupVersion.String() + `","kind":"`)

// watchArgo stands in for request.Watch, which would scan and copy each event three times to get at its object.
func watchArgo(ctx context.Context, request *rest.Request) (watch.Interface, error) {
	body, err := request.Throttle(nil).Stream(ctx)
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcherWithLogger(klog.FromContext(ctx), newEventDecoder(body), reporter), nil
}

type eventDecoder struct {
	body    io.Closer
	stream  *jsontext.Decoder
	objects runtime.Decoder
}

func newEventDecoder(body io.ReadCloser) *eventDecoder {
	codec := lenientCodecs()
	info, _ := runtime.SerializerInfoForMediaType(codec.SupportedMediaTypes(), runtime.ContentTypeJSON) // JSON is built in.
	return &eventDecoder{body, newStream(body), codec.DecoderToVersion(info.Serializer, nil)}
}

func (d *eventDecoder) Close() { d.body.Close() }

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	event, err := d.next()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		// Only in this form is it taken for a broken connection, after which the watch resumes without a new list.
		err = io.ErrUnexpectedEOF
	}
	return event.Type, event.Object, err
}

func (d *eventDecoder) next() (event watch.Event, err error) {
	if err := eachMember(d.stream, func(name string) error {
		value, err := d.stream.ReadValue()
		switch {
		case err != nil:
		case name == "type":
			err = decodeStored(value, &event.Type)
		case name == "object":
			event.Object, err = runtime.Decode(d.objects, value)
		}
		return err
	}); err != nil {
		return event, err
	}
	switch event.Type {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark, watch.Error:
		if event.Object != nil {
			return event, nil
		}
	}
	return event, fmt.Errorf("a watch event has no object, or the unknown type %q", event.Type)
}

// newStream lets through what only the decoding of one object should judge.
func newStream(body io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(body, asStored, jsontext.AllowInvalidUTF8(true))
}

// eachMember reads a JSON object. read must take the member's value from the stream.
func eachMember(stream *jsontext.Decoder, read func(name string) error) error {
	if open, err := stream.ReadToken(); err != nil {
		return err
	} else if open.Kind() != '{' {
		return fmt.Errorf("an object begins with %s", open.Kind())
	}
	for {
		token, err := stream.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := read(token.String()); err != nil {
			return err
		}
	}
}
