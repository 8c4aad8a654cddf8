package rollout

import (
	"strings"
	"testing"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
)

func TestPlainLabelsAreValid(t *testing.T) {
	if !plainLabels(map[string]string{"app": "web-1", "app.kubernetes.io/name": "web"}) {
		t.Error("the most common labels do not count as plain")
	}
	long := strings.Repeat("a", 63)
	texts := []string{long + "a", long + "/" + long + "a", strings.Repeat(long+".", 3) + long[:62] + "/a", ""}
	// Every text of up to six of these characters.
	for i := len(texts) - 1; len(texts[i]) < 6; i++ {
		for _, c := range "aA-./" {
			texts = append(texts, texts[i]+string(c))
		}
	}
	for _, text := range texts {
		for _, set := range []map[string]string{{text: "a"}, {"a": text}} {
			if plainLabels(set) && len(metav1validation.ValidateLabels(set, specPath)) > 0 {
				t.Errorf("%q count as plain, and Kubernetes refuses them", set)
			}
		}
	}
}
