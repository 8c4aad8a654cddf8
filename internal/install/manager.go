package install

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// HighlyAvailableManager returns the RolloutManager of a new install, with no namespace.
func HighlyAvailableManager() *v1alpha1.RolloutManager {
	return &v1alpha1.RolloutManager{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "RolloutManager"},
		ObjectMeta: metav1.ObjectMeta{Name: "outrigger"},
		Spec:       v1alpha1.RolloutManagerSpec{HA: &v1alpha1.HighAvailability{Enabled: true}},
	}
}
