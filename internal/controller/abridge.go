package controller

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// excerpt says what to keep of a protobuf message, by field number.
type excerpt struct {
	// Without keep, every field stays.
	keep  func(protowire.Number) bool
	inner map[protowire.Number]*excerpt
}

// replicaSetExcerpt leaves out most of what trim drops, which would take most of the time to decode.
var replicaSetExcerpt = func() *excerpt {
	const metadata, managedFields, spec, template, affinity = 1, 17, 2, 3, 18
	pod := &excerpt{keep: func(field protowire.Number) bool { return field == affinity }}
	return &excerpt{inner: map[protowire.Number]*excerpt{
		metadata: {keep: func(field protowire.Number) bool { return field != managedFields }},
		spec:     within(template, within(spec, pod)),
	}}
}()

func within(field protowire.Number, e *excerpt) *excerpt {
	return &excerpt{inner: map[protowire.Number]*excerpt{field: e}}
}

// abridge appends what stays of a message. Whatever it cannot read stays, for the decoder to report.
func (e *excerpt) abridge(out, message []byte) []byte {
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return append(out, message...)
		}
		field := message[:size]
		message = message[size:]
		switch inner := e.inner[number]; {
		case e.keep != nil && !e.keep(number):
		case inner != nil && wireType == protowire.BytesType:
			_, _, tagSize := protowire.ConsumeTag(field)
			content, _ := protowire.ConsumeBytes(field[tagSize:])
			out = protowire.AppendBytes(append(out, field[:tagSize]...), inner.abridge(nil, content))
		default:
			out = append(out, field...)
		}
	}
	return out
}

// abridgingCodec is for the watch of ReplicaSets.
type abridgingCodec struct{ runtime.NegotiatedSerializer }

func (c abridgingCodec) DecoderToVersion(general runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return c.NegotiatedSerializer.DecoderToVersion(abridgingDecoder{general}, version)
}

type abridgingDecoder struct{ general runtime.Decoder }

// replicaSetPrefix is how the envelope of a ReplicaSet begins: with its apiVersion and its kind.
var (
	replicaSetPrefix   = []byte(protobufMagic + "\x0a\x15\x0a\x07apps/v1\x12\x0aReplicaSet")
	replicaSetEnvelope = within(contentField, replicaSetExcerpt)
)

func (d abridgingDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if rest, ok := bytes.CutPrefix(data, replicaSetPrefix); ok {
		data = replicaSetEnvelope.abridge(bytes.Clone(replicaSetPrefix), rest)
	}
	return d.general.Decode(data, defaults, into)
}
