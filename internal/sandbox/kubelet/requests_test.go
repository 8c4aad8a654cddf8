package kubelet

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestErrorsAreSpreadEvenlyAndCounted(t *testing.T) {
	counted := &requests{errorPercent: 25}
	var got []int
	answer := func(n int) {
		for range n {
			got = append(got, counted.next())
		}
	}
	answer(5)
	counted.setErrorPercent(100)
	answer(2)
	counted.setErrorPercent(0)
	answer(1)
	if want := []int{200, 200, 200, 500, 200, 500, 500, 200}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	page := httptest.NewRecorder()
	counted.expose(page)
	if want := "{code=\"200\"} 5\nhttp_requests_total{code=\"500\"} 3\n"; !strings.HasSuffix(page.Body.String(), want) {
		t.Errorf("the page does not end with %q:\n%s", want, page.Body)
	}
}
