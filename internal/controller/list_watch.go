package controller

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// listWatch feeds an informer with the objects of a namespace, or of all, that match a label selector.
func listWatch(client rest.Interface, resource, namespace, selector string, empty runtime.Object) *cache.ListWatch {
	request := func(o metav1.ListOptions) *rest.Request {
		o.LabelSelector = selector
		return client.Get().Namespace(namespace).Resource(resource).VersionedParams(&o, metav1.ParameterCodec)
	}
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			body, err := request(o).Stream(ctx)
			if err != nil {
				return nil, err
			}
			defer body.Close()
			return readList(body, empty)
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			if o.Watch = true; client.APIVersion() == rolloutResource.GroupVersion() {
				return watchArgo(ctx, request(o))
			}
			return request(o).Watch(ctx)
		},
	}
}

// readList trims each item as it arrives. An API server that cannot stream the first state of a watch sends
// all objects in one answer, which client-go would hold whole, and then again decoded. Asking for pages
// instead would send such a server to etcd, which takes several times as long.
func readList(body io.Reader, empty runtime.Object) (runtime.Object, error) {
	l, stream := listReader{empty: empty}, bufio.NewReaderSize(body, readBuffer)
	read := l.readJSON
	if start, _ := stream.Peek(len(protobufMagic)); string(start) == protobufMagic {
		read = l.readProtobuf
	}
	if err := read(stream); err != nil {
		return nil, fmt.Errorf("read the list: %w", err)
	}
	return &l.list, nil
}

const (
	readBuffer    = 32 << 10
	protobufMagic = "k8s\x00"
	// The numbers of protobuf fields: of the list in its envelope, and of its own two.
	contentField, metadataField, itemsField = 2, 1, 2
	lengthDelimited                         = 2
)

type listReader struct {
	empty runtime.Object
	list  internalversion.List
}

func (l *listReader) add(decode func(into runtime.Object) error) error {
	item := l.empty.DeepCopyObject()
	if err := decode(item); err != nil {
		return err
	}
	l.list.Items = append(l.list.Items, item)
	_, err := trim(item)
	return err
}

func (l *listReader) readJSON(body *bufio.Reader) error {
	stream := newStream(body)
	return eachMember(stream, func(name string) error {
		if name == "items" && stream.PeekKind() == '[' {
			return l.readItems(stream)
		}
		value, err := stream.ReadValue()
		if err == nil && name == "metadata" {
			err = decodeStored(value, &l.list.ListMeta)
		}
		return err
	})
}

func (l *listReader) readItems(stream *jsontext.Decoder) error {
	_, err := stream.ReadToken()
	for err == nil && stream.PeekKind() != ']' {
		var value jsontext.Value
		if value, err = stream.ReadValue(); err == nil {
			err = l.add(func(into runtime.Object) error { return decodeObject(value, into) })
		}
	}
	if err == nil {
		_, err = stream.ReadToken()
	}
	return err
}

func (l *listReader) readProtobuf(body *bufio.Reader) error {
	if _, err := body.Discard(len(protobufMagic)); err != nil {
		return err
	}
	var data bytes.Buffer
	found := false
	err := eachField(body, func(number uint64, content io.Reader) error {
		if number != contentField {
			return nil
		}
		found = true
		return eachField(bufio.NewReader(content), func(number uint64, field io.Reader) error {
			data.Reset()
			switch _, err := data.ReadFrom(field); {
			case err != nil:
				return err
			case number == metadataField:
				return l.list.ListMeta.Unmarshal(data.Bytes())
			case number != itemsField:
				return nil
			}
			return l.add(func(into runtime.Object) error {
				if message, ok := into.(interface{ Unmarshal([]byte) error }); ok {
					return message.Unmarshal(data.Bytes())
				}
				return fmt.Errorf("a %T has no protobuf form", into)
			})
		})
	})
	if err == nil && !found {
		return io.ErrUnexpectedEOF
	}
	return err
}

// eachField reads a message whose fields all have a length, as those of a list and of its envelope do.
func eachField(message *bufio.Reader, read func(number uint64, field io.Reader) error) error {
	for {
		tag, err := binary.ReadUvarint(message)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		number, wireType := tag>>3, tag&7
		if wireType != lengthDelimited {
			return fmt.Errorf("field %d has the wire type %d", number, wireType)
		}
		length, err := binary.ReadUvarint(message)
		if err != nil {
			return err
		}
		field := &io.LimitedReader{R: message, N: int64(length)}
		if err := read(number, field); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, field); err != nil {
			return err
		}
		if field.N != 0 {
			return io.ErrUnexpectedEOF
		}
	}
}
