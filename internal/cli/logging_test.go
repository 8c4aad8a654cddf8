package cli

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// brokenBody answers every request with a body that cannot be read.
type brokenBody struct{ err error }

func (b brokenBody) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(b.err))}, nil
}

func TestACancelledReadIsNoError(t *testing.T) {
	defer klog.CaptureState().Restore()
	for cause, wantError := range map[error]bool{context.Canceled: false, context.DeadlineExceeded: true} {
		var log strings.Builder
		if _, _, err := (&logFlags{level: "info"}).open(&log); err != nil {
			t.Fatal(err)
		}
		client := kubernetes.NewForConfigOrDie(&rest.Config{Host: "http://127.0.0.1", Transport: brokenBody{cause}})
		ctx := klog.NewContext(t.Context(), klog.Background().WithValues("page", "shop"))
		if _, err := client.CoreV1().Pods("shop").List(ctx, metav1.ListOptions{}); err == nil {
			t.Errorf("%v: the list succeeded", cause)
		}
		if got := strings.Contains(log.String(), "level=ERROR"); got != wantError {
			t.Errorf("%v: the log is %q", cause, &log)
		}
	}
}
