package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"k8s.io/client-go/rest"
)

// stored is an object as etcd holds it. The API server reads JSON for every kind.
type stored struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

func storedAt(resource, namespace, name string, object []byte) stored {
	return stored{Key: fmt.Appendf(nil, "/registry/%s/%s/%s", resource, namespace, name), Value: object}
}

// store puts the objects of count items straight into etcd, as restoring a backup does. Through the API server,
// a copy would take a second write for its status, lose its generation and field managers, and cost many times more.
func (s *site) store(ctx context.Context, count int, objectsOf func(i int) ([]stored, error)) error {
	config := s.cluster.EtcdConfig()
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	const batch = 20 // etcd takes 128 operations and 1.5 MiB at a time.
	type operation struct {
		Put stored `json:"request_put"`
	}
	for from := 0; from < count; from += batch {
		var operations []operation
		for i := from; i < min(from+batch, count); i++ {
			objects, err := objectsOf(i)
			if err != nil {
				return err
			}
			for _, object := range objects {
				operations = append(operations, operation{object})
			}
		}
		body, err := json.Marshal(map[string][]operation{"success": operations})
		if err == nil {
			err = post(ctx, client, config.Host+"/v3/kv/txn", body)
		}
		if err != nil {
			return fmt.Errorf("write to etcd: %w", err)
		}
	}
	return nil
}

func post(ctx context.Context, client *http.Client, url string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return err
}
