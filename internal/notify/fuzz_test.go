package notify

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Nothing is sent, and the only service is a webhook, which takes no connection to build.
func FuzzNotifications(f *testing.F) {
	keys := []string{"service.webhook.hook", "trigger.t", "template.m", "subscriptions", "defaultTriggers", listPrefix, subscribePrefix + "t.hook", Annotation}
	usual := []string{
		"url: http://127.0.0.1:1/$token\nheaders: [{name: a, value: $token}]", "- {when: 'rollout.metadata.name != \"\"', oncePer: rollout.kind, send: [m]}",
		"message: '{{.rollout.kind}}'", "- {recipients: ['hook:a'], triggers: [t], selector: a=b}", "[t]",
		"- {trigger: [t], destinations: [{service: hook, recipients: [a]}]}", "a;b", `{"t:[0].a:hook:a": 1}`,
	}
	for i, text := range usual {
		f.Add(uint8(i), text)
	}
	f.Add(uint8(0), "url: *$token")
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		const secret = "hunter2"
		if strings.Contains(text, secret) {
			return
		}
		chosen, all := int(which)%len(keys), map[string]string{}
		for i, key := range keys {
			all[key] = usual[i]
		}
		all[keys[chosen]] = text
		ro := &v1alpha1.Rollout{ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{}}}
		for _, key := range keys[5:] {
			ro.Annotations[key] = all[key]
			delete(all, key)
		}

		config := Load(all, map[string][]byte{"token": []byte(secret)}, "")
		for _, fault := range config.Faults {
			if key, _, _ := strings.Cut(fault, ": "); !config.defines(key) {
				t.Errorf("a fault names no key: %s", fault)
			}
		}
		audience := AudienceOf(ro, config)
		review := audience.Review(Subject{Rollout: ro})
		if said := fmt.Sprint(config.Faults, audience.Faults, review.Errors); strings.Contains(said, secret) {
			t.Errorf("the secret shows in %s", said)
		}
		// A fault in one subscription costs no other.
		if chosen >= 3 && len(review.holding) == 0 {
			t.Errorf("nothing is due, with the faults %q and %q", config.Faults, audience.Faults)
		}
	})
}
