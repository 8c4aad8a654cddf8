package sandbox

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.jsonl"
)

// auditPolicy leaves out the sandbox's own programs, which all use the administrator's token.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - level: Request
    userGroups: ["system:serviceaccounts"]
    verbs: [create, update, patch, delete, deletecollection]
`

// AuditEvent is a write as the API server recorded it, whether or not it succeeded.
type AuditEvent struct {
	Verb string `json:"verb"`
	URI  string `json:"requestURI"`
	User struct {
		Name string `json:"username"`
	} `json:"user"`
	Object struct {
		Resource    string `json:"resource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
		Subresource string `json:"subresource"`
	} `json:"objectRef"`
	// Body is the object or the patch that was sent.
	Body     json.RawMessage `json:"requestObject"`
	Response struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	Received  time.Time `json:"requestReceivedTimestamp"`
	Completed time.Time `json:"stageTimestamp"`
}

// auditLog is what has been read so far, so that polling it is cheap.
type auditLog struct {
	mu     sync.Mutex
	offset int64
	events []AuditEvent
}

// AuditLog returns the writes of service accounts so far, in the order of their completion. It needs Options.Audit.
func (c *Cluster) AuditLog() ([]AuditEvent, error) {
	c.audit.mu.Lock()
	defer c.audit.mu.Unlock()
	if err := c.audit.catchUp(c.dir.file(auditLogFile)); err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return slices.Clone(c.audit.events), nil
}

func (a *auditLog) catchUp(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(a.offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // A line without its end is still being written.
		}
		var event AuditEvent
		if err == nil {
			err = json.Unmarshal(line, &event)
		}
		if err != nil {
			return err
		}
		a.events, a.offset = append(a.events, event), a.offset+int64(len(line))
	}
}
