package view

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func TestAWaitForTheControllerIsShownAfterASlowRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var reads int
		var due, shown time.Time
		read := func() (v Rollout, _ []trigger, _ error) {
			time.Sleep(3 * grace)
			if reads++; reads > 1 {
				v.Waiting.On = OnController
			}
			if reads == 2 {
				due = time.Now()
			}
			return v, nil, nil
		}
		err := repeat(ctx, nil, types.NamespacedName{}, func(v Rollout) {
			if v.Waiting.On == OnController {
				shown = time.Now()
				cancel()
			}
		}, read)
		if late := shown.Sub(due); reads != 3 || late >= resync {
			t.Errorf("it was shown %s after it was first read, in read %d: %v", late, reads, err)
		}
	})
}
