package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// Stored is one change to what the cluster keeps in etcd.
type Stored struct {
	// Revision is the resourceVersion that the change gave its object. It orders changes of all kinds.
	Revision int64 `json:"mod_revision,string"`
	// Key is a path such as /registry/pods/default/web.
	Key []byte `json:"key"`
	// Value is the object in protobuf or JSON, without its resourceVersion. It is empty for a deletion.
	Value []byte `json:"value"`
}

var errGap = errors.New("changes were lost")

// FollowStorage calls each for every change since the cluster began, in order, until ctx ends. Unlike a watch
// of the API server it covers all kinds at once, and goes through restarts of that and of etcd. If it ever
// misses a revision it returns an error, so it must begin before etcd is first compacted, after 5 minutes.
func (c *Cluster) FollowStorage(ctx context.Context, each func(Stored)) error {
	last := int64(1) // That of an empty etcd.
	for {
		if err := c.watchStorage(ctx, &last, each); errors.Is(err, errGap) {
			return err
		}
		if !delay.Passed(ctx, pollInterval) {
			return nil
		}
	}
}

// watchStorage uses etcd's JSON gateway, which needs no client library.
func (c *Cluster) watchStorage(ctx context.Context, last *int64, each func(Stored)) error {
	// A range from the zero byte to the zero byte is every key.
	query := fmt.Sprintf(`{"create_request": {"key": "AA==", "range_end": "AA==", "start_revision": "%d"}}`, *last+1)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcdURL+"/v3/watch", strings.NewReader(query))
	if err != nil {
		return err
	}
	response, err := c.etcd.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for stream := json.NewDecoder(response.Body); ; {
		var message struct {
			Result struct {
				Compacted int64 `json:"compact_revision,string"`
				Events    []struct {
					Change Stored `json:"kv"`
				} `json:"events"`
			} `json:"result"`
		}
		if err := stream.Decode(&message); err != nil {
			return err
		}
		if message.Result.Compacted > 0 {
			return fmt.Errorf("%w: etcd has dropped those from revision %d to %d", errGap, *last+1, message.Result.Compacted)
		}
		// Every revision changes a key, and one message has all the changes of a revision.
		for _, event := range message.Result.Events {
			if step := event.Change.Revision - *last; step < 0 || step > 1 {
				return fmt.Errorf("%w: revision %d follows %d", errGap, event.Change.Revision, *last)
			}
			*last = event.Change.Revision
			each(event.Change)
		}
	}
}
